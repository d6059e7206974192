"""Values that stand for ways of comparing objects, so that a few primitives can apply any."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from hps.core.primitive import Closure
from hps.scene.objects import Object


@dataclass(frozen=True)
class Relation(Closure):
    """Something that may hold between an object and an anchor, such as "left of"."""

    words: str
    holds: Callable[[Object, Object], bool]
    converse: str = ""
    """The words for it the other way round, such as "held by". "{}" is where the anchor goes."""

    def to(self, anchors: str) -> str:
        """Its words with those for the anchors."""
        return (
            self.words.replace("{}", anchors) if "{}" in self.words else f"{self.words} {anchors}"
        )

    def __repr__(self) -> str:
        return self.words.replace("{}", "something")


@dataclass(frozen=True)
class Measure(Closure):
    """A scale on which objects rank, highest first. An object with a key of None has no rank."""

    comparative: str
    superlative: str
    key: Callable[[Object], float | None]

    def __repr__(self) -> str:
        return self.superlative


class Values(list[str]):
    """Several values, of one attribute or of different ones."""

    __slots__ = ()


class Feature(str):
    """A value that knows its attribute."""

    attribute: str

    def __new__(cls, attribute: str, value: str) -> Feature:
        feature = super().__new__(cls, value)
        feature.attribute = attribute
        return feature

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.attribute, str(self)


class Options(dict[str, int]):
    """The options of an either-or question, each with the number of objects that bear it out."""

    __slots__ = ()
