"""What adjectives, prepositional phrases and predicates mean: each narrows a set of objects."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from hps.core.errors import NotUnderstood
from hps.grammar.semantics.descriptions import (
    PRONOUN,
    UNBOUNDED,
    Bound,
    Description,
    Determiner,
    Feature,
    Modifier,
    Scope,
    having,
)
from hps.grammar.semantics.terms import CONTEXT, MEMORY, TOPIC, Term, call, joined


@dataclass(frozen=True)
class Has(Modifier):
    values: tuple[Feature, ...]

    def narrow(self, objects: Term, scope: Scope) -> Term:
        return having(objects, self.values)

    def features(self) -> tuple[Feature, ...]:
        return self.values


class Made(Has):
    """ "Made of rubber", which follows a noun more readily than "rubber" does."""


@dataclass(frozen=True)
class Applied(Modifier):
    """A primitive that takes the set and some constants."""

    primitive: str
    inputs: tuple[str, ...] = ()

    def narrow(self, objects: Term, scope: Scope) -> Term:
        return call(self.primitive, objects, *self.inputs)


@dataclass(frozen=True)
class Among(Modifier):
    group: Description

    def narrow(self, objects: Term, scope: Scope) -> Term:
        group = self.group
        if group.definite or group.parts or group.among != CONTEXT:
            members = group.objects() if group.single else group.members()
            return members if objects == CONTEXT else call("intersect", objects, members)
        return replace(group, among=objects, head="noun").within(Scope(subject=scope.subject))


@dataclass(frozen=True)
class Not(Modifier):
    denied: Modifier

    def narrow(self, objects: Term, scope: Scope) -> Term:
        denied, scope = self.denied, Scope(subject=scope.subject, mutual=scope.mutual)
        if isinstance(denied, Related) and denied.likens and denied.anchor.other:
            denied = replace(denied, anchor=_whole(denied.anchor))
        if isinstance(denied, Related) and denied.anchor.determiner not in (
            "every",
            "number",
            "no",
            "most",
            "half",
            "several",
        ):
            if denied.likens:  # the anchor is not unlike itself
                failing = replace(denied, relation=call("failing", denied.relation), direct=None)
                return failing.quantified("to-all", objects, scope)
            if denied.anchor.plural:  # "not behind the cubes" is behind none of them
                return call("exclude", objects, denied.quantified("to-any", objects, scope))
        return call("exclude", objects, denied.narrow(objects, scope))

    @property
    def contrasts(self) -> bool:  # type: ignore[override]
        return self.denied.contrasts


@dataclass(frozen=True)
class Both(Modifier):
    parts: tuple[Modifier, ...]

    def narrow(self, objects: Term, scope: Scope) -> Term:
        for part in sorted(self.parts, key=lambda part: part.order):
            objects = part.narrow(objects, scope._replace(nearest=False))
        return objects

    def anchors(self) -> Iterator[Description]:
        return (anchor for part in self.parts for anchor in part.anchors())

    def features(self) -> tuple[Feature, ...]:
        return tuple(feature for part in self.parts for feature in part.features())

    @property
    def order(self) -> int:  # type: ignore[override]
        return max(part.order for part in self.parts)

    @property
    def contrasts(self) -> bool:  # type: ignore[override]
        return any(part.contrasts for part in self.parts)


@dataclass(frozen=True)
class Either(Modifier):
    parts: tuple[Modifier, ...]
    offered: bool = True
    """Whether it can offer a choice. "Either red or blue" asks only for yes or no."""

    def narrow(self, objects: Term, scope: Scope) -> Term:
        inner = Scope(subject=scope.subject, mutual=scope.mutual)
        return joined("union", (part.narrow(objects, inner) for part in self.parts))

    def anchors(self) -> Iterator[Description]:
        return (anchor for part in self.parts for anchor in part.anchors())


@dataclass(frozen=True)
class Related(Modifier):
    """Standing in a relation to an anchor, which may be quantified: "left of all the cubes"."""

    relation: Term
    anchor: Description
    direct: tuple[str, str] | None = None
    """The primitive and constant that do the same for an anchor of one object."""
    likens: bool = False
    label: str = ""
    """The answer, where it is one option of an either-or question."""
    adjacent: bool = False
    """Whether a phrase that wants one object means the next one in that direction."""
    contrasts = True

    @property
    def order(self) -> int:  # type: ignore[override]
        return int(not self.likens)

    def anchors(self) -> Iterator[Description]:
        yield self.anchor

    def narrow(self, objects: Term, scope: Scope) -> Term:
        anchor = self.anchor
        if anchor.determiner in ("most", "half"):
            raise NotUnderstood('I can compare with "any", "all" or a number of them.')
        if self.direct and (one := self._one(scope)):
            primitive, constant = self.direct
            picks = self.adjacent and scope.wanted == 1 and not scope.subject
            nearest = (scope.nearest or picks) and primitive == "relate"
            return call("next-in" if nearest else primitive, objects, one, constant)
        if anchor.determiner == "no":
            return call("exclude", objects, self.quantified("to-any", objects, scope))
        if anchor.determiner == "several":
            return self.quantified("to-some", objects, scope, 2, UNBOUNDED)
        if anchor.bound:
            return self.quantified("to-some", objects, scope, *anchor.bound[:2])
        universal = self.is_universal(anchor)
        if anchor.other and anchor.single and not scope.subject:
            universal = False
        return self.quantified("to-all" if universal else "to-any", objects, scope)

    def is_universal(self, anchor: Description) -> bool:
        """Whether the relation must hold to all of the anchor's objects."""
        return anchor.definite or anchor.determiner == "every"

    def _one(self, scope: Scope) -> Term | None:
        anchor = self.anchor
        if anchor.other and not any(m.contrasts for m in anchor.modifiers):
            known = anchor.single and scope.subject
            return call("unique", anchor.within(Scope(subject=scope.subject))) if known else None
        return (
            anchor.one(scope.stated)
            if anchor.single or (scope.stated and anchor.determiner == "a")
            else None
        )

    def quantified(self, primitive: str, objects: Term, scope: Scope, *bounds: int) -> Term:
        anchor = self.anchor
        if one := self._one(scope):
            anchors = call("alone", one)
        elif not anchor.other:
            anchors = anchor.members()
        elif anchor.anaphoric and not scope.subject:  # "the others" are this phrase's own
            anchors = replace(
                anchor, determiner="bare", other=False, head="noun", number=0, among=objects
            ).objects()
        else:
            determiner: Determiner = "the" if anchor.anaphoric else "bare"
            anchors = replace(
                anchor, determiner=determiner, other=False, plural=True, number=0
            ).objects()
        return call(primitive, objects, anchors, self.relation, *bounds)


