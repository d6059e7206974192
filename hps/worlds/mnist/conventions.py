"""How MNIST Dialog reads a dialogue: each question builds on the last one's target alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from hps.core.primitive import NoReferent, Strained, primitive
from hps.memory import Memory, Topic
from hps.primitives.conventions import Conventions
from hps.scene.objects import Object, Objects


def _target(memory: Memory) -> Objects:
    """The digits that the last question found or, if it found none, the one before."""
    return next((entry.topic for entry in memory.recent() if entry.topic), Objects())


@primitive
def exist(objects: Objects) -> bool:
    """ "Are there ...?" is answered with the count, which serves as a truth value too."""
    return cast(bool, len(objects))


@primitive
def get_last_group(memory: Memory) -> Topic:
    """ "Them" is the target."""
    if not (target := _target(memory)):
        raise NoReferent("We have not talked about any digit yet.")
    return Topic(target)


@primitive
def exclude_known(objects: Objects, memory: Memory) -> Objects:
    """ "Other" and "more" leave out the target."""
    target = _target(memory)
    return Objects([thing for thing in objects if thing not in target])


@primitive
def prefer_known(objects: Objects, memory: Memory) -> Objects | Strained[Objects]:
    """ "The blue digit" is the target, which is one digit."""
    target = _target(memory)
    meant = Objects([thing for thing in target if thing in objects])
    return meant if meant and len(target) == 1 else Strained(meant or objects)


@primitive
def unique(objects: Objects, *, memory: Memory) -> Iterator[Object]:
    """So is "the digit with a stroke"."""
    yield from [thing for thing in _target(memory) if thing in objects] or objects


MNIST_DIALOG = Conventions(
    "mnist-dialog",
    (exist, get_last_group, exclude_known, prefer_known, unique),
    trusts_speaker=True,
    guesses=True,
)
