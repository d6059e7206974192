"""Bringing a picture that was made darker or brighter back to CLEVR's exposure.

Most of a scene is floor, so the median gray is the floor's. A gamma curve moves it back without
clipping anything. The networks are trained on what is left of the change.
"""

from __future__ import annotations

import math

import numpy as np
from PIL import Image

USUAL = (95, 150)
"""Median gray levels that are left alone."""
TARGET = 120


def median_gray(image: Image.Image) -> int:
    counts = np.cumsum(image.convert("L").histogram())
    return int(np.searchsorted(counts, counts[-1] / 2))


def correct_exposure(image: Image.Image, level: int) -> Image.Image:
    """`level` is the RGB image's median gray."""
    if USUAL[0] <= level <= USUAL[1]:
        return image
    gamma = math.log(TARGET / 255) / math.log(min(max(level, 10), 245) / 255)
    return image.point([round(255 * (value / 255) ** gamma) for value in range(256)] * 3)
