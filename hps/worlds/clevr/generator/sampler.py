"""What stands where: seeded arrangements that follow the official CLEVR rules."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hps.worlds.clevr import camera
from hps.worlds.clevr.camera import Floats
from hps.worlds.clevr.constants import CLEVR, FLOOR_EXTENT, FOCAL, MARGIN, RADIUS, WIDTH

GAP = 0.25
"""The least free distance between two objects."""


@dataclass(frozen=True)
class Body:
    """One object on the floor. `rotation` is in radians, as Blender reads CLEVR's value."""

    size: str
    color: str
    material: str
    shape: str
    x: float
    y: float
    rotation: float
    tilt: float = 0.0
    """Radians from upright. This field and the next two make objects that CLEVR does not have."""
    lift: float = 0.0
    """How far its centre is above that of an upright object on the floor."""
    paint: tuple[float, ...] | None = None
    """Linear RGB, of 255, in place of its colour's."""

    @property
    def radius(self) -> float:
        return RADIUS[self.size]


@dataclass(frozen=True)
class Arrangement:
    """The objects of a scene and the place of its camera."""

    bodies: tuple[Body, ...]
    eye: Floats

    @property
    def centres(self) -> Floats:
        return np.array([(b.x, b.y, b.radius + b.lift) for b in self.bodies]).reshape(-1, 3)


def arrange(rng: np.random.Generator, count: int, huddle: float = 0.0) -> Arrangement:
    """Place `count` random objects.

    With probability `huddle` an object is a small one put close behind a large one, where it is
    half hidden, at times of the same colour, and free of the margins. Official scenes have none.
    """
    eye = camera.HOME + rng.uniform(-camera.JITTER, camera.JITTER, 3)
    bodies: list[Body] = []
    while len(bodies) < count:
        labels = {name: values[rng.integers(len(values))] for name, values in CLEVR.items()}
        host = None
        large = [body for body in bodies if body.size == "large"]
        if large and rng.random() < huddle:
            host = large[rng.integers(len(large))]
            labels["size"] = "small"
            if rng.random() < 0.12:
                labels["color"] = host.color
        spot = _free_spot(rng, RADIUS[labels["size"]], bodies, host, eye)
        if spot:
            size, color, material, shape = labels.values()
            bodies.append(Body(size, color, material, shape, *spot, rng.uniform(0, 360)))
        elif host is None:
            bodies.clear()
    return Arrangement(tuple(bodies), eye)


def _free_spot(
    rng: np.random.Generator, radius: float, bodies: list[Body], host: Body | None, eye: Floats
) -> tuple[float, float] | None:
    axes = np.stack([camera.RIGHT, camera.BEHIND])[:, :2]
    if host is None:
        spots = rng.uniform(-FLOOR_EXTENT, FLOOR_EXTENT, (50, 2))
    else:
        span = host.radius + radius
        spots = rng.uniform((-span, 0.3), (span, 2.6 * span), (50, 2)) @ axes + (host.x, host.y)
    free = (np.abs(spots) <= FLOOR_EXTENT).all(axis=1)
    if host is not None:  # the new centre should appear near the host's outline
        middle = camera.project(np.array([(host.x, host.y, host.radius)]), eye)[0]
        seen = camera.project(np.insert(spots, 2, radius, axis=1), eye)
        off = np.hypot(*(seen - middle).T[:2]) * middle[2] / (FOCAL * WIDTH * host.radius)
        free &= np.abs(off - (0.85 if host.shape == "sphere" else 1.05)) < 0.2
    for body in bodies:
        apart = spots - (body.x, body.y)
        free &= np.hypot(*apart.T) >= radius + body.radius + GAP
        if host is None:
            free &= (np.abs(apart @ axes.T) >= MARGIN).all(axis=1)
    x, y = spots[free.argmax()]
    return (float(x), float(y)) if free.any() else None
