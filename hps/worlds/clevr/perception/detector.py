"""Finding objects: every 4x4 cell of the picture votes for the centre of the object it shows.

A sliver of a half-hidden object votes for a centre that is itself out of sight. Where votes
gather there is an object, and the cells that voted for it are its attention map.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hps.util.layers import Conv, Residual

CELL = 4
"""Pixels to a cell."""
GRAY = 112
"""The level that the networks take for zero. It fills what a cropped picture does not show."""
STRIDE = 16
"""A picture's sides must be multiples of this."""


@dataclass(frozen=True)
class DetectorSizes:
    fine: int = 32
    middle: int = 48
    coarse: int = 80
    blocks: int = 2


class Votes(NamedTuple):
    """What each cell says. All are (pictures, rows, columns, ...)."""

    solid: Tensor  # logit: the cell shows an object
    sure: Tensor  # logit: ... and its vote is close to that object's centre
    centre: Tensor  # the vote, as pixel column and row
    mark: Tensor  # logit: the share of the cell that something drawn over the scene covers
    features: Tensor


class Detector(nn.Module):
    """A small U-Net."""

    def __init__(self, sizes: DetectorSizes) -> None:
        super().__init__()
        self.sizes = sizes
        fine, middle, coarse = sizes.fine, sizes.middle, sizes.coarse
        self.stem = Conv(3, fine, CELL, CELL)
        self.down = Conv(fine, middle, stride=2)
        self.perspective = nn.Parameter(torch.randn(middle) * 0.3)
        self.middle = Residual(middle)
        self.coarse = nn.Sequential(
            Conv(middle, coarse, stride=2),
            *(Residual(coarse) for _ in range(sizes.blocks)),
            Conv(coarse, middle, 1, linear=True),
        )
        self.up = nn.Sequential(Conv(middle, middle), Conv(middle, fine, 1, linear=True))
        self.fine = Conv(fine, fine)
        self.head = nn.Linear(fine, 5)

    def forward(self, pictures: Tensor, top: Tensor) -> Votes:
        """`pictures` is uint8, (pictures, rows, columns, 3). `top` is the pixel row at which each
        begins, counted from the camera's axis: things look larger lower down."""
        dtype = self.stem.conv.weight.dtype
        fine = self.stem(pictures.permute(0, 3, 1, 2).to(dtype).sub_(GRAY).div_(32))
        middle = self.down(fine)
        rows = (top[:, None] + 8 * torch.arange(middle.shape[2], device=top.device)) / 80
        lift = (rows[:, :, None, None] * self.perspective).permute(0, 3, 1, 2)
        middle = self.middle(middle + lift.to(middle.dtype))
        middle = self.up(F.interpolate(self.coarse(middle), scale_factor=2.0).add_(middle))
        fine = self.fine(F.interpolate(middle, scale_factor=2.0).add_(fine))
        features = fine.permute(0, 2, 3, 1)
        out = self.head(features).float()
        centre = cell_centres(out.shape[1], out.shape[2], out.device) + 16 * out[..., 2:4]
        return Votes(out[..., 0], out[..., 1], centre, out[..., 4], features)

    def survey(self, pictures: Tensor) -> Votes:
        """The votes on whole pictures, whose height is any multiple of CELL."""
        count, height = pictures.shape[:2]
        if spare := -height % STRIDE:
            pictures = torch.cat([pictures, pictures[:, -1:].expand(-1, spare, -1, -1)], dim=1)
        votes = self(pictures, torch.full((count,), -height / 2, device=pictures.device))
        return Votes(*(part[:, : height // CELL] for part in votes))


def cell_centres(rows: int, columns: int, device: torch.device) -> Tensor:
    """The pixel column and row of each cell, (rows, columns, 2)."""
    x, y = (CELL * (torch.arange(n, device=device) + 0.5) for n in (columns, rows))
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1)
