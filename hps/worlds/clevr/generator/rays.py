"""Compiled geometry: vectors, and where rays meet spheres, bevelled cubes and cylinders."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Vec = tuple[float, float, float]
Record = Any
"""A row of a structured array, whose fields compiled code reads as attributes."""
Array = np.ndarray[Any, Any]
F = TypeVar("F", bound=Callable[..., Any])

CUBE, SPHERE, CYLINDER = range(3)
MISS = 1e9
SOLID = np.dtype(
    [(name, "f8") for name in ("x", "y", "z", "r", "bevel", "bound", "brushed")]
    + [(name, "f8") for name in ("cos", "sin", "tilt_cos", "tilt_sin")]
    + [(name, "f8") for name in ("red", "green", "blue", "mirror", "rough", "gloss", "sheen")]
    + [("shape", "i8"), ("metal", "i8")]
)


def compiled(function: F) -> F:
    """Compile a function that allocates nothing, so that it needs no reference counting."""
    options: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "_nrt": False}
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # there is no folder to cache in, so each process compiles anew
        return cast(F, numba.njit(nogil=True, **options)(function))


@compiled
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def along(a: Vec, b: Vec, t: float) -> Vec:
    """a + t b."""
    return a[0] + t * b[0], a[1] + t * b[1], a[2] + t * b[2]


@compiled
def scale(a: Vec, t: float) -> Vec:
    return a[0] * t, a[1] * t, a[2] * t


@compiled
def tint(a: Vec, b: Vec) -> Vec:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@compiled
def unit(a: Vec) -> Vec:
    return scale(a, 1 / math.sqrt(dot(a, a) + 1e-18))


@compiled
def around(axis: Vec, u: float, v: float, w: float) -> Vec:
    """The vector (u, v, w) in a frame whose third axis is the unit vector `axis`."""
    x, y, z = axis
    sign = 1.0 if z >= 0 else -1.0
    a = -1 / (sign + z)
    first = (1 + sign * x * x * a, sign * x * y * a, -sign * x)
    second = (x * y * a, sign + y * y * a, -y)
    return along(along(scale(axis, w), first, u), second, v)


@compiled
def _to_local(solid: Record, v: Vec) -> Vec:
    """Undo the solid's turn about the vertical, and then its tilt."""
    x, y = solid.cos * v[0] + solid.sin * v[1], solid.cos * v[1] - solid.sin * v[0]
    return x, solid.tilt_cos * y + solid.tilt_sin * v[2], solid.tilt_cos * v[2] - solid.tilt_sin * y


@compiled
def _to_world(solid: Record, v: Vec) -> Vec:
    y = solid.tilt_cos * v[1] - solid.tilt_sin * v[2]
    z = solid.tilt_sin * v[1] + solid.tilt_cos * v[2]
    return solid.cos * v[0] - solid.sin * y, solid.sin * v[0] + solid.cos * y, z


@compiled
def _outside_core(solid: Record, p: Vec) -> Vec:
    """From the nearest point of the solid's unbevelled core to the local point `p`."""
    core = solid.r - solid.bevel
    z = p[2] - min(max(p[2], -core), core)
    if solid.shape == CUBE:
        return p[0] - min(max(p[0], -core), core), p[1] - min(max(p[1], -core), core), z
    out = max(1 - core / math.sqrt(p[0] * p[0] + p[1] * p[1] + 1e-18), 0.0)
    return p[0] * out, p[1] * out, z


@compiled
def _slab(start: float, step: float, r: float, near: float, far: float) -> tuple[float, float]:
    inverse = 1 / (step if abs(step) > 1e-12 else 1e-12)
    middle, half = -start * inverse, r * abs(inverse)
    return max(near, middle - half), min(far, middle + half)


@compiled
def meet(solid: Record, origin: Vec, ray: Vec) -> float:
    """How far along the unit `ray` it meets the solid, or `MISS`."""
    o = (origin[0] - solid.x, origin[1] - solid.y, origin[2] - solid.z)
    b = dot(o, ray)
    inside = b * b - dot(o, o) + solid.bound * solid.bound
    if inside <= 0 or b > solid.bound:
        return MISS
    if solid.shape == SPHERE:
        t = -b - math.sqrt(inside)
        return t if t > 0 else MISS
    o, d = _to_local(solid, o), _to_local(solid, ray)
    near, far = _slab(o[2], d[2], solid.r, 0.0, MISS)
    if solid.shape == CUBE:
        near, far = _slab(o[0], d[0], solid.r, near, far)
        near, far = _slab(o[1], d[1], solid.r, near, far)
    else:
        a = d[0] * d[0] + d[1] * d[1] + 1e-12
        b = (o[0] * d[0] + o[1] * d[1]) / a
        inside = b * b - (o[0] * o[0] + o[1] * o[1] - solid.r * solid.r) / a
        if inside <= 0:
            return MISS
        near, far = max(near, -b - math.sqrt(inside)), min(far, -b + math.sqrt(inside))
    for _ in range(16):  # march from the sharp shape in to the bevelled one
        if near > far:
            return MISS
        out = _outside_core(solid, along(o, d, near))
        gap = math.sqrt(dot(out, out)) - solid.bevel
        if gap < 1e-3:
            break
        near += gap
    return near


@compiled
def normal(solid: Record, point: Vec) -> Vec:
    p = (point[0] - solid.x, point[1] - solid.y, point[2] - solid.z)
    if solid.shape == SPHERE:
        return unit(p)
    return _to_world(solid, unit(_outside_core(solid, _to_local(solid, p))))


@compiled
def first_hit(solids: Array, origin: Vec, ray: Vec, skip: int) -> tuple[int, float]:
    """The nearest solid along a ray, or -1, and its distance. Solids are convex, so a ray that
    leaves one need not test it: name it in `skip`."""
    found, nearest = -1, MISS
    for index in range(len(solids)):
        if index != skip:
            t = meet(solids[index], origin, ray)
            if t < nearest:
                found, nearest = index, t
    return found, nearest
