"""The meanings of the rules in comparisons.lark."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english.nouns import Attributive
from hps.grammar.english.places import Meaning, Places, relating
from hps.grammar.semantics.descriptions import GROUP, PRONOUN, Bound, Description, Modifier
from hps.grammar.semantics.modifiers import (
    Among,
    Both,
    ClosestPair,
    Either,
    Mutual,
    Not,
    Odd,
    Ranked,
    Related,
    ThatValue,
    Twinned,
)
from hps.grammar.semantics.terms import Term, call, joined

Degree = tuple[str, ...]
"""An attribute, one of its values and, for a comparative, the word itself."""
ONE_ANOTHER = Description("pronoun", plural=True, other=True)


IDENTICAL = call("matching")


class Attributes(tuple[str, ...]):
    """The attributes that a phrase names, and whether it names them in the plural."""

    plural: bool

    def __new__(cls, attributes: Iterable[str], plural: bool = False) -> Attributes:
        made = super().__new__(cls, dict.fromkeys(attributes))
        made.plural = plural
        return made

    @staticmethod
    def of(named: Attributes | str) -> Attributes:
        return Attributes([named]) if isinstance(named, str) else named


class Comparisons(Places):
    # Degrees

    def by_degree(self, degree: Degree) -> Ranked:
        return Ranked(call("by-degree", *degree[:2]))

    def ranked_by_degree(self, degree: Degree) -> Meaning:
        return replace(self.by_degree(degree), comparative=True)

    def among_ranked(self, ranking: Modifier, group: Description | None) -> Meaning:
        if group is None:
            return Unlikely(ranking, 0.02)
        best = Description("the", modifiers=(ranking,), among=group.members())
        return Unlikely(Among(best), 0.02) if group.plural else None

    def exceeding(self, degree: Degree, anchor: Description) -> Meaning:
        relation = call("surpassing", self.by_degree(degree).measure)
        return relating(Related(relation, anchor, label=degree[2]))

    def exceeding_either(self, first: Degree, second: Degree, anchor: Description) -> Meaning:
        options = (unwrapped(self.exceeding(degree, anchor)) for degree in (first, second))
        return Unlikely(Either(tuple(options)), -0.1)

    def like_in_degree(self, attribute: str, anchor: Description) -> Meaning:
        return self.like((attribute,), anchor)

    # Likeness

    def attributes(self, *parts: Attributes) -> Attributes:
        return Attributes((name for part in parts for name in part), any(p.plural for p in parts))

    def singular_attribute(self, attribute: str) -> Attributes:
        return Attributes([attribute])

    def plural_attribute(self, attribute: str) -> Attributes:
        return Attributes([attribute], plural=True)

    def attribute_owner(self, attribute: str, owner: Description) -> Description:
        return owner

    def one_another(self) -> Description:
        return ONE_ANOTHER

    def like(self, attributes: tuple[str, ...], anchor: Description | None = None) -> Meaning:
        relation = joined("jointly", (call("sharing", attribute) for attribute in attributes))
        return _likened(relation, anchor, None if attributes[1:] else ("same", attributes[0]))

    def like_either(
        self, first: Attributes, second: Attributes, anchor: Description | None
    ) -> Meaning:
        if anchor is None or anchor == ONE_ANOTHER:
            return None
        return Either(
            tuple(unwrapped(self.like(each, anchor)) for each in (first, second)), offered=False
        )

    def like_in(self, anchor: Description, attributes: Attributes) -> Meaning:
        return self.like(attributes, anchor)

    def like_it(self, attributes: Attributes) -> Meaning:
        return self.like(attributes, PRONOUN)

    def like_that(self, attributes: Attributes) -> Meaning:
        return ThatValue(attributes)

    def twinned_so(self, bound: Bound) -> Meaning:
        return Twinned(bound)

    def closest_pair(self) -> Meaning:
        return ClosestPair()

    def like_them(self, attributes: Attributes) -> Meaning:
        return self.like(attributes, GROUP)

    def unlike(self, attributes: tuple[str, ...], anchor: Description | None = None) -> Meaning:
        """Different in each of the attributes."""
        each = [unwrapped(self.like((attribute,), anchor)) for attribute in attributes]
        unlike = [replace(m, differs=True) if isinstance(m, Mutual) else Not(m) for m in each]
        return unlike[0] if len(unlike) == 1 else Both(tuple(unlike))

    def otherwise(self, attribute: str) -> Meaning:
        return self.unlike((attribute,))

    def unlike_in(self, anchor: Description, attributes: Attributes) -> Meaning:
        return self.unlike(attributes, anchor)

    def matching_another(self) -> Meaning:
        return Unlikely(self.identical_to(ONE_ANOTHER), 0.5)

    def unique_in(self, attributes: Attributes | str) -> Meaning:
        return self.unlike(
            (attributes,) if isinstance(attributes, str) else attributes, ONE_ANOTHER
        )

    def alone_in(self, *parts: Any) -> Meaning:
        return None if any(parts[:-1]) else Unlikely(self.unique_in(parts[-1]), -0.5)

    def only_of_its(self, attribute: str) -> Meaning:
        return Unlikely(self.unique_in(attribute), -2)

    def identical_to(self, anchor: Description | None = None) -> Meaning:
        return (
            _likened(IDENTICAL, anchor, None)
            if anchor
            else Unlikely(_likened(IDENTICAL, None, None), 0.7)
        )

    def different_from(self, anchor: Description | None = None) -> Meaning:
        if anchor is None or are_peers(anchor) or anchor.determiner == "most":
            return self.odd()
        return Not(unwrapped(self.identical_to(anchor)))

    def wholly_unlike(self, anchor: Description | None) -> Meaning:
        return self.unlike(tuple(self.world.schema), anchor or ONE_ANOTHER)

    def twinned(self) -> Attributive:
        return lambda kind: kind.modified(unwrapped(self.identical_to(ONE_ANOTHER)))

    def likened(self, attribute: str) -> Attributive:
        alike = unwrapped(self.like((attribute,)))
        return lambda kind: None if kind.head == "none" else kind.modified(alike)

    def uniquely(self, attribute: str) -> Attributive:
        unique = unwrapped(self.unique_in(attribute))
        return lambda kind: None if kind.head == "none" else kind.modified(unique)

    def odd(self) -> Modifier:
        return Odd("odd-one")

    def oddest(self) -> Attributive:
        return lambda kind: kind.modified(self.odd())


def are_peers(anchor: Description) -> bool:
    """Whether a phrase is just "the others", or "the other cubes"."""
    return anchor.other and not (anchor.modifiers or anchor.single)


def _likened(relation: Term, anchor: Description | None, direct: tuple[str, str] | None) -> Meaning:
    if anchor is None or anchor == ONE_ANOTHER:
        return Mutual(Related(relation, PRONOUN, direct, likens=True), closed=anchor is not None)
    return relating(Related(relation, anchor, direct, likens=True))
