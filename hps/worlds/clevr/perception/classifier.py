"""Classifying what an attention map points at, from a close-up of the picture and the map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hps.util.layers import Conv, Residual
from hps.worlds.clevr.constants import CLEVR
from hps.worlds.clevr.perception.detector import CELL, GRAY

CROP = 48
"""The side of a close-up. Small objects are seen at full resolution."""


@dataclass(frozen=True)
class ClassifierSizes:
    fine: int = 32
    middle: int = 64
    coarse: int = 96
    hidden: int = 256


class Crops(NamedTuple):
    pixels: Tensor  # (n, 4, CROP, CROP): colour and attention
    middle: Tensor  # (n, 2): the pixel at the middle of each
    side: Tensor  # (n, 1): how many pixels each spans
    place: Tensor  # (n, 3): the same two, as the network reads them


class ClassifierOutput(NamedTuple):
    logits: dict[str, Tensor]  # for each attribute
    whole: Tensor  # logit: the map covers one object, all that is visible of it and no more
    centre: Tensor  # the object's centre, in pixels
    spread: Tensor  # the log of the expected error of each coordinate of the centre
    radii: Tensor  # the log of the object's radius in pixels, across and down
    tipped: Tensor  # logit: it is tipped over or off the floor


def crop(pictures: Tensor, owner: Tensor, attention: Tensor) -> Crops:
    """Cut a window around each attention map (n, rows, columns) from its picture, `owner`.

    `pictures` is uint8, (pictures, rows, columns, 3), with CELL pixels to a cell of attention.
    """
    _, height, width, _ = pictures.shape
    device = attention.device
    attention = attention / attention.amax((1, 2), keepdim=True).clamp_min(1e-9)
    core = (attention - 0.25).clamp_min_(0)
    means, variances = [], []
    for profile in (core.sum(1), core.sum(2)):
        share = profile / profile.sum(1, keepdim=True).clamp_min(1e-9)
        at = CELL * (torch.arange(share.shape[1], device=device) + 0.5)
        means.append((share * at).sum(1))
        variances.append((share * (at - means[-1][:, None]) ** 2).sum(1))
    middle = torch.stack(means, dim=1).round()
    side = (5 * torch.maximum(*variances).sqrt()).clamp(CROP, 4 * CROP)[:, None]

    steps = side * ((torch.arange(CROP, device=device) + 0.5) / CROP - 0.5)
    x, y = middle[:, :1] + steps, middle[:, 1:] + steps
    grid = torch.broadcast_tensors(x[:, None, :] / width, y[:, :, None] / height)
    focus = F.grid_sample(attention[:, None], 2 * torch.stack(grid, -1) - 1, align_corners=False)

    # Bilinear sampling straight from the bytes, so that no whole picture is turned into floats.
    x, y = (x - 0.5).clamp(0, width - 1.001), (y - 0.5).clamp(0, height - 1.001)
    corner = ((owner[:, None] * height + y.long()) * width)[:, :, None] + x.long()[:, None, :]
    pairs = pictures.reshape(-1).unfold(0, 6, 3)  # each pixel with its right neighbour
    upper, lower = (pairs.index_select(0, (corner + n).flatten()).float() for n in (0, width))
    shape = (-1, CROP, CROP, 6)
    both = upper.view(shape).lerp_(lower.view(shape), y.frac()[:, :, None, None])
    colour = both[..., :3].lerp(both[..., 3:], x.frac()[:, None, :, None])

    pixels = torch.cat([(colour - GRAY) / 32, 2 * focus.permute(0, 2, 3, 1) - 1], dim=-1)
    offset = [(middle[:, :1] - width / 2) / 120, (middle[:, 1:] - height / 2) / 60]
    place = torch.cat([*offset, 2 * (side / 72).log()], dim=1)
    return Crops(pixels.permute(0, 3, 1, 2), middle, side, place)


class Classifier(nn.Module):
    """One trunk, and a linear head for each attribute."""

    def __init__(self, sizes: ClassifierSizes) -> None:
        super().__init__()
        self.sizes = sizes
        fine, middle, coarse = sizes.fine, sizes.middle, sizes.coarse
        self.early = nn.Sequential(
            Conv(4, fine, stride=2), Conv(fine, fine), Conv(fine, middle, stride=2)
        )
        self.perspective = nn.Linear(3, middle, bias=False)
        self.late = nn.Sequential(
            Residual(middle),
            Conv(middle, coarse, stride=2),
            Residual(coarse),
            Conv(coarse, coarse, stride=2),
        )
        self.anywhere = Conv(coarse, sizes.hidden, 1)
        self.summary = nn.Linear(9 * coarse, sizes.hidden)
        self.head = nn.Linear(sizes.hidden, sum(map(len, CLEVR.values())) + 8)

    def forward(self, close: Crops) -> ClassifierOutput:
        dtype = self.head.weight.dtype
        x = self.early(close.pixels.to(dtype))
        x = self.late(x + self.perspective(close.place.to(dtype))[:, :, None, None])
        hidden = self.anywhere(x).mean((2, 3)) + self.summary(x.flatten(1)).relu()
        *logits, whole, shift, spread, radii, tipped = (
            self.head(hidden).float().split([*map(len, CLEVR.values()), 1, 2, 2, 2, 1], dim=1)
        )
        centre = close.middle + shift * close.side / 8
        named, radii = dict(zip(CLEVR, logits, strict=True)), (close.side / 3).log() + radii / 4
        return ClassifierOutput(named, whole[:, 0], centre, spread, radii, tipped[:, 0])
