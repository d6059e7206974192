"""The meanings of the rules in nouns.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import costs
from hps.grammar.semantics.descriptions import (
    Description,
    Feature,
    Modifier,
)
from hps.grammar.semantics.modifiers import (
    Among,
    Applied,
    Both,
    Either,
    Has,
    Linked,
    Middle,
    Not,
    Ranked,
)
from hps.grammar.semantics.terms import call, spelt_out
from hps.scene.world import World

Attributive = Callable[[Description], Description | None]


def noun(feature: Feature | None) -> Description:
    return Description(features=(feature,) if feature else ())


def nouns(feature: Feature | None) -> Description:
    return Description(features=(feature,) if feature else (), plural=True)


def non_noun(feature: Feature | None) -> Modifier | None:
    return Not(Has((feature,))) if feature else None


def non_nouns(feature: Feature | None) -> Unlikely | None:
    denied = non_noun(feature)
    return (
        Unlikely(Description(modifiers=(denied,), plural=True), costs.NON_NOUNS) if denied else None
    )


def one_non_noun(feature: Feature | None) -> Unlikely | None:
    several = unwrapped(non_nouns(feature))
    return Unlikely(replace(several, plural=False), costs.NON_NOUN) if several else None


def strange_noun(word: str) -> Description:
    return Description(modifiers=(Applied("unheard-of", (word,)),))


def strange_nouns(word: str) -> Description:
    return replace(strange_noun(word), plural=True)


def one() -> Description:
    return Description(head="one")


def ones() -> Description:
    return Description(head="one", plural=True)


def headless(attributive: Attributive) -> Description | None:
    return attributive(Description(head="none"))


def qualified(world: World, attributive: Attributive, kind: Description) -> Unlikely | None:
    if not (described := attributive(kind)):
        return None
    added = [value for _, value in described.features[: -len(kind.features) or None]]
    verbal = world.open and any(map(world.relation, added))
    return Unlikely(described, costs.PARTICIPLE_AS_ADJECTIVE * verbal)


def admired(kind: Description) -> Description | None:
    """Praise is no test of an object that other words describe."""
    return kind if kind.features and kind.head != "none" else None


def modified(kind: Description, *modifiers: Modifier) -> Description | Unlikely | None:
    cost = 0.0
    for modifier in modifiers:
        if isinstance(modifier, Plural):
            if not kind.plural:
                return None
            modifier = modifier.modifier
        if isinstance(modifier, Linked) and modifier.owns and not kind.features:
            return None
        if isinstance(modifier, Partitive):
            # "The shape of the cubes" is hardly one of them.
            cost += costs.PART_OF_A_BARE_NOUN * (
                kind.head == "noun" and not (kind.modifiers or kind.features)
            )
            members = modifier.group.members()
            amid = (
                Ranked(call("amid", members)) if type(m) is Middle else m for m in kind.modifiers
            )
            kind = replace(kind, among=members, modifiers=tuple(amid))
            continue
        cost += costs.JOINED_MODIFIER * isinstance(modifier, Both | Either)
        cost += costs.EXCEPTION_TO_ONE * (
            isinstance(modifier, Except) and not kind.plural and bool(kind.features)
        )
        told = modifier.denied if isinstance(modifier, Not) else modifier
        cost += costs.REPEATED_ATTRIBUTE * any(
            attribute in dict(kind.features) for attribute, _ in told.features()
        )
        kind = kind.modified(modifier)
    return Unlikely(kind, cost)


def adjective(world: World, modifier: Modifier) -> Attributive:
    def qualify(kind: Description) -> Description | None:
        if not isinstance(modifier, Has):
            return replace(kind, modifiers=(modifier, *kind.modifiers))
        if clash(world, modifier.values, kind.features):
            return None
        return replace(kind, features=tuple(dict.fromkeys(modifier.values + kind.features)))

    return qualify


def noun_as_adjective(world: World, feature: Feature | None) -> Unlikely | None:
    if feature is None or feature[1].isdecimal():  # "3 red digits" are not threes
        return None
    qualify = adjective(world, Has((feature,)))
    return Unlikely(
        lambda kind: None if kind.features or kind.head == "none" else qualify(kind),
        costs.NOUN_AS_ADJECTIVE,
    )


def other() -> Attributive:
    return lambda kind: None if kind.other else replace(kind, other=True)


def next_one(place: int) -> Unlikely | None:
    """With no order named, "the third ball" is the one that has not had its turn."""
    unmentioned = other()
    counted = Unlikely(
        lambda kind: unmentioned(kind) if kind.head == "noun" else None, costs.NEXT_IN_TURN
    )
    return counted if place > 1 else None


def only() -> Attributive:
    return lambda kind: (
        None if kind.head == "none" and not kind.features else replace(kind, only=True)
    )


def counted(number: int) -> Attributive | None:
    if number < 2:
        return None
    return lambda kind: None if kind.number else replace(kind, number=number, plural=True)


def ranked_first(ranking: Modifier) -> Attributive:
    if isinstance(ranking, Ranked):
        ranking = replace(ranking, comparative=False)
    return lambda kind: kind.modified(ranking)


def valued(world: World, feature: Feature | None, attribute: str | None = None) -> Has | None:
    """ "Cube shaped" names its attribute. So does "metal colored", loosely."""
    if feature and attribute not in (None, feature[0]):
        feature = rekeyed(world, feature, spelt_out(str(attribute)))
        if attribute not in (feature[0], world.salient):
            return None
    return Has((feature,)) if feature else None


def rekeyed(world: World, feature: Feature, attribute: str) -> Feature:
    """The feature as one of `attribute`, if that shares its word."""
    return (attribute, feature[1]) if feature[1] in world.schema.get(attribute, ()) else feature


def values(*features: Feature) -> list[Feature]:
    return list(features)


def either_value(first: Has, second: Has) -> Either:
    return Either((first, second))


def and_value(world: World, first: Has, second: Has) -> Modifier:
    """Nothing is "red and blue", so "red and blue things" are of either color."""
    clashing = clash(world, first.values, second.values)
    return Either((first, second), offered=False) if clashing else Has(first.values + second.values)


def more_values(world: World, first: Has, rest: Modifier) -> Unlikely | None:
    if not isinstance(rest, Either) or not clash(world, first.values, rest.parts[0].features()):
        return None
    return Unlikely(replace(rest, parts=(first, *rest.parts)), costs.LIST_OF_VALUES)


class Partitive(Among):
    """ "Of the cubes", after a phrase that picks some of them."""


class Except(Not):
    """ "Other than the cube"."""

    contrasts = True


class Plural(Modifier):
    """A relative clause whose verb is plural, and which so belongs to a plural noun."""

    def __init__(self, modifier: Modifier) -> None:
        self.modifier = modifier


def clash(world: World, first: tuple[Feature, ...], second: tuple[Feature, ...]) -> bool:
    """Whether they give two values to an attribute that can have only one."""
    return any(a == b and v != w and a not in world.multiple for a, v in first for b, w in second)
