"""Checking a statement against the scene."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hps.core.primitive import Contradiction, Role, primitive
from hps.memory import Observation
from hps.primitives.sets import membership, trying
from hps.scene.objects import Object, Objects

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep

AS_STATED = "that is as stated"


@primitive(explains=trying)
def some(objects: Objects) -> Iterator[Object]:
    """Any one of the objects, which the statement says exist. Each is tried."""
    if not objects:
        raise Contradiction
    yield from objects


@primitive(describes="", explains=AS_STATED)
def exactly(objects: Objects, number: int) -> Objects:
    """The objects, if there are that many."""
    if len(objects) != number:
        raise Contradiction
    return objects


@primitive(vague=True, describes="", explains=AS_STATED)
def several(objects: Objects) -> Objects:
    """The objects, if there are two or more. This says nothing of any one of them."""
    if len(objects) < 2:
        raise Contradiction
    return objects


@primitive(finds=membership, fails=membership)
def confirm(thing: Object, objects: Objects) -> Object:
    """The object, if it is one of the set."""
    if thing not in objects:
        raise Contradiction
    return thing


def _why_not(step: WordedStep) -> str:
    return step.source(1).finding() or "that is not so"


@primitive(describes="", explains=AS_STATED, fails=_why_not)
def insist(objects: Objects, claim: bool) -> Objects:
    """The objects that a claim is about, if it is true."""
    if not claim:
        raise Contradiction
    return objects


@primitive(role=Role.ANCHORED, describes="", explains="")
def given(context: Objects, stated: Objects) -> Objects:
    """The context for a question, once the statement before it has been checked."""
    return context


@primitive(describes=lambda step: f"{step.that_are} {step.name(step.given[0])}", explains="")
def alone(thing: Object) -> Objects:
    """The set of just this object."""
    return Objects([thing])


@primitive(explains="")
def along_with(objects: Objects, thing: Object) -> Objects:
    """The set with one object more."""
    return objects if thing in objects else Objects([*objects, thing])


@primitive(describes="")
def observe(objects: Objects) -> Observation:
    """End a statement, with the objects as its topic."""
    return Observation(objects)
