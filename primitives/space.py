"""Where objects are, from the positions that perception gives them."""

from __future__ import annotations

import math

from hps.core.objects import Direction, Object, Objects
from hps.core.primitive import Strained, primitive
from hps.core.schema import DIRECTIONS


@primitive(kind="subsymbolic")
def relate(objects: Objects, anchor: Object, direction: Direction) -> Objects:
    """The objects that lie in a direction from the anchor."""
    return Objects([thing for thing in anchor.scene.related(anchor, direction) if thing in objects])


@primitive(kind="subsymbolic")
def next_in(objects: Objects, anchor: Object, direction: Direction) -> Objects | Strained[Objects]:
    """The first of the objects in a direction from the anchor, if there is one.

    A speaker most likely means a pair with nothing between them along that axis.
    """
    for skipped, thing in enumerate(anchor.scene.related(anchor, direction)):
        if thing in objects:
            return Strained(Objects([thing])) if skipped else Objects([thing])
    return Objects()


@primitive(kind="subsymbolic")
def extreme(objects: Objects, direction: Direction) -> Objects:
    """The one of the objects that is furthest in a direction."""
    among = set(objects)
    return Objects([o for o in objects if among.isdisjoint(o.scene.related(o, direction))])


@primitive(kind="subsymbolic")
def middle(objects: Objects) -> Objects:
    """The one of the objects that is nearest to the middle of the floor."""
    offsets = [_off_centre(thing) for thing in objects]
    least = min(offsets, default=0)
    return Objects([o for o, offset in zip(objects, offsets, strict=True) if offset == least])


def _off_centre(thing: Object) -> float:
    if thing.position:
        return math.hypot(*thing.position[:2])
    return sum(len(thing.scene.related(thing, direction)) ** 2 for direction in DIRECTIONS)