@dataclass(frozen=True)
class Linked(Related):
    """In a named relation. To be "on the chairs" is to be on any of them."""

    owns: bool = False
    """Whether its word is "of", which after "one" or "the largest" picks from a group instead."""

    def is_universal(self, anchor: Description) -> bool:
        return anchor.determiner == "every" or bool(anchor.number)

    def narrow(self, objects: Term, scope: Scope) -> Term:
        if self.anchor.parts and self.anchor.determiner != "any":  # wearing a hat and a scarf
            each = (replace(self, anchor=part) for part in self.anchor.parts)
            return Both(tuple(each)).narrow(objects, scope)
        return super().narrow(objects, scope)


@dataclass(frozen=True)
class Added(Modifier):
    """One that a plug-in brings."""

    function: Callable[[Term], Term]

    def narrow(self, objects: Term, scope: Scope) -> Term:
        return self.function(objects)


@dataclass(frozen=True)
class Mutual(Modifier):
    """ "The same color" or "a different size", with nothing named to compare with."""

    likeness: Related
    """The same with "it" as the anchor."""
    differs: bool = False
    closed: bool = False
    """Whether it is said to be among themselves, as by "each other" or "unique"."""
    contrasts = True
    order = 2

    def narrow(self, objects: Term, scope: Scope) -> Term:
        relation = self.likeness.relation
        if scope.subject and not self.closed:
            return (Not(self.likeness) if self.differs else self.likeness).narrow(objects, scope)
        if self.differs and not (self.closed or scope.mutual or scope.size):
            return call("unlike", objects, MEMORY, relation)
        if self.differs:
            return call("to-all", objects, objects, call("failing", relation))
        if scope.size and scope.size.least > 1:
            return call(
                "to-some", objects, objects, relation, scope.size.least - 1, scope.size.most - 1
            )
        if self.closed or (scope.mutual and scope.wanted != 1):
            return call("to-any", objects, objects, relation)
        return call("alike", objects, MEMORY, relation)


