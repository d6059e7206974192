"""The ways in which a perceived scene might be wrong, and their likeliest combinations."""

from __future__ import annotations

import heapq
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple


class Relabel(NamedTuple):
    """An object has another value than the likeliest."""

    odds: float
    thing: int
    attribute: str
    value: str

    @property
    def subject(self) -> Hashable:
        return self.thing, self.attribute

    def __str__(self) -> str:
        return f"the {self.attribute} of #{self.thing} is {self.value}"


class Recount(NamedTuple):
    """A doubtful detection is real after all, or is not."""

    odds: float
    thing: int
    real: bool

    @property
    def subject(self) -> Hashable:
        return self.thing

    def __str__(self) -> str:
        return f"#{self.thing} is {'an' if self.real else 'no'} object"


class Reorder(NamedTuple):
    """Against the likelier order, `thing` lies in `direction` from `anchor`."""

    odds: float
    thing: int
    direction: str
    anchor: int

    @property
    def subject(self) -> Hashable:
        return self[1:]

    def __str__(self) -> str:
        return f"#{self.thing} is further {self.direction} than #{self.anchor}"


Doubt = Relabel | Recount | Reorder
"""`odds` is its probability over that of the likeliest reading, so at most 1. Doubts with
different subjects are taken to be independent."""


def combinations(doubts: Iterable[Doubt]) -> Iterator[tuple[float, tuple[Doubt, ...]]]:
    """Every consistent, non-empty set of doubts with its odds, likeliest first."""
    ranked = sorted(doubts, key=lambda doubt: -doubt.odds)
    heap: list[tuple[float, float, tuple[int, ...]]] = []

    def offer(odds: float, kept: tuple[int, ...], following: int) -> None:
        taken = {ranked[i].subject for i in kept}
        for i in range(following, len(ranked)):
            if ranked[i].subject not in taken:
                heapq.heappush(heap, (-odds * ranked[i].odds, odds, (*kept, i)))
                break

    offer(1.0, (), 0)
    while heap:
        negated, without_last, chosen = heapq.heappop(heap)
        yield -negated, tuple(ranked[i] for i in chosen)
        offer(-negated, chosen, chosen[-1] + 1)
        offer(without_last, chosen[:-1], chosen[-1] + 1)
