"""Putting objects and sets of objects into words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from hps.core.objects import Object, Objects
from hps.core.plan import Operation, Run
from hps.core.schema import Schema

PLACES = {"left": "left of", "right": "right of", "front": "in front of", "behind": "behind"}
ENDS = {"left": "leftmost", "right": "rightmost", "front": "foremost", "behind": "rearmost"}
ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def noun_phrase(values: Mapping[str, str], schema: Schema, plural: bool = False) -> str:
    """Such as "small red thing" or "cubes"."""
    *adjectival, nominal = schema
    words = [values[attribute] for attribute in adjectival if attribute in values]
    return " ".join([*words, values.get(nominal, "thing") + "s" * plural])


def indefinite(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def name(thing: Object, without: str = "") -> str:
    """A description that fits this object alone and leaves out the attribute `without`."""
    scene = thing.scene
    usual = [a for a in ("color", "shape") if a != without and a in scene.schema]
    further = [a for a in scene.schema if a != without and a not in usual]

    def sharing(attributes: Sequence[str]) -> list[Object]:
        return [o for o in scene.objects if all(o[a] == thing[a] for a in attributes)]

    for extra in (c for count in range(len(further) + 1) for c in combinations(further, count)):
        if len(sharing(attributes := (*usual, *extra))) == 1:
            return f"the {noun_phrase({a: thing[a] for a in attributes}, scene.schema)}"
    alike, phrase = sharing(usual), noun_phrase({a: thing[a] for a in usual}, scene.schema)
    for direction, end in ENDS.items():
        if set(alike).isdisjoint(scene.related(thing, direction)):
            return f"the {end} {phrase}"
    before = len(set(alike).intersection(scene.related(thing, "left")))
    ordinal = ORDINALS[before - 1] if before <= len(ORDINALS) else f"number {before + 1}"
    return f"the {ordinal} {phrase} from the left"


def _anchor(run: Run, relating: Operation) -> str:
    """The object that a relation starts from. A failed "left of a cube" failed for every cube."""
    source = run.plan.binders[relating.inputs[1]]
    if run.failed and source.primitive.name == "some":
        return indefinite(describe(run, run.plan.binders[source.inputs[0]], plural=False))
    return name(run.values[source.output])


def describe(run: Run, source: Operation, plural: bool) -> str:
    """The set that a step gives, as the utterance described it: "red cubes left of the ball"."""
    values: dict[str, str] = {}
    before: list[str] = []
    after: list[str] = []
    operation: Operation | None = source
    while operation:
        inputs = [run.values[slot] for slot in operation.inputs]
        feeding = run.plan.sources(operation, Objects)
        match operation.primitive.name:
            case "filter":
                if values.setdefault(inputs[1], inputs[2]) != inputs[2]:
                    after.append(f"that {'are' if plural else 'is'} also {inputs[2]}")
            case "relate" | "next-in":
                after.append(f"{PLACES[inputs[2]]} {_anchor(run, operation)}")
            case "same":
                after.append(f"of the same {inputs[2]} as {name(inputs[1], inputs[2])}")
            case "intersect" if feeding[-1].primitive.name == "extreme":
                direction = run.values[feeding[-1].inputs[1]]
                after.append(f"at the extreme {direction.replace('behind', 'back')}")
            case "intersect" | "find-in-context":
                after.append("among them")
            case "extreme":
                before.append(ENDS[inputs[1]])
            case "middle":
                after.append("in the middle")
            case "exclude-known":
                before.append("other")
            case "recall":
                feeding = feeding[1:]
            case "get-context" | "get-candidates" | "prefer-known" | "exactly" | "several":
                pass
            case _:
                before.append("such")
        operation = feeding[0] if feeding else None
    phrase = noun_phrase(values, run.values[0].schema, plural)
    return " ".join([*dict.fromkeys(before), phrase, *reversed(after)])
