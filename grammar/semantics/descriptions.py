"""What a noun phrase means. The sentence around it asks for its set, or for its one object."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple

from hps.core.errors import NotUnderstood
from hps.grammar.semantics.terms import CONTEXT, MEMORY, THEM, TOPIC, Term, call

Feature = tuple[str, str]
"""An attribute and a value."""
Determiner = Literal[
    "bare", "a", "any", "no", "several", "number", "every", "most", "half", "the", "that", "pronoun"
]
UNBOUNDED = 999


class Bound(NamedTuple):
    """How many. A plain numeral is `loose`: "is one of them red" means at least one."""

    least: int
    most: int
    loose: bool = False


class Scope(NamedTuple):
    """What a modifier needs to know of the phrase or the clause that it is in."""

    stated: bool = False
    """In a statement, an indefinite phrase claims that its object exists."""
    nearest: bool = False
    """Whether "left of X" keeps only the next one to the left."""
    wanted: int = 0
    """How many objects the phrase is meant to pick out, or 0 if it may be any number."""
    subject: Term | None = None
    """The one object of which this is asked."""
    mutual: bool = False
    """Whether "the same color" must mean as one another."""
    size: Bound | None = None
    """How many objects the phrase says there are, definite or not."""
    other: bool = False
    """Whether the phrase has "other" in it."""


class Modifier:
    """Something true of some objects."""

    order: ClassVar[int] = 0
    """Those that pick the best of a set come later, so that they pick among what fits the rest."""
    contrasts: ClassVar[bool] = False
    """Whether it gives "other" something to be other than."""

    def narrow(self, objects: Term, scope: Scope) -> Term:
        """The `objects` of which this is true."""
        raise NotImplementedError

    def anchors(self) -> Iterator[Description]:
        """The phrases that it relates its objects to."""
        return iter(())

    def features(self) -> tuple[Feature, ...]:
        """The values that it gives its objects."""
        return ()


@dataclass(frozen=True)
class Description:
    determiner: Determiner = "bare"
    features: tuple[Feature, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    plural: bool = False
    other: bool = False
    only: bool = False
    head: Literal["noun", "one", "none"] = "noun"
    """With "one" or no noun at all, the phrase picks from the group under discussion."""
    number: int = 0
    """As in "the two cubes"."""
    bound: Bound | None = None
    """As in "at least two cubes"."""
    among: Term = CONTEXT
    """The set that the description picks from."""
    parts: tuple[Description, ...] = ()
    """The phrases that "and" or "or" joined into this one."""

    def modified(self, modifier: Modifier) -> Description:
        return replace(self, modifiers=(*self.modifiers, modifier))

    @property
    def definite(self) -> bool:
        ranks = self.determiner == "bare" and any(m.order > 2 for m in self.modifiers)
        return self.determiner in ("the", "that", "pronoun") or ranks

    @property
    def single(self) -> bool:
        """Whether it names one particular object."""
        return self.definite and not self.plural

    @property
    def anaphoric(self) -> bool:
        return self.head != "noun" and self.among == CONTEXT

    @property
    def given(self) -> dict[str, str]:
        """The values that the phrase itself gives."""
        return dict(self.features + tuple(f for m in self.modifiers for f in m.features()))

    def objects(self, stated: bool = False, nearest: bool = False) -> Term:
        """All that fit. `stated` and `nearest` are as in `Scope`."""
        return self.within(Scope(stated, nearest))

    def within(self, scope: Scope) -> Term:
        wanted = scope.wanted or self.number or int(self.single)
        mutual = self.among != CONTEXT or self.definite or bool(self.bound)
        size = Bound(wanted, wanted) if wanted > 1 else self.bound
        scope = scope._replace(wanted=wanted, mutual=mutual, size=size, other=self.other)
        plain = not (self.plural or self.modifiers)
        term = having(self._domain(), self.features)
        if self.determiner == "that" and plain and self.features and not self.other:
            said = self.among
            for feature in self.features:
                said = call("said-to-be", said, MEMORY, *feature)
            return call("recall", said, term, MEMORY)
        ordered = sorted(self.modifiers, key=lambda modifier: modifier.order)
        last_relation = next((m for m in reversed(ordered) if m.order == 1), None)
        for modifier in (m for m in ordered if m.order < 2):
            nearest = scope.nearest and modifier is last_relation
            term = modifier.narrow(term, scope._replace(nearest=nearest, subject=None))
        term = self._recalled(term, scope)
        for modifier in (m for m in ordered if m.order >= 2):
            term = modifier.narrow(term, scope._replace(subject=None))
        if self.determiner in ("the", "that") and plain and not self.only:
            return call("prefer-known", term, MEMORY)
        return term

    def _domain(self) -> Term:
        if not self.anaphoric or self.definite or self.other:
            return self.among
        return call("get-focus", CONTEXT, MEMORY, next(iter(self.given), ""))

    def _recalled(self, term: Term, scope: Scope) -> Term:
        """Those that fit, narrowed by what has been said before."""
        # "Other things of its size" are other than it. Only a lone "other" looks back.
        if self.other and not any(m.contrasts for m in self.modifiers):
            if scope.subject:
                rest = call("prefer-group", term, MEMORY) if self.anaphoric else term
                return call("exclude", rest, call("alone", scope.subject))
            if self.definite:
                return call("get-others", term, MEMORY, self.number or int(not self.plural))
            return call("exclude-known", term, MEMORY)
        pointed = self.determiner == "that" and self.plural
        if (pointed or (self.anaphoric and self.definite)) and not (
            self.number and term == CONTEXT
        ):
            return call("prefer-group", term, MEMORY)
        return term

    def one(self, stated: bool = False, nearest: bool = False) -> Term:
        """The one object meant. In a question, "a thing left of X" is always the nearest."""
        if self.plural or self.determiner in ("no", "several", "every", "most", "half"):
            raise NotUnderstood('I can take only one object there, such as "it" or "the cube".')
        if self.bound:
            return call("unique", call("exactly", self.objects(stated), self.bound.least))
        if self.determiner == "a":
            return call("some" if stated else "unique", self.objects(stated, nearest or not stated))
        return call("unique", self.within(Scope(stated, wanted=1)))

    def members(self, scope: Scope = Scope()) -> Term:  # noqa: B008
        """The objects meant, as a set. A definite phrase presupposes them, and their number."""
        if self.parts and not self.modifiers:
            return self.among
        if self.single:
            own = self.within(scope)
            return call("alone", call("unique", own))
        term = self.within(scope)
        if self.number and (self.definite or self.determiner == "every"):
            return call("pick-group", term, MEMORY, self.number)
        presupposes = self.definite or self.determiner in ("every", "most", "half")
        certain = term in (CONTEXT, THEM) or term.primitive in ("presuppose", "pick-group")
        return call("presuppose", term) if presupposes and not certain else term

    @property
    def anchored(self) -> bool:
        """Whether every object that it relates to is definite, at any depth."""
        anchors = (anchor for m in self.modifiers for anchor in m.anchors())
        return all(anchor.determiner != "a" and anchor.anchored for anchor in anchors)

    def introduced(self) -> list[Term]:
        """The objects that indefinite phrases in its modifiers bring into a statement."""
        anchors = [anchor for m in self.modifiers if m.order == 1 for anchor in m.anchors()]
        own = [a.one(stated=True) for a in anchors if a.determiner == "a" and not a.other]
        return own + [term for anchor in anchors for term in anchor.introduced()]


PRONOUN = Description("pronoun", among=TOPIC)
GROUP = Description("pronoun", plural=True, among=THEM)
THE_ONE = Description("the", head="one")
EVERYTHING = Description("every", plural=True)


def settled(feature: Feature) -> Feature:
    """The feature, unless nothing has said which attribute its value is of."""
    if not feature[0]:
        raise NotUnderstood(f'"{feature[1]}" is a value of several attributes. Please name one.')
    return feature


def having(objects: Term, features: tuple[Feature, ...]) -> Term:
    for feature in features:
        objects = call("filter", objects, *settled(feature))
    return objects
