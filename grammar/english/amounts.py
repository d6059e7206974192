"""The meanings of the rules in amounts.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from hps.core.errors import NotUnderstood
from hps.grammar.engine.chart import unwrapped
from hps.grammar.english import phrases
from hps.grammar.english.phrases import inheriting
from hps.grammar.semantics.claims import Claim, bounded, chosen_by, labels, tally
from hps.grammar.semantics.descriptions import Bound, Description, Modifier
from hps.grammar.semantics.modifiers import Either, Has, Mutual
from hps.grammar.semantics.terms import CONTEXT, Term, call
from hps.scene.world import World

OPERATORS = {"plus": "add", "minus": "subtract", "times": "multiply"}
COMPARISONS = {"more": "greater-than", "fewer": "less-than"}
CHOOSERS = {"more": "most-numerous", "fewer": "least-numerous"}


class Amount(NamedTuple):
    number: Term | int
    of: Description | None = None


Magnitude = Callable[[Amount], Term | None]
"""What is said of an amount."""


# Comparing


def multiple(number: int) -> int:
    return number


def more_of(world: World, more: str, first: Description, second: Description) -> Claim | None:
    numbers = counts_of(world, first, second)
    return numbers and Claim(call(COMPARISONS[more], *numbers), first.objects())


def outnumbering(world: World, first: Description, second: Description) -> Claim | None:
    return more_of(world, "more", first, second)


def more_than_those(
    world: World, first: Description, more: str, second: Description
) -> Claim | None:
    return more_of(world, more, first, second) if first.plural and second.plural else None


def evenly(attribute: str, nominal: Description | None = None) -> Claim:
    """Every value that occurs is the commonest."""
    objects = domain_of(nominal)
    return Claim(call("all-of", objects, call("commonest", objects, attribute)), objects)


def more_of_which(world: World, more: str, options: Description) -> Claim | None:
    kinds = _alternatives(world, options)
    if not kinds or not (
        options.determiner == "any"
        or any(isinstance(m, Either) and m.offered for m in options.modifiers)
    ):
        return None
    names = labels([Has(tuple(kind.given.items())) for kind in kinds]) or labels(
        [m for kind in kinds for m in kind.modifiers[-1:]]
    )
    if not names or len(names) < len(kinds):
        raise NotUnderstood('I cannot name those options in one word each. Ask with "than".')
    choice = call(
        CHOOSERS[more], options.objects(), tally([kind.objects() for kind in kinds], names)
    )
    return Claim(call("exist", options.objects()), choice=choice)


def more_of_either(
    world: World, more: str, first: Description, again: str, second: Description
) -> Claim | None:
    options = phrases.or_series(first, second) if more == again else None
    return more_of_which(world, more, unwrapped(options)) if options else None


def preferring(
    world: World, more: str, nominal: Description, first: Modifier, second: Modifier | None
) -> Claim | None:
    """ "Are more cubes red than blue?", "Are more cubes red or blue?"."""
    if isinstance(second, Mutual):  # than any other color
        return None
    if second:
        return more_of(world, more, nominal.modified(first), nominal.modified(second))
    if not isinstance(first, Either):
        return None
    choice = chosen_by(CHOOSERS[more], nominal.objects(), first.parts)
    return Claim(call("exist", nominal.objects()), choice=choice)


def as_many(
    world: World, times: int | None, first: Description, second: Description
) -> Claim | None:
    if not (numbers := counts_of(world, first, second)):
        return None
    other = numbers[1] if times is None else call("multiply", times, numbers[1])
    return Claim(call("equal", numbers[0], other), first.objects())


def equal_to(world: World, first: Description, second: Description) -> Claim | None:
    return as_many(world, None, first, second)


def equally_many(world: World, series: Description) -> Claim | None:
    counts = [call("count", kind.objects()) for kind in _alternatives(world, series)]
    if not counts:
        return None
    truth = call("equal", *counts[:2])
    for further in counts[2:]:
        truth = call("conjoin", truth, call("equal", counts[0], further))
    return Claim(truth, series.objects())


def of_parity(parity: str, counted: Description) -> Claim | None:
    return comparing(number_of(counted), parity_of(parity))


def comparing(amount: Amount, magnitude: Magnitude) -> Claim | None:
    truth = magnitude(amount) if isinstance(amount.number, Term) else None
    return truth and Claim(truth, amount.of.objects() if amount.of else CONTEXT)


def beyond(world: World, more: str, other: Amount) -> Magnitude:
    return lambda amount: call(COMPARISONS[more], amount.number, _beside(world, other, amount))


def level(world: World, other: Amount) -> Magnitude:
    return lambda amount: call("equal", amount.number, _beside(world, other, amount))


def level_within(world: World) -> Magnitude:
    return lambda amount: (
        ((claim := amount.of and equally_many(world, amount.of)) and claim.truth) or None
    )


def parity_of(parity: str) -> Magnitude:
    def said(amount: Amount) -> Term:
        even = call("is-even", amount.number)
        return even if parity == "even" else call("negate", even)

    return said


def within_bound(bound: Bound) -> Magnitude:
    return lambda a: bounded(a.number, bound) if isinstance(a.number, Term) else None


# Arithmetic


def number_of(counted: Description) -> Amount:
    return Amount(call("count", counted.objects()), counted)


def elided_term(counted: Description) -> Amount | None:
    return None if counted.bound or counted.number else number_of(counted)


def numeral(number: int) -> Amount:
    return Amount(number)


def reckoned(
    world: World, first: Amount, operator: str, second: Amount, *rest: str | Amount
) -> Amount | None:
    if rest and (operator == "times") != (rest[0] == "times") and operator != "times":
        return None  # whether words have the precedence of symbols is unclear
    result = Amount(call(OPERATORS[operator], first.number, _beside(world, second, first)))
    return reckoned(world, result, *rest) if rest else result  # type: ignore[arg-type]


def summed(world: World, first: Amount, second: Amount) -> Amount | None:
    return reckoned(world, first, "plus", second)


def apart(world: World, first: Amount, second: Amount) -> Amount | None:
    return (
        Amount(call("difference", first.number, _beside(world, second, first)))
        if isinstance(first.number, Term) and first.of and not first.of.single
        else None
    )


def apart_within(world: World, amount: Amount) -> Amount | None:
    kinds = _alternatives(world, amount.of) if amount.of else []
    return apart(world, *map(number_of, kinds)) if len(kinds) == 2 else None


def reckoning(amount: Amount) -> Term | None:
    return amount.number if isinstance(amount.number, Term) else None


def _beside(world: World, second: Amount, first: Amount) -> Term | int:
    if not (first.of and second.of):
        return second.number
    return call("count", _counted(inheriting(second.of, first.of, world.noun)))


def counts_of(world: World, first: Description, second: Description) -> tuple[Term, Term] | None:
    if second.bound or second.number or first.number or (second.other and not second.given):
        return None
    second = inheriting(second, first, world.noun)
    return call("count", first.objects()), call("count", _counted(second))


def _alternatives(world: World, phrase: Description) -> list[Description]:
    """The phrases that a series joins, or that "red or blue cubes" stands for."""
    if phrase.parts:
        models = [part for part in phrase.parts if part.head == "noun"] or [phrase.parts[0]]
        return [inheriting(part, models[0], world.noun) for part in phrase.parts]
    for either in phrase.modifiers:
        if isinstance(either, Either):
            rest = replace(phrase, modifiers=tuple(m for m in phrase.modifiers if m is not either))
            return [rest.modified(option) for option in either.parts]
    return []


def _counted(phrase: Description) -> Term:
    return replace(phrase, plural=True).objects()


def domain_of(domain: Description | None) -> Term:
    return (
        domain.members() if domain and domain.definite else domain.objects() if domain else CONTEXT
    )
