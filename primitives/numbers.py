"""Comparing and reckoning with numbers, and choosing among options by them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hps.core.primitive import Failure, primitive
from hps.primitives.wording import (
    findings_of_inputs,
    listing,
    there_are,
)
from hps.scene.objects import Objects
from hps.scene.relations import Options, Values

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep

LARGEST = 10**100


@primitive(finds=findings_of_inputs)
def equal(number: int, other: int) -> bool:
    """Whether two numbers are the same."""
    return number == other


@primitive(finds=findings_of_inputs)
def greater_than(number: int, other: int) -> bool:
    """Whether the first number is the greater."""
    return number > other


@primitive(finds=findings_of_inputs)
def less_than(number: int, other: int) -> bool:
    """Whether the first number is the smaller."""
    return number < other


@primitive(finds=findings_of_inputs)
def within(number: int, least: int, most: int) -> bool:
    """Whether a number lies between two bounds, or on one."""
    return least <= number <= most


@primitive(finds=findings_of_inputs)
def is_even(number: int) -> bool:
    """Whether a number is even."""
    return number % 2 == 0


def _reckoned(result: str, if_zero: str = "") -> Callable[[WordedStep], str]:
    """Words what was counted, and then `result`, a template for both inputs and the output."""

    def find(step: WordedStep) -> str:
        said = if_zero if if_zero and not step.output else result.format(*step.given, step.output)
        return ", ".join(filter(None, (findings_of_inputs(step), said)))

    return find


@primitive(finds=_reckoned("{0} plus {1} is {2}"))
def add(number: int, other: int) -> int:
    """The sum."""
    return number + other


@primitive(finds=_reckoned("{0} minus {1} is {2}"))
def subtract(number: int, other: int) -> int:
    """The first number less the second."""
    return number - other


@primitive(finds=_reckoned("{0} times {1} is {2}"))
def multiply(number: int, other: int) -> int:
    """The product."""
    if abs(number * other) > LARGEST:
        raise Failure("That number is too large for me.")
    return number * other


@primitive(finds=_reckoned("{0} over {1} is {2}"))
def divide(number: int, other: int) -> float:
    """The quotient, as a whole number if it is one."""
    if not other:
        raise Failure("There are none of the second kind to compare with.")
    return number / other if number % other else number // other


@primitive(finds=_reckoned("a difference of {2}"))
def difference(number: int, other: int) -> int:
    """How far apart two numbers are."""
    return abs(number - other)


@primitive(finds=_reckoned("so {2} more", "so there are no more"))
def surplus(number: int, other: int) -> int:
    """By how much the first number is the greater; 0 if it is not."""
    return max(number - other, 0)


@primitive
def option(objects: Objects, label: str) -> Options:
    """The first option of an either-or question, with the objects that bear it out."""
    return Options({label: len(objects)})


@primitive
def or_option(options: Options, objects: Objects, label: str) -> Options:
    """The options with one more."""
    return Options({**options, label: len(objects)})


def _sets_of(options: WordedStep) -> list[WordedStep]:
    """The steps that give each option's objects."""
    earlier = options.sources(Options)
    return [*(_sets_of(earlier[0]) if earlier else ()), *options.sources(Objects)]


def _find_numbers(step: WordedStep) -> str:
    return there_are(listing(each.quantity() for each in _sets_of(step.source(1))))


@primitive(finds=_find_numbers)
def most_numerous(objects: Objects, options: Options) -> str | Values:
    """The option with the most of the objects, or the list of those that tie."""
    return _having(options, max(options.values()))


@primitive(finds=_find_numbers)
def least_numerous(objects: Objects, options: Options) -> str | Values:
    """The option with the fewest of them, or the list of those that tie."""
    return _having(options, min(options.values()))


def _find_holding(step: WordedStep) -> str:
    clauses = []
    for each in (each for each in _sets_of(step.source(1)) if each.output):
        said = each.predicate(step.source(0), plural := len(each.output) > 1)
        clauses.append(f"{step.names(each.output)} {'are' if plural else 'is'} {said}")
    return "; ".join(clauses) or f"none of those holds of {step.names(step.given[0])}"


@primitive(finds=_find_holding)
def borne_out(objects: Objects, options: Options) -> str | Values:
    """The option that holds of the objects, the list of them if several do, or "none"."""
    return most_numerous(objects, options) if any(options.values()) else "none"


def _having(options: Options, number: int) -> str | Values:
    labels = Values(label for label in options if options[label] == number)
    return labels[0] if len(labels) == 1 else labels
