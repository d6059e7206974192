"""Quantifiers, which compare a subject's objects with those of which a predicate holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hps.core.primitive import Role, primitive
from hps.primitives.wording import (
    findings_of_inputs,
    there_are,
)
from hps.scene.objects import Objects

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep


def _share(step: WordedStep) -> str:
    """Such as "2 of the 3 cubes are red"."""
    subject, whole, predicate = step.given[0], step.source(0), step.source(1)
    holding = [thing for thing in subject if thing in step.given[1]]
    if predicate.primitive == "alone" or not subject:  # "is it the only cube?"
        return there_are(whole.quantity()) + (f": {step.names(subject)}" if subject else "")
    plural = len(holding) != 1 and len(subject) > 1
    said = predicate.predicate(whole, plural)
    if len(subject) == 1:
        return f"{step.names(subject)} is {'' if holding else 'not '}{said}"
    if len(subject) == len(holding) == 2:
        return f"{step.names(subject)} are both {said}"
    described = whole.describe(True).removesuffix(" among them")
    described = step.scene.world.noun_phrase({}, True) if " or " in described else described
    part = "all" if len(holding) == len(subject) else len(holding) or "none"
    return f"{part} of the {len(subject)} {described} {'are' if plural else 'is'} {said}"


@primitive(role=Role.QUANTIFIES, finds=_share)
def all_of(objects: Objects, holders: Objects) -> bool:
    """Whether there are objects, and all of them are among the holders."""
    return bool(objects) and set(objects) <= set(holders)


@primitive(role=Role.QUANTIFIES, finds=_share)
def most_of(objects: Objects, holders: Objects) -> bool:
    """Whether more than half of the objects are among the holders."""
    return 2 * len(set(objects) & set(holders)) > len(objects)


@primitive(role=Role.QUANTIFIES, finds=_share)
def half_of(objects: Objects, holders: Objects) -> bool:
    """Whether just half of the objects are among the holders."""
    return 2 * len(set(objects) & set(holders)) == len(objects)


@primitive(finds=findings_of_inputs)
def negate(claim: bool) -> bool:
    """Whether a claim is false."""
    return not claim


@primitive(finds=findings_of_inputs)
def conjoin(claim: bool, other: bool) -> bool:
    """Whether both claims are true."""
    return claim and other


@primitive(finds=findings_of_inputs)
def disjoin(claim: bool, other: bool) -> bool:
    """Whether either claim is true."""
    return claim or other
