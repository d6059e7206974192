"""Putting objects into words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from hps.scene.objects import Object
from hps.scene.world import World

MOST_NAMED = 4
ENDS = {"left": "leftmost", "right": "rightmost", "front": "foremost", "behind": "rearmost"}
ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def noun_phrase(values: Mapping[str, str], world: World, plural: bool = False) -> str:
    """Such as "small red thing" or "cubes"."""
    words = [values[a] for a in world.schema if a in values and a != world.noun]
    noun = values.get(world.noun, "thing")
    return " ".join([*words, world.plural(noun) if plural else noun])


def indefinite(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def name(thing: Object, without: str = "") -> str:
    """A description that fits this object alone and leaves out the attribute `without`."""
    scene = thing.scene
    usual = [
        a for a in dict.fromkeys(("color", scene.world.noun)) if a != without and a in scene.schema
    ]
    further = [a for a in scene.schema if a != without and a not in usual]

    def sharing(attributes: Sequence[str]) -> list[Object]:
        return [o for o in scene.objects if all(o[a] == thing[a] for a in attributes)]

    for extra in (c for count in range(len(further) + 1) for c in combinations(further, count)):
        if len(sharing(attributes := (*usual, *extra))) == 1:
            return f"the {noun_phrase({a: thing[a] for a in attributes}, scene.world)}"
    alike, phrase = sharing(usual), noun_phrase({a: thing[a] for a in usual}, scene.world)
    for direction, end in ENDS.items():
        if set(alike).isdisjoint(scene.related(thing, direction)):
            return f"the {end} {phrase}"
    before = len(set(alike).intersection(scene.related(thing, "left")))
    ordinal = ORDINALS[before - 1] if before <= len(ORDINALS) else f"number {before + 1}"
    return f"the {ordinal} {phrase} from the left"


def names(things: Sequence[Object], without: str = "") -> str:
    """The objects by name or, if there are many, by number."""
    if 0 < len(things) <= MOST_NAMED:
        return listing(name(thing, without) for thing in things)
    return f"{len(things)} things" if things else "nothing"
