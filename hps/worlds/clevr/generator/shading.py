"""Compiled light transport for objects: rubber and metal surfaces."""

from __future__ import annotations

import math

from hps.worlds.clevr.generator.lighting import (
    DARK,
    DISC,
    contact,
    light_from,
    surroundings,
    toward,
)
from hps.worlds.clevr.generator.rays import (
    Array,
    Record,
    Vec,
    along,
    around,
    compiled,
    dot,
    first_hit,
    normal,
    scale,
    tint,
    unit,
)


@compiled
def _ggx(solid: Record, point: Vec, n: Vec, half: Vec) -> float:
    """The density of microfacets. A metal is brushed in circles about its vertical axis."""
    stretch = solid.brushed
    brush = unit((solid.y - point[1], point[0] - solid.x, 0.0))
    brush = unit(along(brush, n, -dot(brush, n)))
    up, with_brush = dot(half, n), dot(half, brush)
    slope = (with_brush * stretch) ** 2 + (1 - up * up - with_brush**2) / stretch**2
    return 1 / (math.pi * solid.rough**2 * (slope / solid.rough**2 + up * up) ** 2)


@compiled
def _direct(
    solids: Array, lamps: Array, index: int, point: Vec, n: Vec, ray: Vec, sample: int
) -> Vec:
    """The lamplight that a point of a solid sends back along `ray`."""
    solid = solids[index]
    colour = (solid.red, solid.green, solid.blue)
    facing = max(-dot(n, ray), 0.02)
    total = DARK
    for lamp in lamps:
        to, power, spread = light_from(lamp, point)
        lit = dot(n, to)
        if lit <= 0 or first_hit(solids, point, toward(to, spread, sample % 4 + 1), index)[0] >= 0:
            continue
        half = unit(along(to, ray, -1.0))
        k = solid.rough / 2
        shine = _ggx(solid, point, n, half) * lit / (4 * (lit + k - lit * k))
        shine /= facing + k - facing * k
        if solid.metal:
            width = spread * spread / 4 + 7e-4
            off = 2 * (1 - dot(half, n)) / width
            glint = 1 / (math.pi * width * (1 + off * off / 4) ** 2 * 1.57 * 4 * facing)
            amount = shine * (1 - solid.mirror) + glint * solid.mirror
            total = along(total, tint(power, colour), amount)
        else:
            total = along(total, tint(power, colour), lit / math.pi)
            total = along(total, power, shine * solid.gloss + solid.sheen * lit * (1.3 - facing))
    return total


@compiled
def _incoming(
    solids: Array, lamps: Array, room: Record, floor: Array, skip: int, origin: Vec, ray: Vec
) -> Vec:
    """The radiance that reaches a surface along a ray. Metals pass the ray on, twice at most."""
    total, filter_ = DARK, (1.0, 1.0, 1.0)
    cap = 1.0 if solids[skip].metal else 0.25  # against fireflies
    for _ in range(2):
        skip, t = first_hit(solids, origin, ray, skip)
        if skip < 0:
            break
        solid = solids[skip]
        origin = along(origin, ray, t)
        n = normal(solid, origin)
        light = _direct(solids, lamps, skip, origin, n, ray, 0)
        light = (min(light[0], cap), min(light[1], cap), min(light[2], cap))
        total = along(total, tint(filter_, light), 1.0)
        filter_ = tint(filter_, (solid.red, solid.green, solid.blue))
        if not solid.metal:
            return along(total, filter_, 0.08 * (1 - n[2]))
        ray = along(ray, n, -2 * dot(ray, n))
    beyond = tint(filter_, surroundings(room, floor, origin, ray))
    return along(total, beyond, contact(solids, room, origin, ray))


@compiled
def shade(
    solids: Array,
    lamps: Array,
    room: Record,
    floor: Array,
    index: int,
    point: Vec,
    ray: Vec,
    sample: int,
) -> tuple[Vec, Vec]:
    """A solid's radiance toward the camera: the crisp part, and a noisy part to be smoothed."""
    solid = solids[index]
    colour = (solid.red, solid.green, solid.blue)
    n = normal(solid, point)
    crisp = _direct(solids, lamps, index, point, n, ray, sample)
    u, v = DISC[sample, 0], DISC[sample, 1]
    w = math.sqrt(1 - u * u - v * v)
    if solid.metal:
        facet = unit(around(n, u * 0.008, v * 0.008, 1.0))
        mirrored = along(ray, facet, -2 * dot(ray, facet))
        seen = _incoming(solids, lamps, room, floor, index, point, mirrored)
        crisp = along(crisp, tint(colour, seen), solid.mirror)
        facet = unit(around(n, u * solid.rough, v * solid.rough, w))
        bounce = along(ray, facet, -2 * dot(ray, facet))
        colour = scale(colour, 1 - solid.mirror if dot(bounce, n) > 0 else 0.0)
    else:
        bounce = around(n, u, v, w)
        colour = along(colour, (1.0, 1.0, 1.0), solid.gloss + 2 * solid.sheen)
    crisp = (min(crisp[0], 2.0), min(crisp[1], 2.0), min(crisp[2], 2.0))  # against sparkle
    return crisp, tint(colour, _incoming(solids, lamps, room, floor, index, point, bounce))
