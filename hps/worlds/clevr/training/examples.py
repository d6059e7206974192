"""Where training pictures come from: our renderer, or a user's pictures and scene file."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from hps.core.errors import DataError
from hps.util.files import StrPath
from hps.util.pictures import load_picture
from hps.worlds.clevr import camera
from hps.worlds.clevr.constants import CLEVR, FOCAL, HEIGHT, WIDTH
from hps.worlds.clevr.generator.records import from_record
from hps.worlds.clevr.generator.render import COLOURS, render, render_mask, visible_pixels
from hps.worlds.clevr.generator.sampler import Arrangement, Body, arrange
from hps.worlds.clevr.perception.detector import CELL, GRAY
from hps.worlds.clevr.perception.exposure import correct_exposure, median_gray
from hps.worlds.clevr.scene_files import read_records
from hps.worlds.clevr.training.augmentation import change_tone, degrade
from hps.worlds.clevr.training.corpus import MOST_OBJECTS, UNNAMED, VIEW, Example
from hps.worlds.clevr.training.marks import draw_marks

LEAST_PIXELS = 150
"""Objects that show less are taken out. The official rule is 200."""
SCENES, VIEWS = 1, 3
"""Random streams, which keep these scenes apart from those of `hps generate`."""
NEAR_PALETTE = 45
"""A paint within this distance of one of CLEVR's colours, in sRGB levels, has its name."""
OFF_PALETTE = "off-palette"

Pixels = NDArray[np.uint8]


class Labelled(NamedTuple):
    """One of the user's pictures."""

    path: Path
    stage: Arrangement


def rendered_example(seed: int, index: int) -> Example:
    """A crowded scene with half-hidden objects, in varied light, and most often altered."""
    rng = np.random.default_rng([SCENES, seed, index])
    count = int(rng.integers(0, 7) if rng.random() < 0.06 else rng.integers(8, 13))
    stage = arrange(rng, count, huddle=rng.uniform(0.3, 0.7))
    if rng.random() < 0.16:
        stage = Arrangement(tuple(_unusual(body, rng) for body in stage.bodies), stage.eye)
    stage = Arrangement(
        tuple(compress(stage.bodies, visible_pixels(stage) >= LEAST_PIXELS)), stage.eye
    )
    return altered_example(*render(stage, rng, variety=rng.uniform(0.3, 1.0)), stage, rng)


def altered_example(
    picture: Pixels, mask: Pixels, stage: Arrangement, rng: np.random.Generator
) -> Example:
    """A render as the networks get it once its framing and exposure are corrected, which is
    never done exactly. A third are left nearly clean."""
    image, labels, outlines = Image.fromarray(picture), Image.fromarray(mask), _outlines(stage)
    if rng.random() < 0.33:
        return _example(np.asarray(degrade(image, rng, harsh=False)), mask, stage, outlines)
    shown = np.array([0, 0, WIDTH, HEIGHT], float)
    if rng.random() < 0.4:
        scale = np.exp(rng.normal(0, 0.06) + rng.normal(0, 0.04, 2))
        shift = (1 - scale) * (WIDTH / 2, HEIGHT / 2) + rng.normal(0, 10, 2)
        inverse = (1 / scale[0], 0, -shift[0] / scale[0], 0, 1 / scale[1], -shift[1] / scale[1])
        affine, smooth = Image.Transform.AFFINE, Image.Resampling.BICUBIC
        image = image.transform(image.size, affine, inverse, smooth, fillcolor=(GRAY,) * 3)
        labels = labels.transform(image.size, affine, inverse)
        outlines = outlines * np.tile(scale, 2) + (*shift, 0, 0)
        shown = shown * np.tile(scale, 2) + np.tile(shift, 2) + (1, 1, -1, -1)
    if rng.random() < 0.2:
        shown += rng.uniform(0, (150, 110, 150, 110)) * (1, 1, -1, -1)
    left, top, right, bottom = shown.clip(0, (WIDTH, HEIGHT) * 2).astype(int).tolist()
    inside = np.zeros(mask.shape, bool)
    inside[top:bottom, left:right] = True

    image, marks = _altered(image, outlines, rng)
    hidden = np.asarray(marks.filter(ImageFilter.BoxBlur(4))) > 235
    picture = np.array(correct_exposure(image, median_gray(image.crop((left, top, right, bottom)))))
    picture[~inside] = GRAY
    example = _example(picture, np.asarray(labels) * (inside & ~hidden), stage, outlines)
    cover = np.asarray(Image.fromarray(np.asarray(marks) * inside).reduce(CELL))
    peak = max(np.asarray(marks).max(), 1)  # a translucent mark counts in full
    return example | {"marks": cover * (255 / peak)}


def rendered_view(seed: int, index: int) -> Example:
    """A square view of a scene like the official ones, from which the framing network's batches
    are cut."""
    rng = np.random.default_rng([VIEWS, seed, index])
    stage = arrange(rng, int(rng.integers(0, 3) if rng.random() < 0.04 else rng.integers(3, 10)))
    if rng.random() < 0.1:
        stage = Arrangement(tuple(_unusual(body, rng) for body in stage.bodies), stage.eye)
    image = Image.fromarray(render(stage, rng, (VIEW, VIEW), variety=rng.uniform(0.1, 1.0))[0])
    if rng.random() < 0.5:
        image = _altered(image, _outlines(stage, (VIEW, VIEW)), rng)[0]
    return {"pictures": np.asarray(image), "heights": VIEW}


