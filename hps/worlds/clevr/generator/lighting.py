"""Compiled light transport for the room: the lamps, the floor's light map and the backdrop."""

from __future__ import annotations

import math

import numpy as np

from hps.worlds.clevr.generator.rays import (
    CUBE,
    MISS,
    SPHERE,
    Array,
    Record,
    Vec,
    along,
    around,
    compiled,
    dot,
    meet,
    scale,
    unit,
)

LAMP = np.dtype([(name, "f8") for name in ("x", "y", "z", "radius", "red", "green", "blue")])
"""A disc that faces the origin, with its radiant intensity. The sun is a very distant one."""
ROOM = np.dtype(
    [(name, "f8") for name in ("albedo", "bleed", "wall", "height", "ambient", "sky", "contact")]
    + [("x", "f8"), ("y", "f8")]
)
"""The floor, and a backdrop of radiance `wall` that stands in the direction (x, y)."""

DARK = (0.0, 0.0, 0.0)
WARP = 6.0
"""The light map holds the endless floor, at x / hypot(x, WARP): finest where the objects are."""
SHADOW_SAMPLES = 12
_steps = np.arange(36)
_radii = np.sqrt((_steps * 13 % 36 + 0.5) / 36)
_turns = (_steps * 13 % 36) * math.pi * (3 - math.sqrt(5))
DISC = np.stack([_radii * np.cos(_turns), _radii * np.sin(_turns)], axis=1)
"""Points on the unit disc; together they cover it evenly, and a short run roughly."""


@compiled
def light_from(lamp: Record, point: Vec) -> tuple[Vec, Vec, float]:
    """The direction to a lamp, the irradiance it gives head-on, and its angular radius."""
    place = (lamp.x, lamp.y, lamp.z)
    to = along(place, point, -1.0)
    inverse = 1 / math.sqrt(dot(to, to))
    to = scale(to, inverse)
    power = max(dot(to, unit(place)), 0.0) * inverse * inverse
    return to, scale((lamp.red, lamp.green, lamp.blue), power), lamp.radius * inverse


@compiled
def toward(to: Vec, spread: float, sample: int) -> Vec:
    u, v = DISC[sample % len(DISC), 0], DISC[sample % len(DISC), 1]
    return unit(around(to, u * spread, v * spread, 1.0))


@compiled
def _unshadowed(solids: Array, point: Vec, to: Vec, spread: float) -> float:
    """The share of a lamp that a point on the floor sees."""
    blocked = 0
    for solid in solids:
        centre = (solid.x - point[0], solid.y - point[1], solid.z)
        ahead = dot(centre, to)
        if dot(centre, centre) - ahead * ahead < (solid.bound + spread * abs(ahead)) ** 2:
            for sample in range(SHADOW_SAMPLES):
                if meet(solid, point, toward(to, spread, sample)) < MISS:
                    blocked |= 1 << sample
    lit = 0
    for sample in range(SHADOW_SAMPLES):
        lit += 1 - (blocked >> sample & 1)
    return lit / SHADOW_SAMPLES


@compiled
def _extent(solid: Record, x: float, y: float) -> float:
    """How far out a floor point is. A standing cube or cylinder overhangs it below `solid.r`."""
    if solid.z > solid.r or solid.tilt_sin:
        return MISS
    x, y = x - solid.x, y - solid.y
    if solid.shape == CUBE:
        return max(abs(x * solid.cos + y * solid.sin), abs(y * solid.cos - x * solid.sin))
    return MISS if solid.shape == SPHERE else math.sqrt(x * x + y * y)


@compiled
def _clear_of(solids: Array, point: Vec) -> Vec:
    """A floor point moved out from under any solid, lest its darkness leak past the rim."""
    for solid in solids:
        extent = _extent(solid, point[0], point[1])
        if extent < solid.r:
            out = (point[0] - solid.x, point[1] - solid.y, 0.0)
            return along((solid.x, solid.y, 0.0), out, 1.01 * solid.r / (extent + 1e-9))
    return point


@compiled
def contact(solids: Array, room: Record, origin: Vec, ray: Vec) -> float:
    """The share of light left where a ray meets the floor under a bevel: a line too thin for the
    light map."""
    if ray[2] < 0:
        x, y, _ = along(origin, ray, -origin[2] / ray[2])
        for solid in solids:
            under = solid.r - _extent(solid, x, y)
            if under > 0:
                return max(1 - room.contact * (under / solid.bevel) ** 2, 0.1)
    return 1.0


@compiled
def light_floor(solids: Array, lamps: Array, room: Record, floor: Array) -> None:
    """Fill `floor`, the light map, with the floor's radiance."""
    cells = len(floor)
    for row in range(cells):
        for column in range(cells):
            u, v = (2 * column + 1) / cells - 1, (2 * row + 1) / cells - 1
            point = (WARP * u / math.sqrt(1 - u * u), WARP * v / math.sqrt(1 - v * v), 0.0)
            point = _clear_of(solids, point)
            back = min(max(point[0] * room.x + point[1] * room.y - 2, 0.0), 10.0)
            total = scale((1.0, 1.0, 1.0), room.ambient * (0.8 + 0.25 * back))
            for lamp in lamps:
                to, power, spread = light_from(lamp, point)
                total = along(total, power, to[2] * _unshadowed(solids, point, to, spread))
            for solid in solids:  # each object throws back light like a glowing ball
                away = (solid.x - point[0]) ** 2 + (solid.y - point[1]) ** 2 + solid.z**2
                share = solid.r**3 / (away * math.sqrt(away))
                glow = room.bleed * (1 + solid.metal) * share * (1 - share)
                total = along(total, (solid.red, solid.green, solid.blue), glow)
            for channel in range(3):
                floor[row, column, channel] = total[channel] * room.albedo / math.pi


@compiled
def surroundings(room: Record, floor: Array, origin: Vec, ray: Vec) -> Vec:
    """The radiance along a ray that meets no object."""
    if ray[2] > -1e-4:
        facing = ray[0] * room.x + ray[1] * room.y
        cover = min(max((room.height * facing - ray[2]) * 8, 0.0), 1.0)
        level = room.sky + room.wall * cover
        return level, level, level
    x, y, _ = along(origin, ray, -origin[2] / ray[2])
    cells = len(floor)
    u = min(max((x / math.sqrt(x * x + WARP**2) + 1) * cells / 2 - 0.5, 0.0), cells - 1.001)
    v = min(max((y / math.sqrt(y * y + WARP**2) + 1) * cells / 2 - 0.5, 0.0), cells - 1.001)
    total = DARK
    for row in range(int(v), int(v) + 2):
        for column in range(int(u), int(u) + 2):
            cell = (floor[row, column, 0], floor[row, column, 1], floor[row, column, 2])
            total = along(total, cell, (1 - abs(row - v)) * (1 - abs(column - u)))
    return total
