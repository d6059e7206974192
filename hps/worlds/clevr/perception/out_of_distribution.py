"""The out-of-distribution check: measures of a whole picture, most of them of its bare floor.

Training records the range of each, and a picture outside one is refused.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from hps.worlds.clevr.perception.detector import CELL, Votes

Ranges = Mapping[str, Sequence[float]]
"""The least and the greatest familiar value of each measure."""

MEASURES = {  # what to say when each is too low, and too high
    "cover": ("", "too little of it is bare floor: give a whole scene with nothing drawn on it"),
    "level": (
        "its background is darker than CLEVR's floor: give the scene as rendered",
        "its background is brighter than CLEVR's floor: give the scene as rendered",
    ),
    "shading": (
        "its background is flat, not a lit floor: give a rendered scene",
        "its background is too unevenly lit for CLEVR's floor: give the scene as rendered",
    ),
    "colour": ("", "its background is not gray: if a tint or an overlay was added, remove it"),
    "texture": ("", "its background is not smooth: if noise was added, give a cleaner copy"),
    "clutter": ("", "its background is full of marks: if they were drawn on, remove them"),
    "stray": ("", "much of it is neither floor nor a cube, sphere or cylinder: give those alone"),
    "warmth": (
        "its floor is bluest in front, where CLEVR's is reddest: if it is BGR, give RGB",
        "",
    ),
}
NAMES = (*MEASURES, "marks", "chroma")
"""With the cells that something was drawn over, and the strongest colour anywhere."""
RARE = 0.002
"""The share of training pictures, at each end of a measure, that does not widen its range."""
LEEWAY = 1.25
"""The factor by which a measure may fall outside what training saw."""
BLOCK = 8
"""Pixels to a side of the blocks that are measured, which average out dithering and JPEG."""


def measure(pictures: Tensor, votes: Votes, shown: Tensor | None = None) -> Tensor:
    """The measures of each canvas, in the order of NAMES. `shown` is the box of each that its
    picture fills, if that is not all of it."""
    solid, mark = votes.solid.sigmoid(), votes.mark.sigmoid()
    stray = (solid - votes.sure.sigmoid()).clamp_min(0).sum((1, 2)) / (solid.sum((1, 2)) + 100)
    marks = (mark * (mark > 0.25)).sum((1, 2))
    rows = solid.shape[1] // 2 * 2
    bands = pictures[:, : rows * CELL].unflatten(1, (-1, BLOCK)).sum(2, dtype=torch.int16)
    blocks = bands.unflatten(2, (-1, BLOCK)).permute(0, 4, 1, 2, 3).float().mean(4) / BLOCK
    covered = F.max_pool2d(torch.maximum(solid, mark)[:, None, :rows], 6, 2)[:, 0] >= 0.2
    inside = torch.ones_like(covered) if shown is None else _inside(shown, *covered.shape[1:])
    floor = (inside & ~covered).float()

    gray, chroma = blocks.mean(1), blocks.amax(1) - blocks.amin(1)
    middle = gray[:, 1:-1, 1:-1]
    around = gray[:, 2:, 1:-1] + gray[:, :-2, 1:-1] + gray[:, 1:-1, 2:] + gray[:, 1:-1, :-2]
    bump = (around / 4 - middle).abs()
    redness = (blocks[:, 0] - blocks[:, 2])[:, 1:-1, 1:-1]
    maps = torch.stack([middle, chroma[:, 1:-1, 1:-1], bump, bump > 10, redness])

    def mean(values: Tensor, band: slice = slice(None)) -> Tensor:
        weights = floor[:, band]
        return (values[..., band, :] * weights).sum((-2, -1)) / weights.sum((1, 2)).clamp_min(1)

    level, colour, texture, clutter, _ = mean(maps)
    shading, near = mean((middle - level[:, None, None]).abs()), floor.shape[1] * 2 // 3
    warmer = mean(redness, slice(near, None)) - mean(redness, slice(near))  # from the key lamp
    warmth = (warmer.clamp(-30, 30) / 3).exp()
    cover = 1 - floor.sum((1, 2)) / inside.sum((1, 2)).clamp_min(1)
    ranged = cover, level, shading, colour.sqrt(), texture, clutter, stray, warmth
    return torch.stack([*ranged, marks, chroma.amax((1, 2))], dim=1)


def _inside(boxes: Tensor, rows: int, columns: int) -> Tensor:
    """Which inner blocks lie within each box, with their neighbours."""
    y, x = (BLOCK * torch.arange(n, device=boxes.device) for n in (rows, columns))
    left, top, right, bottom = boxes.T[..., None]
    down, across = (y >= top) & (y + 3 * BLOCK <= bottom), (x >= left) & (x + 3 * BLOCK <= right)
    return down[:, :, None] & across[:, None]


def training_ranges(measures: Tensor, earlier: Ranges | None = None) -> Ranges:
    """Ranges that take in the measures of training pictures, and any `earlier` ranges."""
    ranges, ends = {}, measures.quantile(measures.new_tensor([RARE, 1 - RARE]), dim=0)
    for name, (least, most) in zip(MEASURES, ends.T.tolist(), strict=False):
        low, high = least / LEEWAY, most * LEEWAY + 0.005
        before = earlier[name] if earlier else (low, high)
        ranges[name] = (min(low, before[0]), max(high, before[1]))
    return ranges


def objection(measures: Mapping[str, float], ranges: Ranges, names: Sequence[str]) -> str | None:
    """What is unfamiliar about a picture in the measures named, if anything."""
    for name in names:
        (low, high), value = ranges[name], measures[name]
        if not low <= value <= high and (reason := MEASURES[name][value > high]):
            return reason
    return None
