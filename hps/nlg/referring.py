"""Referring expressions: the shortest description that picks an object out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from hps.primitives.wording import MOST_NAMED, listing
from hps.scene.objects import Object

ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
MOST_FURTHER = 4
"""The most attributes that a description adds to the usual ones."""


def name(thing: Object, without: str = "") -> str:
    """A description that fits this object alone and leaves out the attribute `without`."""
    scene, world = thing.scene, thing.scene.world
    known = [a for a in world.naming_order() if a != without and thing.beliefs[a].stated]
    usual = [a for a in known if a in (world.noun, world.salient)]
    further = [a for a in known if a not in usual]

    def sharing(attributes: Sequence[str]) -> list[Object]:
        values = [(a, value) for a in attributes for value in thing.beliefs[a].stated]
        return [o for o in scene.objects if all(o.has(*each) for each in values)]

    def phrase(attributes: Sequence[str]) -> str:
        return world.noun_phrase({a: thing.beliefs[a].stated for a in attributes})

    for extra in (c for count in range(MOST_FURTHER + 1) for c in combinations(further, count)):
        if len(sharing(attributes := (*usual, *extra))) == 1:
            return f"the {phrase(attributes)}"
    alike, directions = set(sharing(usual)) - {thing}, scene.geometry.directions
    for words in directions.values():
        if alike.issubset(scene.related(thing, words.opposite)):
            return f"the {words.end} {phrase(usual)}"
    direction, words = next(iter(directions.items()))
    before = len(alike.intersection(scene.related(thing, direction)))
    if before + len(alike.intersection(scene.related(thing, words.opposite))) < len(alike):
        return f"the {phrase(usual)} #{thing.index}"  # another is level with it
    ordinal = ORDINALS[before - 1] if before <= len(ORDINALS) else f"number {before + 1}"
    return f"the {ordinal} {phrase(usual)} from the {words.side}"


def names(things: Sequence[Object], without: str = "") -> str:
    """The objects by name or, if there are many, by number."""
    if 0 < len(things) <= MOST_NAMED:
        return listing(name(thing, without) for thing in things)
    return f"{len(things)} {things[0].scene.world.noun_phrase({}, True)}" if things else "nothing"
