"""What a noun phrase means. The sentence around it asks for its set, or for its one object."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from hps.core.errors import NotUnderstood
from hps.grammar.terms import CONTEXT, MEMORY, Term, call

Feature = tuple[str, str]
"""An attribute and a value."""
Determiner = Literal["bare", "a", "no", "several", "number", "every", "the", "that", "pronoun"]


@dataclass(frozen=True)
class Modifier:
    """Something true of some objects: `relate(them, anchor, left)`, `extreme`, and so on."""

    relation: Literal["has", "relate", "same", "among", "extreme", "middle"]
    anchor: Description | None = None
    detail: str = ""
    features: tuple[Feature, ...] = ()

    def narrow(self, objects: Term, stated: bool = False, nearest: bool = False) -> Term:
        """The `objects` of which this is true. With `nearest`, only the next in a direction."""
        if self.relation == "middle":
            return call("middle", objects)
        if self.relation == "extreme":
            return call("intersect", objects, call("extreme", CONTEXT, self.detail))
        if self.anchor is None:
            return having(objects, self.features)
        if self.relation == "among":
            return call("intersect", objects, self.anchor.objects())
        primitive = "next-in" if nearest and self.relation == "relate" else self.relation
        return call(primitive, objects, self.anchor.one(stated), self.detail)


@dataclass(frozen=True)
class Description:
    determiner: Determiner = "bare"
    features: tuple[Feature, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    plural: bool = False
    other: bool = False
    superlative: str | None = None
    number: int = 0
    among: Term = CONTEXT
    """The set that the description picks from."""

    def modified(self, modifier: Modifier) -> Description:
        return replace(self, modifiers=(*self.modifiers, modifier))

    def objects(self, stated: bool = False, nearest: bool = False) -> Term:
        """All that fit. In a statement, `stated`, an indefinite phrase claims that its object
        exists. With `nearest`, "left of X" keeps only the next one to the left."""
        term = having(self.among, self.features)
        plain = not (self.plural or self.modifiers or self.superlative)
        if self.determiner == "that" and plain and self.features and not self.other:
            said = self.among
            for feature in self.features:
                said = call("said-to-be", said, MEMORY, *feature)
            return call("recall", said, term, MEMORY)
        # "Other things of its size" are other than it. Only a lone "other" looks back.
        if self.other and not any(m.relation in ("relate", "same") for m in self.modifiers):
            term = call("exclude-known", term, MEMORY)
        # Steps that pick one object come last, so that they pick among those that fit the rest.
        ranked = sorted(
            self.modifiers, key=lambda m: (m.relation == "middle", m.relation == "relate")
        )
        relations = [m for m in ranked if m.relation == "relate"]
        for modifier in ranked:
            term = modifier.narrow(term, stated, nearest and [modifier] == relations[-1:])
        if self.superlative == "middle":
            return call("middle", term)
        if self.superlative:
            return call("extreme", term, self.superlative)
        if self.determiner in ("the", "that") and plain:
            return call("prefer-known", term, MEMORY)
        return term

    def one(self, stated: bool = False, nearest: bool = False) -> Term:
        """The one object meant. In a question, "a thing left of X" is always the nearest."""
        if self.plural or self.determiner in ("no", "several", "every") or self.number > 1:
            raise NotUnderstood('I can take only one object there, such as "it" or "the cube".')
        if self.determiner == "number":
            return call("unique", call("exactly", self.objects(stated), self.number))
        if self.determiner == "a":
            return call("some" if stated else "unique", self.objects(stated, nearest or not stated))
        return call("unique", self.objects(stated))

    @property
    def definite(self) -> bool:
        return self.determiner in ("the", "that", "pronoun") or self.superlative is not None

    @property
    def anchored(self) -> bool:
        """Whether every object that it relates to is definite, at any depth."""
        return all(m.anchor.definite and m.anchor.anchored for m in self.modifiers if m.anchor)

    def introduced(self) -> list[Term]:
        """The objects that indefinite phrases in its modifiers bring into a statement."""
        anchors = [m.anchor for m in self.modifiers if m.anchor and m.relation != "among"]
        own = [anchor.one(stated=True) for anchor in anchors if anchor.determiner == "a"]
        return own + [term for anchor in anchors for term in anchor.introduced()]


def having(objects: Term, features: tuple[Feature, ...]) -> Term:
    for feature in features:
        objects = call("filter", objects, *feature)
    return objects
