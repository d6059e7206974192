"""A CNN that tells, from a square thumbnail, which part of the camera's view a picture shows.

It is not told the picture's shape: a square may be a squashed scene, a crop or a square render.
Stretch shows in the objects' outlines, and a crop in their sizes and in the light on the floor.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from PIL import Image
from torch import Tensor, nn

from hps.util.layers import Conv, Residual
from hps.worlds.clevr.constants import WIDTH
from hps.worlds.clevr.perception.detector import GRAY

THUMBNAIL = 96


class Kind(IntEnum):
    WHOLE = 0  # the whole width of the camera's view
    CROPPED = 1
    ROTATED = 2  # or upside down
    OTHER = 3  # several scenes, or none


class Window(NamedTuple):
    """A part of the camera's view, in the pixels of an official picture. `x` and `y` place its
    middle, counted from the camera's axis."""

    width: float
    height: float
    x: float = 0.0
    y: float = 0.0

    def encoded(self) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
        """As the network predicts it: log aspect, log width, and the middle."""
        logs = np.log([self.height / self.width, self.width / WIDTH])
        return np.array([*logs, self.x / WIDTH, self.y / WIDTH])

    @staticmethod
    def decoded(aspect: float, width: float, x: float, y: float) -> Window:
        across = WIDTH * float(np.exp(width))
        return Window(across, across * float(np.exp(aspect)), x * WIDTH, y * WIDTH)


class FramingOutput(NamedTuple):
    kind: Tensor  # (n, kinds), logits
    mean: Tensor  # (n, 4): the encoded window. Its last three hold for a crop
    log_std: Tensor  # (n, 4)


@dataclass(frozen=True)
class FramingSizes:
    fine: int = 32
    middle: int = 48
    coarse: int = 64
    hidden: int = 128


class FramingNet(nn.Module):
    def __init__(self, sizes: FramingSizes) -> None:
        super().__init__()
        self.sizes = sizes
        fine, middle, coarse = sizes.fine, sizes.middle, sizes.coarse
        self.trunk = nn.Sequential(
            Conv(3, fine, 4, 4),
            Conv(fine, fine),
            Conv(fine, middle, stride=2),
            Residual(middle),
            Conv(middle, coarse, stride=2),
            Residual(coarse),
        )
        self.anywhere = Conv(coarse, sizes.hidden, 1)
        self.summary = nn.Linear(coarse * (THUMBNAIL // 16) ** 2, sizes.hidden)
        self.mix = nn.Linear(sizes.hidden, sizes.hidden)
        self.head = nn.Linear(sizes.hidden, len(Kind) + 8)

    def forward(self, thumbnails: Tensor) -> FramingOutput:
        """`thumbnails` is uint8, (n, THUMBNAIL, THUMBNAIL, 3)."""
        x = self.trunk(thumbnails.permute(0, 3, 1, 2).to(self.head.weight.dtype).sub(GRAY).div_(32))
        hidden = self.anywhere(x).mean((2, 3)) + self.summary(x.flatten(1)).relu()
        out = self.head(hidden + self.mix(hidden).relu()).float()
        kind, mean, log_std = out.split([len(Kind), 4, 4], dim=1)
        return FramingOutput(kind, mean / 4, log_std.clamp(-2.5, 2) - 2)


def thumbnail(image: Image.Image, box: tuple[float, ...] | None = None) -> Image.Image:
    """Of the whole image, or of the part left, top, right, bottom.

    The filter is a smooth one. A box filter leaves a pattern that gives the picture's size away,
    and the network would learn that instead of the scene.
    """
    left, top, right, bottom = box or (0, 0, *image.size)
    size, smooth = (THUMBNAIL, THUMBNAIL), Image.Resampling.BILINEAR
    return image.resize(size, smooth, (left, top, right, bottom), reducing_gap=1.0)
