"""Counting, combining and choosing from sets of objects."""

from __future__ import annotations

from collections.abc import Iterator

from hps.core.primitive import NoReferent, Vacuous, primitive
from hps.scene.objects import Object, Objects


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
def union(objects: Objects, others: Objects) -> Objects:
    """The objects in either set."""
    return Objects(dict.fromkeys(objects + others))


@primitive
def exclude(objects: Objects, others: Objects) -> Objects:
    """The objects that are not in the second set."""
    return Objects([thing for thing in objects if thing not in others])


@primitive
def unheard_of(objects: Objects, noun: str) -> Objects:
    """None of the objects: the noun names something that this world does not have."""
    return Objects()


@primitive
def presuppose(objects: Objects) -> Objects:
    """ "The cubes": the objects, of which there must be some."""
    if not objects:
        raise NoReferent
    return objects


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
