"""The meanings of the rules in comparisons.lark."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import costs
from hps.grammar.english.nouns import Attributive
from hps.grammar.english.places import Meaning, relating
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
from hps.scene.world import World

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


# Degrees


def by_degree(degree: Degree) -> Ranked:
    return Ranked(call("by-degree", *degree[:2]))


def ranked_by_degree(degree: Degree) -> Meaning:
    return replace(by_degree(degree), comparative=True)


def among_ranked(ranking: Modifier, group: Description | None) -> Meaning:
    if group is None:
        return Unlikely(ranking, costs.RANKING_AS_PREDICATE)
    best = Description("the", modifiers=(ranking,), among=group.members())
    return Unlikely(Among(best), costs.RANKING_AS_PREDICATE) if group.plural else None


def exceeding(degree: Degree, anchor: Description) -> Meaning:
    relation = call("surpassing", by_degree(degree).measure)
    return relating(Related(relation, anchor, label=degree[2]))


def exceeding_either(first: Degree, second: Degree, anchor: Description) -> Meaning:
    options = (unwrapped(exceeding(degree, anchor)) for degree in (first, second))
    return Unlikely(Either(tuple(options)), costs.EITHER_DEGREE)


def like_in_degree(attribute: str, anchor: Description) -> Meaning:
    return like((attribute,), anchor)


# Likeness


def attributes(*parts: Attributes) -> Attributes:
    return Attributes((name for part in parts for name in part), any(p.plural for p in parts))


def singular_attribute(attribute: str) -> Attributes:
    return Attributes([attribute])


def plural_attribute(attribute: str) -> Attributes:
    return Attributes([attribute], plural=True)


def attribute_owner(attribute: str, owner: Description) -> Description:
    return owner


def one_another() -> Description:
    return ONE_ANOTHER


def like(attributes: tuple[str, ...], anchor: Description | None = None) -> Meaning:
    relation = joined("jointly", (call("sharing", attribute) for attribute in attributes))
    return _likened(relation, anchor, None if attributes[1:] else ("same", attributes[0]))


def like_either(first: Attributes, second: Attributes, anchor: Description | None) -> Meaning:
    if anchor is None or anchor == ONE_ANOTHER:
        return None
    return Either(tuple(unwrapped(like(each, anchor)) for each in (first, second)), offered=False)


def like_in(anchor: Description, attributes: Attributes) -> Meaning:
    return like(attributes, anchor)


def like_it(attributes: Attributes) -> Meaning:
    return like(attributes, PRONOUN)


def like_that(attributes: Attributes) -> Meaning:
    return ThatValue(attributes)


def twinned_so(bound: Bound) -> Meaning:
    return Twinned(bound)


def closest_pair() -> Meaning:
    return ClosestPair()


def like_them(attributes: Attributes) -> Meaning:
    return like(attributes, GROUP)


def unlike(attributes: tuple[str, ...], anchor: Description | None = None) -> Meaning:
    """Different in each of the attributes."""
    each = [unwrapped(like((attribute,), anchor)) for attribute in attributes]
    unlike = [replace(m, differs=True) if isinstance(m, Mutual) else Not(m) for m in each]
    return unlike[0] if len(unlike) == 1 else Both(tuple(unlike))


def otherwise(attribute: str) -> Meaning:
    return unlike((attribute,))


def unlike_in(anchor: Description, attributes: Attributes) -> Meaning:
    return unlike(attributes, anchor)


def matching_another() -> Meaning:
    return Unlikely(identical_to(ONE_ANOTHER), costs.UNSPOKEN_MATCH)


def unique_in(attributes: Attributes | str) -> Meaning:
    return unlike((attributes,) if isinstance(attributes, str) else attributes, ONE_ANOTHER)


def alone_in(*parts: Any) -> Meaning:
    return None if any(parts[:-1]) else Unlikely(unique_in(parts[-1]), costs.NO_OTHER_OF_ITS_KIND)


def only_of_its(attribute: str) -> Meaning:
    return Unlikely(unique_in(attribute), costs.ONLY_ONE_OF_ITS_KIND)


def identical_to(anchor: Description | None = None) -> Meaning:
    return (
        _likened(IDENTICAL, anchor, None)
        if anchor
        else Unlikely(_likened(IDENTICAL, None, None), costs.UNSPOKEN_TWIN)
    )


def different_from(anchor: Description | None = None) -> Meaning:
    if anchor is None or are_peers(anchor) or anchor.determiner == "most":
        return odd()
    return Not(unwrapped(identical_to(anchor)))


def wholly_unlike(world: World, anchor: Description | None) -> Meaning:
    return unlike(tuple(world.schema), anchor or ONE_ANOTHER)


def twinned() -> Attributive:
    return lambda kind: kind.modified(unwrapped(identical_to(ONE_ANOTHER)))


def likened(attribute: str) -> Attributive:
    alike = unwrapped(like((attribute,)))
    return lambda kind: None if kind.head == "none" else kind.modified(alike)


def uniquely(attribute: str) -> Attributive:
    unique = unwrapped(unique_in(attribute))
    return lambda kind: None if kind.head == "none" else kind.modified(unique)


def odd() -> Modifier:
    return Odd("odd-one")


def oddest() -> Attributive:
    return lambda kind: kind.modified(odd())


def are_peers(anchor: Description) -> bool:
    """Whether a phrase is just "the others", or "the other cubes"."""
    return anchor.other and not (anchor.modifiers or anchor.single)


def _likened(relation: Term, anchor: Description | None, direct: tuple[str, str] | None) -> Meaning:
    if anchor is None or anchor == ONE_ANOTHER:
        return Mutual(Related(relation, PRONOUN, direct, likens=True), closed=anchor is not None)
    return relating(Related(relation, anchor, direct, likens=True))
