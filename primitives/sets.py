"""Counting, combining and choosing from sets of objects."""

from __future__ import annotations

from collections.abc import Iterator

from hps.core.objects import Object, Objects
from hps.core.primitive import Vacuous, primitive


@primitive
def count(objects: Objects) -> int:
    """How many objects there are."""
    return len(objects)


@primitive
def exist(objects: Objects) -> bool:
    """Whether there are any."""
    return bool(objects)


@primitive
def is_among(thing: Object, objects: Objects) -> bool:
    """Whether an object is one of a set."""
    return thing in objects


@primitive
def intersect(objects: Objects, others: Objects) -> Objects:
    """The objects in both sets."""
    return Objects([thing for thing in objects if thing in others])


@primitive
def unique(objects: Objects) -> Iterator[Object]:
    """The one object meant. Of several, each is tried: the turn is ambiguous if they disagree."""
    yield from objects


@primitive
def if_any(objects: Objects) -> Iterator[Object]:
    """As `unique`, but if there is no object the answer is "none"."""
    if not objects:
        raise Vacuous
    yield from objects
