"""Counting, combining and choosing from sets of objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hps.core.primitive import NoReferent, Role, Vacuous, primitive
from hps.primitives.wording import (
    MOST_NAMED,
    among_them,
    indefinite,
    listing,
    there_are,
)
from hps.scene.objects import Object, Objects

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep


def _find_count(step: WordedStep) -> str:
    counted, number = step.source(0), step.output
    if Role.RECALLS in counted.role and 0 < number == len(counted.output) <= MOST_NAMED:
        return f"{there_are(f'{number} ')[:-1]}: {step.names(counted.output)}"
    return there_are(counted.quantity(number))


@primitive(role=Role.COUNTS, finds=_find_count)
def count(objects: Objects) -> int:
    """How many objects there are."""
    return len(objects)


def _find_any(step: WordedStep) -> str:
    agrees = bool(step.output) == bool(step.given[0])  # a plug-in's own may not
    return there_are(step.source(0).quantity()) if agrees else ""


@primitive(role=Role.COUNTS, finds=_find_any)
def exist(objects: Objects) -> bool:
    """Whether there are any."""
    return bool(objects)


def membership(step: WordedStep) -> str:
    """Such as "the cube is red, not blue"."""
    (thing, holders), source = step.given, step.source(1)
    asked = source.given[1] if source.primitive == "filter" else ""
    described, world = source.predicate(), step.scene.world
    if thing in holders:
        return f"{step.name(thing, asked)} is {described}"
    if asked and not source.source(0).feeding and (values := thing.beliefs[asked].stated):
        actual = indefinite(values[0]) if asked == world.noun else listing(values)
        return f"{step.name(thing, asked)} is {actual}, not {described}"
    return f"{step.name(thing)} is not {described}".replace(" not not ", " ")


@primitive(role=Role.QUANTIFIES, plural="all-of", finds=membership)
def is_among(thing: Object, objects: Objects) -> bool:
    """Whether an object is one of a set."""
    return thing in objects


def _describe_intersection(step: WordedStep) -> str:
    others = step.source(1)
    if others.primitive == "extreme" and not others.source(0).sources(Objects):
        return f"at the extreme {others.direction(1).side}"
    if Role.RECALLS in others.role and len(others.output or ()) > 2:
        return among_them(others)
    if others.output:
        return f"among {others.anchors()}"
    return f"{step.that_are} {others.predicate(None, step.phrase.plural)}"


@primitive(describes=_describe_intersection)
def intersect(objects: Objects, others: Objects) -> Objects:
    """The objects in both sets."""
    return Objects([thing for thing in objects if thing in others])


@primitive
def union(objects: Objects, others: Objects) -> Objects:
    """The objects in either set."""
    return Objects(dict.fromkeys(objects + others))


def _describe_exclusion(step: WordedStep) -> str:
    if Role.RECALLS in (others := step.source(1)).role:
        return f"other than {step.names(others.output or ())}"
    return f"{step.that_are} not {others.predicate(step.source(0), step.phrase.plural)}"


@primitive(describes=_describe_exclusion)
def exclude(objects: Objects, others: Objects) -> Objects:
    """The objects that are not in the second set."""
    return Objects([thing for thing in objects if thing not in others])


def _describe_unheard_of(step: WordedStep) -> str:
    step.phrase.values[step.scene.world.noun] = [step.given[1]]
    return ""


@primitive(describes=_describe_unheard_of)
def unheard_of(objects: Objects, noun: str) -> Objects:
    """None of the objects: the noun names something that this world does not have."""
    return Objects()


@primitive(describes="", explains="")
def presuppose(objects: Objects) -> Objects:
    """ "The cubes": the objects, of which there must be some."""
    if not objects:
        raise NoReferent
    return objects


def trying(step: WordedStep) -> str:
    """Explains a step that offers each of some objects."""
    count = len(step.given[0])
    return f"of those {count}, I try {step.name(step.output)}" if count > 1 else ""


@primitive(explains=trying)
def unique(objects: Objects) -> Iterator[Object]:
    """The one object meant. Of several, each is tried: the turn is ambiguous if they disagree."""
    yield from objects


@primitive(explains=trying)
def if_any(objects: Objects) -> Iterator[Object]:
    """As `unique`, but if there is no object the answer is "none"."""
    if not objects:
        raise Vacuous
    yield from objects
