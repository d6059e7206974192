"""The sentences of generated dialogs: several wordings for each family, and their synonyms."""

from __future__ import annotations

import random
import re
from collections.abc import Mapping

from hps.worlds.clevr.constants import CLEVR

SYNONYMS = {
    "large": ("large", "big"),
    "small": ("small", "tiny"),
    "metal": ("metal", "metallic", "shiny"),
    "rubber": ("rubber", "matte"),
    "cube": ("cube", "block"),
    "sphere": ("sphere", "ball", "round {thing}"),
}
RELATIONS = {
    "left": ("left of", "to the left of", "on the left side of"),
    "right": ("right of", "to the right of", "on the right side of"),
    "front": ("in front of",),
    "behind": ("behind",),
}
SUPERLATIVES = {"left": "leftmost", "right": "rightmost", "front": "foremost", "behind": "rearmost"}

# {x} and {y} are descriptions, {xs} a plural one, and {it} is the anchor. (a|b) is a choice.
_SEEN = "(| in the {image})"
_COUNT = "(How many|What number of)"
_TALLY = "What is the (count|number) of"
_AND = "(And|How about|What about)"
WORDINGS = {
    "extreme": (
        "(There is a {x} sitting|A {x} is) at the extreme {end}(| of the {image}).",
        "(There is a {x}|A {x} is) to the {end} of all {thing}s" + _SEEN + ".",
        "The {most} {thing}" + _SEEN + " is a {x}.",
    ),
    "extreme-center": (
        "(There is a {x} sitting|A {x} is) in the (center|middle)(| of the {image}).",
        "(There is a {x}|A {x} is) at the (center|middle) of all {thing}s.",
    ),
    "unique-obj": (
        "The {image} has (a|one|exactly one) {x}.",
        "(There is a {x}|There is exactly one {x}|A {x} is present)" + _SEEN + ".",
        "No other {x} except for (|exactly )one.",
    ),
    "count-att": ("The {image} has {n} {xs}.", "There are {n} {xs}" + _SEEN + "."),
    "count-att-no": (
        "(There are|The {image} has) (several|many|multiple|a lot of|a number of) {xs}.",
        "(Several|Many|Multiple|A number of) {xs} are present" + _SEEN + ".",
    ),
    "obj-relation": (
        "A {x} (stands|is present) {relation} a {y}" + _SEEN + ".",
        "(There is|The {image} has) a {x} {relation} a {y}.",
    ),
    "seek-attr-imm": (
        "What (is|about) its {a}?",
        "What {a} is it?",
        "What is the {a} of this {thing}?",
    ),
    "seek-attr-imm2": (_AND + " {a}?",),
    "seek-attr-early": ("What {a} is {it}?", "What is the {a} of {it}?"),
    "seek-attr-sim-early": ("(How about|What about|And that of) {it}?",),
    "seek-attr-rel": ("If there is a {thing} {relation} {it}, what (is its {a}|{a} is it)?",),
    "count-obj-rel": (
        _COUNT + " {thing}s(| are present) {relation} {it}?",
        "How many {thing}s does {it} have to its {side}?",
        _TALLY + " {thing}s {it} has to its {side}?",
    ),
    "exist-obj-rel": (
        "Are there {thing}s(| present) {relation} {it}?",
        "Does {it} have {thing}s to its {side}?",
    ),
    "count-obj-rel-imm2": (_AND + " to its {side}?",),
    "exist-obj-rel-imm2": (_AND + " to its {side}?",),
    "count-obj-exclude-imm": (
        _COUNT + " other {thing}s" + _SEEN + " (have|share) its {a}?",
        _TALLY + " other {thing}s that share its {a}" + _SEEN + "?",
    ),
    "count-obj-exclude-early": (
        _COUNT + " other {thing}s" + _SEEN + " (have the same {a} as|share similar {a} with) {it}?",
        _COUNT + " other {thing}s are of same {a} (as|with) {it}?",
    ),
    "exist-obj-exclude-imm": (
        "(Are there|Does the {image} have) other {thing}s (sharing|that share) its {a}?",
    ),
    "exist-obj-exclude-early": (
        "(Are there|Does the {image} have) other {thing}s that"
        " (are of same {a} as|share the same {a} with) {it}?",
    ),
    "count-attribute": (_COUNT + " {xs} are present?", _TALLY + " {xs}" + _SEEN + ", if present?"),
    "exist-attribute": ("(Any|Are there|Are there any|Does the {image} contain any) {xs}?",),
    "count-attribute-group": (
        "(How many|What is the count of) {xs} (among them|in the group)?",
        "How many of them are {xs}?",
    ),
    "exist-attribute-group": (
        "(Any|Are there|Are there any) {xs} (among them|in the group)?",
        "Do they have (|any ){xs}?",
    ),
    "count-all": (
        "How many {thing}s (in total|are in the {image})?",
        _TALLY + " all the {thing}s?",
    ),
    "count-other": ("How many other {thing}s are in the {image}?", _TALLY + " other {thing}s?"),
    "exist-other": ("(Any other|Are there other|Are there more) {thing}s" + _SEEN + "?",),
}

Values = Mapping[str, str]


def word(
    rng: random.Random,
    family: str,
    *,
    x: Values | None = None,
    y: Values | None = None,
    anchor: Values | None = None,
    direction: str = "left",
    attribute: str = "",
    number: int = 0,
) -> tuple[str, int]:
    """A sentence of a family, and the number of its wording. With no `anchor`, that is "it"."""
    wordings = WORDINGS.get(family) or WORDINGS[family.rpartition("-")[0]]
    index = rng.randrange(len(wordings))
    thing = rng.choice(("thing", "object"))

    def phrase(values: Values | None) -> str:
        named = {"shape": "{thing}", **(values or {})}
        words = [rng.choice(SYNONYMS.get(named[a], (named[a],))) for a in CLEVR if a in named]
        return " ".join(words).format(thing=thing)

    back = rng.choice(("that", "the earlier", "the previous", "the above", "the aforementioned"))
    sentence = re.sub(r"\((.*?)\)", lambda m: rng.choice(m[1].split("|")), wordings[index]).format(
        x=phrase(x),
        xs=f"{phrase(x)}s",
        y=phrase(y),
        it=f"{back} {phrase(anchor)}" if anchor else "it",
        a=attribute,
        n=number,
        thing=thing,
        image=rng.choice(("image", "scene", "picture", "view")),
        relation=rng.choice(RELATIONS[direction]),
        side=direction,
        end=direction.replace("behind", "back"),
        most=SUPERLATIVES[direction],
    )
    return re.sub(r"\b([Aa]) (?=object)", r"\1n ", sentence), index