def _altered(
    image: Image.Image, outlines: camera.Floats, rng: np.random.Generator
) -> tuple[Image.Image, Image.Image]:
    """The image with marks, another tone or less quality; and where the marks are."""
    marks = Image.new("L", image.size)
    if rng.random() < 0.4:
        image = change_tone(image, rng)
    if rng.random() < 0.5:
        layer = draw_marks(image.size, outlines[:, :3], rng)
        image = Image.alpha_composite(image.convert("RGBA"), layer).convert("RGB")
        marks = layer.getchannel("A")
    return degrade(image, rng, harsh=rng.random() < 0.6), marks


def _unusual(body: Body, rng: np.random.Generator) -> Body:
    """At times the body in any paint, tipped over or in the air."""
    if rng.random() < 0.5:
        pale = rng.uniform(165, 250) + rng.normal(0, rng.uniform(0, 25), 3)
        paint = pale.clip(0, 255) if rng.random() < 0.55 else rng.uniform(20, 255, 3)
        apart = {
            name: np.linalg.norm(255 * np.divide(linear, 255) ** (1 / 2.2) - paint)
            for name, linear in COLOURS.items()
        }
        name = min(apart, key=lambda name: apart[name])
        name = name if apart[name] < NEAR_PALETTE else OFF_PALETTE
        body = replace(body, color=name, paint=tuple(255 * (paint / 255) ** 2.2))
    if rng.random() < 0.25:
        lying = body.shape == "cylinder" and rng.random() < 0.6
        tilt = 0 if body.shape == "sphere" else np.pi / 2 if lying else rng.uniform(0.3, 1.25)
        lift = 0.0 if lying else 0.9 * body.radius * (np.cos(tilt) + np.sin(tilt) - 1)
        if body.shape == "sphere" or rng.random() < 0.3:
            tilt, lift = tilt * (rng.random() < 0.6), lift + rng.uniform(0.5, 2.0)
        body = replace(body, tilt=tilt, lift=lift)
    return body


def _outlines(stage: Arrangement, size: tuple[int, int] = (WIDTH, HEIGHT)) -> camera.Floats:
    """Each object's column and row, and its radius across and down, in pixels."""
    seen = camera.project(stage.centres, stage.eye, size)
    radii = np.array([body.radius for body in stage.bodies]) * FOCAL * size[0] / seen[:, 2]
    return np.column_stack([seen[:, :2], radii, radii])


def _example(picture: Pixels, mask: Pixels, stage: Arrangement, outlines: camera.Floats) -> Example:
    cells = mask[CELL // 2 :: CELL, CELL // 2 :: CELL]
    areas = np.bincount(cells.ravel(), minlength=MOST_OBJECTS + 1)
    cells = cells * (areas >= 3)[cells]  # less than this cannot be told from noise
    labels = [
        [
            UNNAMED if getattr(body, name) == OFF_PALETTE else values.index(getattr(body, name))
            for name, values in CLEVR.items()
        ]
        for body in stage.bodies
    ]
    slots = {
        "centres": outlines[:, :2],
        "radii": outlines[:, 2:],
        "labels": np.reshape(labels, (-1, len(CLEVR))),
        "tipped": np.array([bool(body.tilt or body.lift) for body in stage.bodies]),
    }
    spare = (1, MOST_OBJECTS - len(stage.bodies))  # slot 0 is the floor
    padded = {k: np.pad(v, [spare, (0, 0)][: v.ndim]) for k, v in slots.items()}
    return {"pictures": picture, "masks": cells, "areas": areas * (areas >= 3), **padded}


def read_labelled(images: StrPath, scenes: StrPath) -> list[Labelled]:
    """Each scene whose picture is in the folder. All are checked before any is used."""
    found = []
    for name, record in read_records(scenes).items():
        if (path := Path(images, name)).exists():
            height, width = load_picture(path).shape[:2]
            try:
                stage = from_record(record, (width, height))
                if len(stage.bodies) > MOST_OBJECTS:
                    raise DataError(f"training takes at most {MOST_OBJECTS} objects in a scene")
            except DataError as error:
                raise DataError(f"{scenes}: {name}: {error}") from None
            found.append(Labelled(path, stage))
    if not found:
        raise DataError(f"{images}: has none of the pictures that {scenes} names")
    return found


def labelled_example(path: Path, stage: Arrangement) -> Example:
    """The picture in the official frame, with a mask traced from its scene's coordinates."""
    picture, _ = _fitted(path, WIDTH, HEIGHT)
    return _example(picture, render_mask(stage), stage, _outlines(stage))


def labelled_view(path: Path) -> Example:
    picture, height = _fitted(path, VIEW, VIEW)
    return {"pictures": picture, "heights": min(height, VIEW)}


def _fitted(path: Path, width: int, height: int) -> tuple[Pixels, int]:
    """The picture scaled to `width`, and cut or extended to `height`; and its height before."""
    image = Image.fromarray(load_picture(path))
    own = 2 * round(image.height * width / image.width / 2)
    image = image.resize((width, own), Image.Resampling.BICUBIC)
    rows = (np.arange(height) + (own - height) // 2).clip(0, own - 1)
    return np.asarray(correct_exposure(image, median_gray(image)))[rows], own
