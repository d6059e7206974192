"""CLEVR's attributes and their values, directions, and measurements."""

from __future__ import annotations

from collections.abc import Mapping

CLEVR: Mapping[str, tuple[str, ...]] = {
    "size": ("small", "large"),
    "color": ("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"),
    "material": ("rubber", "metal"),
    "shape": ("cube", "sphere", "cylinder"),
}

OPPOSITE = {"left": "right", "right": "left", "front": "behind", "behind": "front"}
DIRECTIONS = tuple(OPPOSITE)
AXES = {
    "left": (-0.6563112735748291, -0.7544902563095093, 0.0),
    "right": (0.6563112735748291, 0.7544902563095093, 0.0),
    "front": (0.754490315914154, -0.6563112735748291, 0.0),
    "behind": (-0.754490315914154, 0.6563112735748291, 0.0),
    "above": (0.0, 0.0, 1.0),
    "below": (0.0, 0.0, -1.0),
}
"""The camera's axes laid flat on the floor. They ignore the camera's jitter."""

WIDTH, HEIGHT = 480, 320
"""The size of an official picture."""
FOCAL = 35 / 32
"""The focal length, as a share of the picture's width."""
RADIUS = {"small": 0.35, "large": 0.7}
"""Half the extent of an object, and so the height of its centre."""
FLOOR_EXTENT = 3.0
"""Object centres lie within this distance of the origin on x and on y."""
MARGIN = 0.4
"""The least gap between two centres along each relation axis."""
