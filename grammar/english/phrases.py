"""The meanings of the rules in phrases.lark."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import costs, nouns
from hps.grammar.semantics.descriptions import (
    GROUP,
    PRONOUN,
    UNBOUNDED,
    Bound,
    Description,
    Determiner,
    Modifier,
)
from hps.grammar.semantics.terms import CONTEXT, IT, MEMORY, call, joined

QUANTIFIERS = {"all": "every", "either": "any", "neither": "no", "none": "no"}


# Series


def and_series(first: Description, second: Description) -> Description | Unlikely | None:
    definite = first.definite or first.determiner == "every"
    return _series("the" if definite else "bare", first, second)


def or_series(first: Description, second: Description) -> Description | Unlikely | None:
    alike = replace(second, determiner=first.determiner, modifiers=()) == first
    if alike and not first.plural:  # a sphere or ball on the left
        return replace(second, determiner=first.determiner)
    return _series("any", first, second)


def longer_series(first: Description, rest: Description) -> Description | Unlikely | None:
    if first.head == "noun" and all(p.head == "none" and not p.definite for p in rest.parts):
        return None  # cubes, red or blue
    return _series(rest.determiner, first, *rest.parts)


# Determiners


def bare(nominal: Description) -> Description | None:
    if nominal.number and nominal.other:  # other two cubes
        return the(nominal)
    return None if nominal.number or nominal.only else nominal


def the(nominal: Description) -> Description:
    return replace(nominal, determiner="the")


def the_one(kind: Description, *modifiers: Modifier) -> Unlikely | None:
    sole = (
        kind.head == "noun"
        and not kind.plural
        and nouns.modified(replace(kind, only=True), *modifiers)
    )
    return Unlikely(the(unwrapped(sole)), costs.THE_ONE_KIND) if sole else None


def whichever(kind: Description | None, predicate: Modifier) -> Description:
    return the((kind or Description(head="one")).modified(predicate))


def whichever_of(group: Description, predicate: Modifier) -> Description | None:
    return whichever(Description(among=group.members()), predicate) if group.plural else None


def that(nominal: Description) -> Description | Unlikely:
    """In "is that rubber", it is a pronoun."""
    if nominal == nouns.one():
        return PRONOUN
    return Unlikely(
        replace(nominal, determiner="that"), costs.THAT_WITHOUT_NOUN * (nominal.head == "none")
    )


def those(nominal: Description) -> Description:
    return replace(nominal, determiner="that", plural=True)


def a(nominal: Description) -> Description | None:
    return None if nominal.number else replace(nominal, determiner="a", plural=False)


def no(nominal: Description) -> Description | None:
    return quantified("no", nominal)


def several(nominal: Description) -> Description | None:
    return quantified("several", nominal)


def numbered(bound: Bound, nominal: Description) -> Description | None:
    if nominal.number:
        return None
    return replace(nominal, determiner="number", bound=bound, plural=bound.most != 1)


def so_many_more(number: int, kind: Description) -> Description | None:
    return numbered(about(number), replace(kind, other=True))


def quantified(word: str, nominal: Description) -> Description | None:
    if nominal.number and word == "any":  # any two cubes
        return numbered(about(nominal.number), replace(nominal, number=0))
    if (nominal.number and word != "all") or (nominal.plural and word == "either"):
        return None
    if nominal.number:
        return the(nominal)
    determiner = cast(Determiner, QUANTIFIERS.get(word, word))
    if word in ("either", "neither") and nominal == Description(head="one"):
        return unwrapped(partitive(word, both_of_them()))
    return replace(nominal, determiner=determiner, plural=nominal.plural or word == "all")


def lone_quantifier(word: str) -> Description | Unlikely | None:
    if word in ("any", "none"):
        return quantified(word, Description(plural=True, head="none"))
    return partitive(word, GROUP)


def partitive(word: str, whole: Description) -> Description | Unlikely | None:
    if word == "all" and whole.determiner == "the" and whole.head == "noun" and not whole.plural:
        return Unlikely(partitive(word, replace(whole, plural=True)), costs.SINGULAR_FOR_PLURAL)
    if not whole.plural:
        return None
    if whole == GROUP and word in ("either", "neither"):
        whole = both_of_them()
    determiner = cast(Determiner, QUANTIFIERS.get(word, word))
    if whole.other and not whole.number:
        return replace(whole, determiner="the" if determiner == "every" else determiner)
    return Description(determiner, plural=True, among=whole.members())


def some_of(bound: Bound, whole: Description) -> Description | None:
    if not whole.plural:
        return None
    if bound == Bound(1, 1, loose=True):
        return Description("any", among=whole.members())
    return Description("number", plural=True, bound=bound, among=whole.members())


def both_of(whole: Description) -> Description | None:
    if whole.determiner == "pronoun":
        return both_of_them() if whole == GROUP else None
    adjective = whole.head == "none" and not whole.definite  # "both big" is a clause
    if adjective or whole.number not in (0, 2) or (whole.definite and not whole.plural):
        return None
    return replace(whole, determiner="the", plural=True, number=2)


def all_of_them(number: int, whole: Description) -> Unlikely | None:
    group = Description("the", plural=True, head="none", number=number)
    return Unlikely(group, costs.ALL_OF_THEM) if whole == GROUP and number > 1 else None


# Pronouns


def it() -> Description:
    return PRONOUN


def them() -> Description:
    return GROUP


def both_of_them() -> Description:
    return Description("pronoun", plural=True, head="none", number=2)


def in_turn(place: int) -> Unlikely | None:
    offered = Description("pronoun", among=call("get-offered", MEMORY, place))
    return Unlikely(offered, costs.OFFERED_BY_PLACE) if place != 1 else None


def first_topic() -> Description:
    topic = call("find-in-context", call("get-first-topic", MEMORY), CONTEXT)
    return Description("pronoun", among=topic)


# Numbers


def cardinal(number: int = 1) -> int:
    return number


def about(number: int) -> Bound:
    return Bound(number, number, loose=True)


def exactly(number: int) -> Bound:
    return Bound(number, number)


def at_least(number: int) -> Bound:
    return Bound(number, UNBOUNDED)


def at_most(number: int) -> Bound:
    return Bound(0, number)


def more_than(number: int) -> Bound:
    return Bound(number + 1, UNBOUNDED)


def fewer_than(number: int) -> Bound:
    return Bound(0, number - 1)


def one_or_other(first: int, second: int) -> Bound | None:
    return Bound(first, second, loose=True) if first < second else None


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
    return Unlikely(Description(determiner, plural=True, among=among, parts=parts), costs.SERIES)
