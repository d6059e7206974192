"""Where objects are, from the positions that perception gives them."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from hps.core.primitive import Role, Strained, primitive
from hps.scene.objects import Direction, Object, Objects

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep


def _describe_relation(step: WordedStep) -> str:
    return f"{step.direction(2).relation} {step.source(1).anchors()}"


@primitive(kind="subsymbolic", describes=_describe_relation)
def relate(objects: Objects, anchor: Object, direction: Direction) -> Objects:
    """The objects that lie in a direction from the anchor."""
    beyond = anchor.scene.related(anchor, direction)
    whole = objects is anchor.scene.objects
    return beyond if whole else Objects([o for o in beyond if o in objects])


@primitive(kind="subsymbolic", describes=_describe_relation)
def next_in(objects: Objects, anchor: Object, direction: Direction) -> Objects | Strained[Objects]:
    """The first of the objects in a direction from the anchor, if there is one.

    A speaker most likely means a pair with nothing between them along that axis.
    """
    for skipped, thing in enumerate(anchor.scene.related(anchor, direction)):
        if thing in objects:
            return Strained(Objects([thing])) if skipped else Objects([thing])
    return Objects()


@primitive(kind="subsymbolic", describes=lambda step: step.before_noun(step.direction(1).end))
def extreme(objects: Objects, direction: Direction) -> Objects:
    """The one of the objects that is furthest in a direction."""
    among = set(objects)
    return Objects([o for o in objects if among.isdisjoint(o.scene.related(o, direction))])


@primitive(kind="subsymbolic", describes="in the middle")
def middle(objects: Objects) -> Objects:
    """The one of the objects that is nearest to the middle of the scene."""
    offsets = [thing.scene.geometry.off_centre(thing) for thing in objects]
    least = min(offsets, default=0)
    return Objects([o for o, offset in zip(objects, offsets, strict=True) if offset == least])


@primitive(kind="subsymbolic", describes=lambda step: step.direction(1).region)
def region(objects: Objects, direction: Direction) -> Objects:
    """The objects in one half of the scene."""
    return Objects([o for o in objects if o.scene.geometry.advance(o, direction) > 0])


@primitive(kind="subsymbolic", role=Role.ANCHORED, describes="between {ends}")
def between(objects: Objects, ends: Objects) -> Objects:
    """The objects between two of the ends: inside the circle that has those two as its diameter."""
    return Objects(
        thing
        for thing in objects
        if thing not in ends
        and any(
            distance(thing, a) ** 2 + distance(thing, b) ** 2 < distance(a, b) ** 2
            for a, b in combinations(ends, 2)
        )
    )


@primitive(kind="subsymbolic", describes="between {ends}")
def most_between(objects: Objects, ends: Objects) -> Objects:
    """Of the objects between two ends, the one that is least out of the way from one to the other.

    If none is inside their circle, those between them from left to right will do.
    """
    pairs = list(combinations(ends, 2))
    detours = {
        thing: min(distance(thing, a) + distance(thing, b) - distance(a, b) for a, b in pairs)
        for thing in between(objects, ends) or objects
        if thing not in ends and pairs
    }
    if not between(objects, ends):
        detours = {
            thing: detour
            for thing, detour in detours.items()
            if all(set(thing.scene.related(thing, side)) & set(ends) for side in ("left", "right"))
        }
    return Objects(sorted(detours, key=detours.__getitem__)[:1])


def distance(thing: Object, other: Object) -> float:
    return thing.scene.geometry.distance(thing, other)
