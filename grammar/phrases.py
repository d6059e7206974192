"""The meanings of the rules in phrases.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from hps.core.world import World
from hps.grammar.chart import Unlikely, unwrapped
from hps.grammar.descriptions import (
    GROUP,
    PRONOUN,
    UNBOUNDED,
    Bound,
    Description,
    Determiner,
    Feature,
    Modifier,
)
from hps.grammar.modifiers import Among, Applied, Both, Either, Has, Middle, Not, Ranked
from hps.grammar.terms import CONTEXT, IT, MEMORY, call, joined, spelt_out

Attributive = Callable[[Description], Description | None]
QUANTIFIERS = {"all": "every", "either": "any", "neither": "no", "none": "no"}


class Phrases:
    def __init__(self, world: World) -> None:
        self.world = world

    # Series

    def and_series(self, first: Description, second: Description) -> Description | Unlikely | None:
        definite = first.definite or first.determiner == "every"
        return _series("the" if definite else "bare", first, second)

    def or_series(self, first: Description, second: Description) -> Description | Unlikely | None:
        alike = replace(second, determiner=first.determiner, modifiers=()) == first
        if alike and not first.plural:  # a sphere or ball on the left
            return replace(second, determiner=first.determiner)
        return _series("any", first, second)

    def longer_series(self, first: Description, rest: Description) -> Description | Unlikely | None:
        if first.head == "noun" and all(p.head == "none" and not p.definite for p in rest.parts):
            return None  # cubes, red or blue
        return _series(rest.determiner, first, *rest.parts)

    # Determiners

    def bare(self, nominal: Description) -> Description | None:
        if nominal.number and nominal.other:  # other two cubes
            return self.the(nominal)
        return None if nominal.number or nominal.only else nominal

    def the(self, nominal: Description) -> Description:
        return replace(nominal, determiner="the")

    def the_one(self, kind: Description, *modifiers: Modifier) -> Unlikely | None:
        sole = (
            kind.head == "noun"
            and not kind.plural
            and self.modified(replace(kind, only=True), *modifiers)
        )
        return Unlikely(self.the(unwrapped(sole)), 0.5) if sole else None

    def whichever(self, kind: Description | None, predicate: Modifier) -> Description:
        return self.the((kind or Description(head="one")).modified(predicate))

    def whichever_of(self, group: Description, predicate: Modifier) -> Description | None:
        return (
            self.whichever(Description(among=group.members()), predicate) if group.plural else None
        )

    def that(self, nominal: Description) -> Description | Unlikely:
        """In "is that rubber", it is a pronoun."""
        if nominal == self.one():
            return PRONOUN
        return Unlikely(replace(nominal, determiner="that"), 2.5 * (nominal.head == "none"))

    def those(self, nominal: Description) -> Description:
        return replace(nominal, determiner="that", plural=True)

    def a(self, nominal: Description) -> Description | None:
        return None if nominal.number else replace(nominal, determiner="a", plural=False)

    def no(self, nominal: Description) -> Description | None:
        return self.quantified("no", nominal)

    def several(self, nominal: Description) -> Description | None:
        return self.quantified("several", nominal)

    def numbered(self, bound: Bound, nominal: Description) -> Description | None:
        if nominal.number:
            return None
        return replace(nominal, determiner="number", bound=bound, plural=bound.most != 1)

    def so_many_more(self, number: int, kind: Description) -> Description | None:
        return self.numbered(self.about(number), replace(kind, other=True))

    def quantifier(self, word: str) -> str:
        return word

    def quantified(self, word: str, nominal: Description) -> Description | None:
        if nominal.number and word == "any":  # any two cubes
            return self.numbered(self.about(nominal.number), replace(nominal, number=0))
        if (nominal.number and word != "all") or (nominal.plural and word == "either"):
            return None
        if nominal.number:
            return self.the(nominal)
        determiner = cast(Determiner, QUANTIFIERS.get(word, word))
        if word in ("either", "neither") and nominal == Description(head="one"):
            return unwrapped(self.partitive(word, self.both_of_them()))
        return replace(nominal, determiner=determiner, plural=nominal.plural or word == "all")

    def lone_quantifier(self, word: str) -> Description | Unlikely | None:
        if word in ("any", "none"):
            return self.quantified(word, Description(plural=True, head="none"))
        return self.partitive(word, GROUP)

    def partitive(self, word: str, whole: Description) -> Description | Unlikely | None:
        if (
            word == "all"
            and whole.determiner == "the"
            and whole.head == "noun"
            and not whole.plural
        ):
            return Unlikely(self.partitive(word, replace(whole, plural=True)))  # all the cube
        if not whole.plural:
            return None
        if whole == GROUP and word in ("either", "neither"):
            whole = self.both_of_them()
        determiner = cast(Determiner, QUANTIFIERS.get(word, word))
        if whole.other and not whole.number:
            return replace(whole, determiner="the" if determiner == "every" else determiner)
        return Description(determiner, plural=True, among=whole.members())

    def some_of(self, bound: Bound, whole: Description) -> Description | None:
        if not whole.plural:
            return None
        if bound == Bound(1, 1, loose=True):
            return Description("any", among=whole.members())
        return Description("number", plural=True, bound=bound, among=whole.members())

    def both_of(self, whole: Description) -> Description | None:
        if whole.determiner == "pronoun":
            return self.both_of_them() if whole == GROUP else None
        adjective = whole.head == "none" and not whole.definite  # "both big" is a clause
        if adjective or whole.number not in (0, 2) or (whole.definite and not whole.plural):
            return None
        return replace(whole, determiner="the", plural=True, number=2)

    def all_of_them(self, number: int, whole: Description) -> Unlikely | None:
        group = Description("the", plural=True, head="none", number=number)
        return Unlikely(group, 0.1) if whole == GROUP and number > 1 else None

    # Pronouns

    def it(self) -> Description:
        return PRONOUN

    def them(self) -> Description:
        return GROUP

    def both_of_them(self) -> Description:
        return Description("pronoun", plural=True, head="none", number=2)

    def in_turn(self, place: int) -> Unlikely | None:
        offered = Description("pronoun", among=call("get-offered", MEMORY, place))
        return Unlikely(offered, 1.5) if place != 1 else None

    def first_topic(self) -> Description:
        topic = call("find-in-context", call("get-first-topic", MEMORY), CONTEXT)
        return Description("pronoun", among=topic)

    # Numbers

    def number(self, number: int = 1) -> int:
        return number

    def about(self, number: int) -> Bound:
        return Bound(number, number, loose=True)

    def exactly(self, number: int) -> Bound:
        return Bound(number, number)

    def at_least(self, number: int) -> Bound:
        return Bound(number, UNBOUNDED)

    def at_most(self, number: int) -> Bound:
        return Bound(0, number)

    def more_than(self, number: int) -> Bound:
        return Bound(number + 1, UNBOUNDED)

    def fewer_than(self, number: int) -> Bound:
        return Bound(0, number - 1)

    def one_or_other(self, first: int, second: int) -> Bound | None:
        return Bound(first, second, loose=True) if first < second else None

    # Nouns and what goes with them

    def noun(self, feature: Feature | None) -> Description:
        return Description(features=(feature,) if feature else ())

    def nouns(self, feature: Feature | None) -> Description:
        return Description(features=(feature,) if feature else (), plural=True)

    def non_noun(self, feature: Feature | None) -> Modifier | None:
        return Not(Has((feature,))) if feature else None

    def non_nouns(self, feature: Feature | None) -> Unlikely | None:
        denied = self.non_noun(feature)
        return Unlikely(Description(modifiers=(denied,), plural=True)) if denied else None

    def one_non_noun(self, feature: Feature | None) -> Unlikely | None:
        several = unwrapped(self.non_nouns(feature))
        return Unlikely(replace(several, plural=False), 0.95) if several else None

    def strange_noun(self, word: str) -> Description:
        return Description(modifiers=(Applied("unheard-of", (word,)),))

    def strange_nouns(self, word: str) -> Description:
        return replace(self.strange_noun(word), plural=True)

    def one(self) -> Description:
        return Description(head="one")

    def ones(self) -> Description:
        return Description(head="one", plural=True)

    def headless(self, attributive: Attributive) -> Description | None:
        return attributive(Description(head="none"))

    def qualified(self, attributive: Attributive, kind: Description) -> Description | None:
        return attributive(kind)

    def admired(self, kind: Description) -> Description | None:
        """Praise is no test of an object that other words describe."""
        return kind if kind.features and kind.head != "none" else None

    def modified(self, kind: Description, *modifiers: Modifier) -> Description | Unlikely | None:
        cost = 0.0
        for modifier in modifiers:
            if isinstance(modifier, Plural):
                if not kind.plural:
                    return None
                modifier = modifier.modifier
            if isinstance(modifier, Partitive):
                # "The shape of the cubes" is hardly one of them.
                cost += 3 * (kind.head == "noun" and not (kind.modifiers or kind.features))
                members = modifier.group.members()
                amid = (
                    Ranked(call("amid", members)) if type(m) is Middle else m
                    for m in kind.modifiers
                )
                kind = replace(kind, among=members, modifiers=tuple(amid))
                continue
            cost += 0.5 * isinstance(modifier, Both | Either)
            cost += 2 * (isinstance(modifier, Except) and not kind.plural and bool(kind.features))
            told = modifier.denied if isinstance(modifier, Not) else modifier
            cost += 2 * any(attribute in dict(kind.features) for attribute, _ in told.features())
            kind = kind.modified(modifier)
        return Unlikely(kind, cost)

    def adjective(self, modifier: Modifier) -> Attributive:
        def qualify(kind: Description) -> Description | None:
            if not isinstance(modifier, Has):
                return replace(kind, modifiers=(modifier, *kind.modifiers))
            if clash(modifier.values, kind.features):
                return None
            return replace(kind, features=tuple(dict.fromkeys(modifier.values + kind.features)))

        return qualify

    def noun_as_adjective(self, feature: Feature | None) -> Unlikely | None:
        if feature is None:
            return None
        qualify = self.adjective(Has((feature,)))
        return Unlikely(
            lambda kind: None if kind.features or kind.head == "none" else qualify(kind), 0.1
        )

    def other(self) -> Attributive:
        return lambda kind: None if kind.other else replace(kind, other=True)

    def next_one(self, place: int) -> Unlikely | None:
        """With no order named, "the third ball" is the one that has not had its turn."""
        other = self.other()
        counted = Unlikely(lambda kind: other(kind) if kind.head == "noun" else None, 2)
        return counted if place > 1 else None

    def only(self) -> Attributive:
        return lambda kind: (
            None if kind.head == "none" and not kind.features else replace(kind, only=True)
        )

    def counted(self, number: int) -> Attributive | None:
        if number < 2:
            return None
        return lambda kind: None if kind.number else replace(kind, number=number, plural=True)

    def ranked_first(self, ranking: Modifier) -> Attributive:
        if isinstance(ranking, Ranked):
            ranking = replace(ranking, comparative=False)
        return lambda kind: kind.modified(ranking)

    def valued(self, feature: Feature | None, attribute: str | None = None) -> Has | None:
        fits = feature and (attribute in (None, feature[0]) or spelt_out(str(attribute)) == "color")
        return Has((feature,)) if feature and fits else None

    def values(self, *features: Feature) -> list[Feature]:
        return list(features)

    def either_value(self, first: Has, second: Has) -> Either:
        return Either((first, second))

    def and_value(self, first: Has, second: Has) -> Modifier:
        """Nothing is "red and blue", so "red and blue things" are of either color."""
        clashing = clash(first.values, second.values)
        return (
            Either((first, second), offered=False)
            if clashing
            else Has(first.values + second.values)
        )

    def more_values(self, first: Has, rest: Modifier) -> Either | None:
        if not isinstance(rest, Either) or not clash(first.values, rest.parts[0].features()):
            return None
        return replace(rest, parts=(first, *rest.parts))


class Partitive(Among):
    """ "Of the cubes", after a phrase that picks some of them."""


class Except(Not):
    """ "Other than the cube"."""

    contrasts = True


class Plural(Modifier):
    """A relative clause whose verb is plural, and which so belongs to a plural noun."""

    def __init__(self, modifier: Modifier) -> None:
        self.modifier = modifier


def clash(first: tuple[Feature, ...], second: tuple[Feature, ...]) -> bool:
    """Whether they give one attribute two values."""
    return any(a == b and v != w for a, v in first for b, w in second)


def inheriting(part: Description, model: Description, noun: str) -> Description:
    """ "More red cubes than blue": a phrase with no noun of its own takes the other's."""
    if part.head == "noun" or part.among != CONTEXT or (part.other and not part.features):
        return part
    features = part.features + tuple(f for f in model.features if f[0] == noun not in part.given)
    return replace(part, head=model.head, plural=model.plural, features=features)


def _series(determiner: Determiner, *parts: Description) -> Description | Unlikely | None:
    if any(part.determiner in ("no", "most", "half") for part in parts):
        return None
    first = parts[0]
    if first.definite:  # "the red cube and blue ball"
        parts = tuple(replace(p, determiner="the") if p.determiner == "bare" else p for p in parts)
    members = [part.members() for part in parts]
    if first.single and IT not in members[0].parts():  # "the cube and the ball behind it"
        members[1:] = (
            m if p == PRONOUN else m.replacing(IT, first.one())
            for p, m in zip(parts[1:], members[1:], strict=True)
        )
    among = joined("union", members)
    return Unlikely(Description(determiner, plural=True, among=among, parts=parts), 0.1)
