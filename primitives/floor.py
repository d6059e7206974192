"""Places on the floor, for the primitives that need more than the order of the objects."""

from __future__ import annotations

import math

from hps.core.primitive import Failure
from hps.scene.objects import Object
from hps.worlds.clevr.constants import AXES, OPPOSITE


def spot(thing: Object) -> tuple[float, float]:
    if thing.position is None:
        raise Failure('That needs distances, and this scene has no "3d_coords".')
    return thing.position[0], thing.position[1]


def distance(thing: Object, other: Object) -> float:
    return math.dist(spot(thing), spot(other))


def advance(thing: Object, direction: str) -> float:
    """How far an object is from the middle in a direction. Without coordinates, its rank tells."""
    if thing.position is None:
        related = thing.scene.related
        return (len(related(thing, OPPOSITE[direction])) - len(related(thing, direction))) / 2
    return thing.position[0] * AXES[direction][0] + thing.position[1] * AXES[direction][1]


def across(direction: str) -> str:
    """A direction at right angles to this one."""
    return "front" if direction in ("left", "right") else "left"
