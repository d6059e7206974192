"""Painting digits into cells, and cells into pictures."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hps.worlds.mnist.constants import CELL, GRID, SIDE

Array = NDArray[Any]


def paint(ink: Array, colours: Array, backgrounds: Array, outlines: Array, fade: Any = 2) -> Array:
    """Cells (n, 28, 28, 3) from ink (n, 28, 28) between 0 and 1, and each cell's colours.

    `outlines` is 1 for a stroke, which is a black rim, and 0 for a flat digit. Faint ink gives
    its colour by the power `fade`.
    """
    rim = np.pad(ink, ((0, 0), (1, 1), (1, 1)))
    rim = np.maximum(np.maximum(rim[:, :-2], rim[:, 1:-1]), rim[:, 2:])
    rim = np.maximum(np.maximum(rim[:, :, :-2], rim[:, :, 1:-1]), rim[:, :, 2:])
    clear = (1 - rim * outlines[:, None, None]) * (1 - ink)
    cells = backgrounds[:, None, None] * clear[..., None]
    return (cells + colours[:, None, None] * (ink**fade)[..., None] + 0.5).clip(0, 255).astype("u1")


def join(cells: Array) -> Array:
    """Cells as rows of four, from the top. Each 16 make one picture."""
    return cells.reshape(-1, GRID, CELL, CELL, 3).swapaxes(1, 2).reshape(-1, SIDE, 3)


def split(pictures: Array) -> Array:
    """The cells of pictures, or of what `join` gave."""
    return pictures.reshape(-1, CELL, GRID, CELL, 3).swapaxes(1, 2).reshape(-1, CELL, CELL, 3)


def jpeg(picture: Array, quality: int = 75) -> bytes:
    Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()