@dataclass(frozen=True)
class Ranked(Modifier):
    """A superlative: the best of the set, by a measure."""

    measure: Term
    direction: str = ""
    """Set if the measure is how far an object is in this direction."""
    place: int = 0
    comparative: bool = False
    order = 3

    def narrow(self, objects: Term, scope: Scope) -> Term:
        if self.place:
            return call("ranked", objects, self.measure, self.place)
        if self.comparative and (scope.subject or not scope.wanted):
            return Related(call("surpassing", self.measure), PRONOUN).narrow(objects, scope)
        if self.direction and scope.wanted < 2:
            return call("extreme", objects, self.direction)
        return call("best", objects, self.measure, max(scope.wanted, 1))


@dataclass(frozen=True)
class Middle(Modifier):
    order = 3

    def narrow(self, objects: Term, scope: Scope) -> Term:
        if scope.wanted > 1:
            return call("best", objects, call("amid", CONTEXT), scope.wanted)
        if not (scope.wanted or scope.subject or scope.stated or scope.nearest):
            raise NotUnderstood('"The middle" has no edge. Ask about "the thing in the middle".')
        return call("middle", objects)


@dataclass(frozen=True)
class Vague(Modifier):
    """A place with no sharp edge. It picks the best for a phrase that wants so many objects
    ("the cube on the left"), and else all that pass a threshold ("cubes on the left")."""

    best: Modifier
    passing: Modifier | None
    label: str = ""
    order = 2

    def narrow(self, objects: Term, scope: Scope) -> Term:
        if scope.wanted and not scope.subject:
            return self.best.narrow(objects, scope)
        if self.passing is None:
            return call("intersect", objects, self.best.narrow(CONTEXT, Scope(wanted=1)))
        return self.passing.narrow(objects, scope)


@dataclass(frozen=True)
class Between(Modifier):
    ends: Description
    order = 2

    def narrow(self, objects: Term, scope: Scope) -> Term:
        picks = scope.wanted == 1 and not scope.subject
        return call("most-between" if picks else "between", objects, self.ends.members())


class Odd(Applied):
    order = 3


class Extreme(Modifier):
    """Further in a direction than everything else in the scene."""

    def __init__(self, direction: str) -> None:
        self.direction = direction

    def narrow(self, objects: Term, scope: Scope) -> Term:
        return call("intersect", objects, call("extreme", CONTEXT, self.direction))


@dataclass(frozen=True)
class ThatValue(Modifier):
    """ "That color": the one just spoken of. Its bearer has it too, unless "other" is said."""

    attributes: tuple[str, ...]
    contrasts = True

    def narrow(self, objects: Term, scope: Scope) -> Term:
        for attribute in self.attributes:
            objects = call("valued-as", objects, TOPIC, attribute)
        return call("exclude", objects, TOPIC) if scope.other else objects


@dataclass(frozen=True)
class Twinned(Modifier):
    """Being one of so many identical objects."""

    bound: Bound

    def narrow(self, objects: Term, scope: Scope) -> Term:
        least, most = max(self.bound.least - 1, 0), self.bound.most - 1
        return call("to-some", objects, CONTEXT, call("matching"), least, most)


class ClosestPair(Modifier):
    order = 3

    def narrow(self, objects: Term, scope: Scope) -> Term:
        return call("best", objects, call("near", objects), max(scope.wanted, 2))


def _whole(anchor: Description) -> Description:
    """ "Not the same as everything else" is unlike the others, not merely unlike one of them."""
    return (
        replace(anchor, determiner="the", plural=True) if anchor.determiner == "every" else anchor
    )
