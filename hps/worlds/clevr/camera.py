"""The CLEVR camera: from the floor to pixels and back. The renderer and perception share it."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hps.worlds.clevr.constants import AXES, FOCAL, HEIGHT, WIDTH

Floats = NDArray[np.float64]

HOME = np.array([7.48113, -6.50764, 5.34367])
"""Where the camera stands before it is jittered. It always looks at the origin."""
JITTER = 0.5
RIGHT, BEHIND = np.array(AXES["right"]), np.array(AXES["behind"])


def basis(eye: ArrayLike) -> Floats:
    """The right, down and forward unit vectors (rows) of cameras at `eye`, shaped (..., 3)."""
    forward = -np.asarray(eye, dtype=float)
    forward /= np.linalg.norm(forward, axis=-1, keepdims=True)
    right = np.cross(forward, (0.0, 0.0, 1.0))
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    return np.stack([right, np.cross(forward, right), forward], axis=-2)


def project(points: Floats, eye: Floats, size: tuple[int, int] = (WIDTH, HEIGHT)) -> Floats:
    """Pixel column, pixel row and depth of world points, shaped (n, 3)."""
    seen = (points - eye) @ basis(eye).T
    pixels = seen[:, :2] / seen[:, 2:] * FOCAL * size[0] + np.divide(size, 2)
    return np.concatenate([pixels, seen[:, 2:]], axis=1)


def unproject(
    pixels: Floats, heights: Floats, eye: Floats, axes: Floats, size: tuple[int, int]
) -> Floats:
    """The world points at the given heights that appear at `pixels`.

    `eye` may hold several cameras, and `axes` is `basis(eye)`. The result is (..., n, 3).
    """
    flat = (pixels - np.divide(size, 2)) / (FOCAL * size[0])
    rays = flat @ axes[..., :2, :] + axes[..., 2:, :]
    fall = np.minimum(rays[..., 2], -0.02)  # a pixel above the horizon is merely far away
    distance = (heights - eye[..., None, 2]) / fall
    return np.asarray(eye[..., None, :] + rays * distance[..., None])
