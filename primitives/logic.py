"""Quantifiers, which compare a subject's objects with those of which a predicate holds."""

from __future__ import annotations

from hps.core.primitive import primitive
from hps.scene.objects import Objects


@primitive
def all_of(objects: Objects, holders: Objects) -> bool:
    """Whether there are objects, and all of them are among the holders."""
    return bool(objects) and set(objects) <= set(holders)


@primitive
def most_of(objects: Objects, holders: Objects) -> bool:
    """Whether more than half of the objects are among the holders."""
    return 2 * len(set(objects) & set(holders)) > len(objects)


@primitive
def half_of(objects: Objects, holders: Objects) -> bool:
    """Whether just half of the objects are among the holders."""
    return 2 * len(set(objects) & set(holders)) == len(objects)


@primitive
def negate(claim: bool) -> bool:
    """Whether a claim is false."""
    return not claim


@primitive
def conjoin(claim: bool, other: bool) -> bool:
    """Whether both claims are true."""
    return claim and other
