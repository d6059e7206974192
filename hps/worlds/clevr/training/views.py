"""Batches for the framing network: thumbnails of random windows on square views of scenes."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hps.worlds.clevr.constants import WIDTH
from hps.worlds.clevr.perception.exposure import correct_exposure, median_gray
from hps.worlds.clevr.perception.framing_net import THUMBNAIL, Kind, Window, thumbnail
from hps.worlds.clevr.training.corpus import VIEW, Corpus

SHARES = (0.46, 0.4, 0.07, 0.07)
"""How often each `Kind` is shown."""
TURNS = ("ROTATE_90", "ROTATE_180", "ROTATE_270", "FLIP_TOP_BOTTOM")


def framed_thumbnail(
    views: Corpus, rng: np.random.Generator
) -> tuple[NDArray[np.uint8], Kind, Window]:
    kind = Kind(int(np.searchsorted(np.cumsum(SHARES[:-1]), rng.random())))
    cropped = kind is Kind.CROPPED or (kind is Kind.ROTATED and rng.random() < 0.2)
    image, window = _cut(views, rng, cropped)
    if kind is Kind.ROTATED and rng.random() < 0.7:
        image = image.transpose(Image.Transpose[TURNS[rng.integers(len(TURNS))]])
    elif kind is Kind.ROTATED:
        angle, fill = rng.uniform(15, 75) * rng.choice([-1, 1]), int(rng.choice([0, 120, 255]))
        image = image.rotate(angle, Image.Resampling.BILINEAR, fillcolor=(fill,) * 3)
    elif kind is Kind.OTHER:
        image = _not_one_scene(image, views, rng)
    if rng.random() < 0.15:
        image, window = (
            image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
            window._replace(x=-window.x),
        )
    return np.asarray(correct_exposure(image, median_gray(image))), kind, window


def _cut(views: Corpus, rng: np.random.Generator, cropped: bool) -> tuple[Image.Image, Window]:
    number = rng.integers(len(views))
    tallest = views["heights"][number] / VIEW * WIDTH
    aspect = rng.choice([2 / 3, 2 / 3, 3 / 4, 1, np.exp(rng.uniform(-0.8, 0))])
    window = Window(WIDTH, min(WIDTH * aspect, tallest))
    if cropped:
        width = WIDTH * np.exp(
            rng.uniform(-1.1, -0.1) if rng.random() < 0.6 else rng.normal(-0.45, 0.12)
        )
        aspect = rng.choice([2 / 3, 1, 1, np.exp(rng.uniform(-0.7, 0.5))])
        size = np.minimum((width, width * aspect), (0.92 * WIDTH, tallest))
        room = (np.array([WIDTH, max(min(tallest, 340), size[1])]) - size) / 2
        window = Window(*size, *(rng.uniform(-room, room) * (rng.random() < 0.55)))
    middle, half = np.array([window.x, window.y]) + WIDTH / 2, np.array(window[:2]) / 2
    box = (np.array([*(middle - half), *(middle + half)]) * VIEW / WIDTH).clip(0, VIEW)
    # Whole views all have one size, so it is changed before it can show in the thumbnail.
    box += rng.uniform(0, 2, 4) * (1, 1, -1, -1)
    size = rng.choice([THUMBNAIL, *rng.integers(THUMBNAIL, 3 * THUMBNAIL // 2, 1)], 2).tolist()
    view = Image.fromarray(views["pictures"][number])
    return thumbnail(view.resize(size, Image.Resampling.BICUBIC, tuple(box.tolist()))), window


def _not_one_scene(image: Image.Image, views: Corpus, rng: np.random.Generator) -> Image.Image:
    """A grid of scenes, a scene inside something else, or blotches."""
    choice, side = rng.random(), THUMBNAIL
    if choice < 0.5:
        columns, rows = ((2, 1), (2, 1), (1, 2), (2, 2), (3, 1), (3, 2))[rng.integers(6)]
        grid = Image.new("RGB", (side * columns, side * rows))
        for cell in range(columns * rows):
            grid.paste(_cut(views, rng, False)[0], (cell % columns * side, cell // columns * side))
        return thumbnail(grid)
    levels = rng.uniform(0, 255, (*rng.integers(2, 24, 2), 1))
    levels = levels + rng.normal(0, rng.uniform(0, 40), (*levels.shape[:2], 3))
    levels = 120 + (levels - 120) * rng.uniform(0.2, 1)
    blotches = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    blotches = blotches.resize(image.size, Image.Resampling(rng.choice([0, 2, 3])))
    if choice < 0.75:
        size = rng.integers(side // 3, 3 * side // 4, 2)
        left, top = rng.integers(0, side - size).tolist()
        blotches.paste(image.resize(tuple(size.tolist())), (left, top))
    return blotches
