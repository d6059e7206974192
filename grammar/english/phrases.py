"""The meanings of the rules in phrases.lark."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english.nouns import Nouns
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


class Phrases(Nouns):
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
