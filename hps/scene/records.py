"""The parts that scene records of every layout have."""

from __future__ import annotations

import math
from typing import Any

from hps.core.errors import DataError
from hps.scene.geometry import Relationships
from hps.scene.objects import Box, Point
from hps.scene.world import World

LONGEST_SIDE = 32_000


def read_point(numbers: Any, what: str) -> Point:
    try:
        x, y, z = numbers
        if math.isfinite(x + y + z):
            return float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        pass
    raise DataError(f"{what} must be three numbers, not {numbers!r}")


def read_size(record: Any) -> tuple[int, int]:
    """The "width" and "height" of a record's picture."""
    size = record.get("width"), record.get("height")
    if not all(type(side) in (int, float) and 1 <= side <= LONGEST_SIDE for side in size):
        raise DataError(f'"width" and "height" must be 1 to {LONGEST_SIDE:,} pixels, not {size}')
    return round(size[0]), round(size[1])


def read_box(numbers: Any, what: str) -> Box:
    try:
        left, top, right, bottom = map(round, numbers)
        if left <= right and top <= bottom:
            return left, top, right, bottom
    except (TypeError, ValueError, OverflowError):
        pass
    raise DataError(f"{what} must be left, top, right and bottom in pixels, not {numbers!r}")


def centre_of(box: Box) -> Point:
    """As a detection's `pixel`, at no particular depth."""
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, 0.0


def read_relationships(given: Any, count: int, world: World) -> Relationships:
    known, directions = set(range(count)), world.geometry.directions
    try:
        lists = {name: [tuple(others) for others in each] for name, each in given.items()}
        if all(len(each) == count and known.issuperset(sum(each, ())) for each in lists.values()):
            for name, each in lists.items():
                if name not in directions and any(each) and not world.can_relate(name):
                    raise DataError(
                        f'"relationships" has {name!r}, but the world has no such relation:'
                        " add it to an hps.World's `relations`"
                    )
            return lists
    except (AttributeError, TypeError):
        pass
    raise DataError(
        f'"relationships" must give, for each of {", ".join(directions)} and any other relation,'
        f" a list of object numbers for each of the {count} objects"
    )
