"""Values that stand for ways of comparing objects, so that a few primitives can apply any."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from hps.scene.objects import Object


@dataclass(frozen=True)
class Relation:
    """Something that may hold between an object and an anchor, such as "left of"."""

    words: str
    holds: Callable[[Object, Object], bool]

    def __repr__(self) -> str:
        return self.words


@dataclass(frozen=True)
class Measure:
    """A scale on which objects rank, highest first. An object with a key of None has no rank."""

    comparative: str
    superlative: str
    key: Callable[[Object], float | None]

    def __repr__(self) -> str:
        return self.superlative


class Values(list[str]):
    """Several values, of one attribute or of different ones."""

    __slots__ = ()


class Options(dict[str, int]):
    """The options of an either-or question, each with the number of objects that bear it out."""

    __slots__ = ()
