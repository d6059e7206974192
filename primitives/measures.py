"""Scales on which objects rank, and the superlatives that pick by them."""

from __future__ import annotations

import math
from collections.abc import Callable
from statistics import fmean
from typing import TYPE_CHECKING

from hps.core.primitive import Failure, primitive
from hps.primitives.space import distance
from hps.scene.objects import Attribute, Direction, Object, Objects, Value
from hps.scene.relations import Measure
from hps.scene.scene import Scene

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep

ORDINALS = {1: "", 2: "second ", 3: "third ", 4: "fourth ", 5: "fifth "}


@primitive(kind="subsymbolic")
def by_degree(attribute: Attribute, value: Value, *, scene: Scene) -> Measure:
    """How close an object's value is to this one, in the order of the attribute's values."""
    values = scene.schema[attribute]
    words = scene.world.degrees.get(value, (f"more {value}", f"most {value}"))

    def key(thing: Object) -> float | None:
        own = thing.beliefs[attribute].best
        return -abs(values.index(own) - values.index(value)) if own else None

    return Measure(words[0], words[1], key)


@primitive(kind="subsymbolic")
def toward(direction: Direction, *, scene: Scene) -> Measure:
    """How far an object is in a direction."""
    return _spatial(
        f"to the {_side(scene, direction)}", lambda thing: scene.geometry.advance(thing, direction)
    )


@primitive(kind="subsymbolic")
def toward_corner(direction: Direction, other: Direction, *, scene: Scene) -> Measure:
    """How far an object is along the diagonal between two directions."""
    if scene.geometry.across(direction) == scene.geometry.across(other):
        raise Failure(f'"{_side(scene, direction)} {_side(scene, other)}" names no corner.')
    words = f"to the {_side(scene, direction)} {_side(scene, other)}"
    return _spatial(
        words,
        lambda thing: (
            scene.geometry.advance(thing, direction) + scene.geometry.advance(thing, other)
        ),
    )


@primitive(kind="subsymbolic")
def toward_middle(direction: Direction, *, scene: Scene) -> Measure:
    """How far an object is in a direction, less how far it is off to one side."""
    words = f"to the {_side(scene, direction)} middle"
    return _spatial(
        words,
        lambda o: (
            scene.geometry.advance(o, direction)
            - abs(scene.geometry.advance(o, scene.geometry.across(direction)))
        ),
    )


@primitive(kind="subsymbolic")
def directly(anchor: Object, direction: Direction, *, scene: Scene) -> Measure:
    """How close an object is that lies in a direction from the anchor."""

    def key(thing: Object) -> float | None:
        return (
            -distance(thing, anchor) if thing in anchor.scene.related(anchor, direction) else None
        )

    place = scene.geometry.directions[direction].relation
    return Measure(f"more directly {place}", f"directly {place}", key)


@primitive(kind="subsymbolic")
def near(anchors: Objects) -> Measure:
    """How close an object is to the nearest of the anchors."""

    def key(thing: Object) -> float | None:
        return max((-distance(thing, o) for o in anchors if o is not thing), default=None)

    return Measure("closer", "closest to", key)


@primitive(kind="subsymbolic")
def amid(objects: Objects, *, scene: Scene) -> Measure:
    """How close an object is to the centre of a group."""
    centre = [
        fmean(scene.geometry.place(thing)[axis] for thing in objects) if objects else 0
        for axis in (0, 1)
    ]
    return Measure(
        "more central", "in the middle of", lambda o: -math.dist(scene.geometry.place(o), centre)
    )


@primitive
def reverse(measure: Measure) -> Measure:
    """The opposite scale."""

    def key(thing: Object) -> float | None:
        return None if (height := measure.key(thing)) is None else -height

    if measure.comparative == "closer":
        return Measure("further", "furthest from", key)
    return Measure(f"less {measure.comparative}", f"least {measure.superlative}", key)


def _describe_ranking(step: WordedStep) -> str:
    """Its measure's superlative, with what that is taken from."""
    origin, number = step.source(1), step.given[2]
    while earlier := origin.sources(Measure):
        origin = earlier[0]
    taken_from = [each.anchors() for each in origin.sources(Object, Objects)]
    place = ORDINALS.get(number, f"{number}th ") if step.primitive == "ranked" else ""
    return " ".join([step.that_are, place + step.given[1].superlative, *taken_from])


@primitive(describes=_describe_ranking)
def best(objects: Objects, measure: Measure, number: int) -> Objects:
    """The given number of highest-ranking objects, and any that tie with the last of them."""
    heights = _heights(objects, measure)
    lowest = min(sorted(heights.values(), reverse=True)[:number], default=math.inf)
    return Objects([thing for thing in heights if heights[thing] >= lowest])


@primitive(describes=_describe_ranking)
def ranked(objects: Objects, measure: Measure, place: int) -> Objects:
    """The objects in one place of the ranking, counting from 1."""
    heights = _heights(objects, measure)
    levels = sorted(heights.values(), reverse=True)[place - 1 : place]
    return Objects([thing for thing in heights if heights[thing] in levels])


def _heights(objects: Objects, measure: Measure) -> dict[Object, float]:
    return {thing: height for thing in objects if (height := measure.key(thing)) is not None}


def _spatial(words: str, key: Callable[[Object], float]) -> Measure:
    return Measure(f"further {words}", f"furthest {words}", key)


def _side(scene: Scene, direction: str) -> str:
    return scene.geometry.directions[direction].side
