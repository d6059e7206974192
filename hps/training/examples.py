"""Where training pictures come from: our renderer, or a user's pictures and scene file."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from PIL import Image

from hps.core.errors import DataError
from hps.core.files import StrPath
from hps.core.pictures import load_picture
from hps.core.schema import HEIGHT, WIDTH
from hps.datasets import read_records
from hps.synth.records import from_record
from hps.synth.render import render, render_mask, visible_pixels
from hps.synth.stage import Stage, arrange
from hps.training.corpus import MOST_OBJECTS, Example

LEAST_PIXELS = 150
"""Objects that show less are taken out. The official rule is 200."""
STREAM = 1
"""Keeps training scenes apart from those of `hps generate`, whatever the seeds."""


def rendered_example(seed: int, index: int) -> Example:
    """A crowded scene with half-hidden objects, in varied light, at times resampled or lossy."""
    rng = np.random.default_rng([STREAM, seed, index])
    count = int(rng.integers(0, 7) if rng.random() < 0.06 else rng.integers(8, 13))
    stage = arrange(rng, count, huddle=rng.uniform(0.3, 0.7))
    stage = Stage(tuple(compress(stage.bodies, visible_pixels(stage) >= LEAST_PIXELS)), stage.eye)
    picture, mask = render(stage, rng, variety=rng.uniform(0.3, 1.0))
    image = Image.fromarray(picture)
    if rng.random() < 0.2:
        width = int(rng.integers(100, 160)) * 3
        filters = (Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS)
        image = image.resize((width, width * 2 // 3), filters[rng.integers(3)])
    if rng.random() < 0.2:
        image = _compressed(image, "JPEG", int(rng.integers(70, 96)))
    image = image.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    wear = rng.random()
    if wear < 0.01:
        image = image.quantize(256, Image.Quantize.MEDIANCUT)
    elif wear < 0.03:
        image = image.quantize(256, Image.Quantize.FASTOCTREE)
    elif wear < 0.055:
        image = image.convert("P")  # the web palette, dithered
    elif wear < 0.08:
        image = _compressed(image, "WEBP", int(rng.integers(70, 96)))
    return np.asarray(image.convert("RGB")), mask, stage


def _compressed(image: Image.Image, kind: str, quality: int) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=quality)
    return Image.open(buffer)


def labelled_examples(images: StrPath, scenes: StrPath) -> list[Callable[[], Example]]:
    """A maker for each scene whose picture is in the folder. All are checked before any is made."""
    makers: list[Callable[[], Example]] = []
    for name, record in read_records(scenes).items():
        if (path := Path(images, name)).exists():
            height, width = load_picture(path).shape[:2]
            try:
                stage = from_record(record, (width, height))
                if len(stage.bodies) > MOST_OBJECTS:
                    raise DataError(f"training takes at most {MOST_OBJECTS} objects in a scene")
            except DataError as error:
                raise DataError(f"{scenes}: {name}: {error}") from None
            makers.append(partial(_labelled_example, path, stage))
    if not makers:
        raise DataError(f"{images}: has none of the pictures that {scenes} names")
    return makers


def _labelled_example(path: Path, stage: Stage) -> Example:
    """The picture in the official frame, with a mask traced from its scene's coordinates."""
    image = Image.fromarray(load_picture(path))
    height = 2 * round(image.height * WIDTH / image.width / 2)
    scaled = np.asarray(image.resize((WIDTH, height), Image.Resampling.BICUBIC))
    rows = (np.arange(HEIGHT) + (height - HEIGHT) // 2).clip(0, height - 1)
    return scaled[rows], render_mask(stage), stage
