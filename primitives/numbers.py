"""Comparing and reckoning with numbers, and choosing among options by them."""

from __future__ import annotations

from hps.core.primitive import Failure, primitive
from hps.scene.objects import Objects
from hps.scene.relations import Options, Values

LARGEST = 10**100


@primitive
def equal(number: int, other: int) -> bool:
    """Whether two numbers are the same."""
    return number == other


@primitive
def greater_than(number: int, other: int) -> bool:
    """Whether the first number is the greater."""
    return number > other


@primitive
def less_than(number: int, other: int) -> bool:
    """Whether the first number is the smaller."""
    return number < other


@primitive
def within(number: int, least: int, most: int) -> bool:
    """Whether a number lies between two bounds, or on one."""
    return least <= number <= most


@primitive
def is_even(number: int) -> bool:
    """Whether a number is even."""
    return number % 2 == 0


@primitive
def add(number: int, other: int) -> int:
    """The sum."""
    return number + other


@primitive
def subtract(number: int, other: int) -> int:
    """The first number less the second."""
    return number - other


@primitive
def multiply(number: int, other: int) -> int:
    """The product."""
    if abs(number * other) > LARGEST:
        raise Failure("That number is too large for me.")
    return number * other


@primitive
def divide(number: int, other: int) -> float:
    """The quotient, as a whole number if it is one."""
    if not other:
        raise Failure("There are none of the second kind to compare with.")
    return number / other if number % other else number // other


@primitive
def difference(number: int, other: int) -> int:
    """How far apart two numbers are."""
    return abs(number - other)


@primitive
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


@primitive
def most_numerous(objects: Objects, options: Options) -> str | Values:
    """The option with the most of the objects, or the list of those that tie."""
    return _having(options, max(options.values()))


@primitive
def least_numerous(objects: Objects, options: Options) -> str | Values:
    """The option with the fewest of them, or the list of those that tie."""
    return _having(options, min(options.values()))


@primitive
def borne_out(objects: Objects, options: Options) -> str | Values:
    """The option that holds of the objects, the list of them if several do, or "none"."""
    return most_numerous(objects, options) if any(options.values()) else "none"


def _having(options: Options, number: int) -> str | Values:
    labels = Values(label for label in options if options[label] == number)
    return labels[0] if len(labels) == 1 else labels
