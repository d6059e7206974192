"""Telling the pictures that the networks were trained on from all others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from hps.worlds.clevr.perception.detector import CELL, Votes

Ranges = Mapping[str, Sequence[float]]
"""The least and the greatest familiar value of each measure."""

MEASURES = {  # what to say when each is too low, and too high
    "cover": ("", "there is too little bare floor"),
    "level": ("the background is too dark", "the background is too bright"),
    "shading": ("the background is flat, not a lit floor", "the background is unevenly lit"),
    "colour": ("it has no colour", "the background is not gray"),
    "warmth": ("red and blue look swapped: give RGB, not BGR", "the background is not gray"),
    "texture": ("", "the background is not smooth"),
    "clutter": ("", "the background has marks that are not objects"),
    "stray": ("", "it has things that are not cubes, spheres or cylinders"),
}
LEEWAY = 1.35
"""The factor by which a measure may fall outside what training saw."""


NAMES = (*MEASURES, "marks", "hiding", "chroma")


def measure(pictures: Tensor, votes: Votes, shown: Tensor | None = None) -> Tensor:
    """The measures of each picture, in the order of NAMES."""
    solid = votes.solid.sigmoid()
    stray = (solid - votes.sure.sigmoid()).clamp_min(0).sum((1, 2)) / (solid.sum((1, 2)) + 100)
    rows = solid.shape[1] // 2 * 2
    # Blocks of 8x8 pixels average out dithering and compression.
    bands = pictures[:, : rows * CELL].unflatten(1, (-1, 8)).sum(2, dtype=torch.int16)
    blocks = bands.unflatten(2, (-1, 8)).permute(0, 4, 1, 2, 3).float().mean(4) / 8
    floor = (F.max_pool2d(solid[:, None, :rows], 6, 2, 2)[:, 0] < 0.2)[:, 1:-1, 1:-1]
    mark = votes.mark.sigmoid()[:, None]
    marks = (mark * (mark > 0.25)).sum((1, 2, 3))
    hiding = F.avg_pool2d(mark, 3, 1).amax((1, 2, 3))
    floor = floor & (F.max_pool2d(mark[:, :, :rows], 6, 2, 2)[:, 0] < 0.2)[:, 1:-1, 1:-1]
    inside = torch.ones_like(floor)
    if shown is not None:
        y, x = (8 * torch.arange(n, device=floor.device) for n in floor.shape[1:])
        left, top, right, bottom = shown.T[..., None]
        inside = ((y >= top) & (y + 24 <= bottom))[:, :, None] & ((x >= left) & (x + 24 <= right))[
            :, None
        ]
        floor = floor & inside
    gray = blocks.mean(1)
    middle = gray[:, 1:-1, 1:-1]
    bump = (gray[:, 2:, 1:-1] + gray[:, :-2, 1:-1] + gray[:, 1:-1, 2:] + gray[:, 1:-1, :-2]) / 4
    bump = (bump - middle).abs()

    def mean(values: Tensor, band: slice = slice(None)) -> Tensor:
        return (values * floor)[:, band].sum((1, 2)) / floor[:, band].sum((1, 2)).clamp_min(1)

    level = mean(middle)
    shading = mean((middle - level[:, None, None]).abs())
    colour = mean((blocks.amax(1) - blocks.amin(1))[:, 1:-1, 1:-1]).sqrt()
    redness, near = (blocks[:, 0] - blocks[:, 2])[:, 1:-1, 1:-1], floor.shape[1] * 2 // 3
    warmer = mean(redness, slice(near, None)) - mean(redness, slice(near))  # from the key lamp
    warmth = (warmer.clamp(-30, 30) / 3).exp()
    cover = 1 - floor.sum((1, 2)) / inside.sum((1, 2)).clamp_min(1)
    measures = [
        cover,
        level,
        shading,
        colour,
        warmth,
        mean(bump),
        mean(bump > 10),
        stray,
        marks,
        hiding,
        (blocks.amax(1) - blocks.amin(1)).amax((1, 2)),
    ]
    return torch.stack(measures, dim=1)


def training_ranges(measures: Tensor, earlier: Ranges | None = None) -> Ranges:
    """Ranges that take in the measures of training pictures, and any `earlier` ranges."""
    ranges = {}
    for (name, (too_low, _)), values in zip(MEASURES.items(), measures.T, strict=False):
        low = float(values.min()) / LEEWAY if too_low else 0.0
        high = float(values.max()) * LEEWAY + 0.005
        before = earlier[name] if earlier else (low, high)
        ranges[name] = (min(low, before[0]), max(high, before[1]))
    return ranges


def objection(measures: Mapping[str, float], ranges: Ranges) -> str | None:
    """What is unfamiliar about a picture, if anything."""
    for name, reasons in MEASURES.items():
        value = measures[name]
        if not ranges[name][0] <= value <= ranges[name][1]:
            return reasons[value > ranges[name][1]]
    return None
