"""A scene: its objects, what they look like and how they are arranged."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from hps.core.drawable import Drawable
from hps.core.errors import HpsError
from hps.scene.hypotheses import Doubt, Recount, Relabel, Reorder, combinations
from hps.scene.objects import Attention, Distribution, Object, Objects, Point
from hps.scene.world import CLEVR_WORLD, World
from hps.worlds.clevr.constants import OPPOSITE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    Picture = NDArray[np.uint8]
    Map = NDArray[np.float32]

Beliefs = Mapping[str, Distribution]
Relationships = Mapping[str, Sequence[Sequence[int]]]
"""`relationships[d][i]` lists the objects that lie in direction `d` from object `i`."""

REMEMBERED_MAPS = 256


class Detection(NamedTuple):
    """What is known of one object. Below a `presence` of one half it is only a doubt."""

    beliefs: Beliefs
    attention: Attention
    position: Point | None = None
    pixel: Point | None = None
    presence: float = 1.0


class Scene(Drawable):
    """The objects of a picture or of a scene graph, as they most likely are.

    `look` classifies an attention map that belongs to no detection. Without it such a map takes
    the beliefs of the object that it overlaps best. `reliability` is the probability that
    perception has missed nothing beyond the doubts that it states. It scales every confidence.
    """

    schema = CLEVR_WORLD.schema
    """Each attribute's values. A scene of another world has its own."""

    def __init__(
        self,
        detections: Sequence[Detection],
        relationships: Relationships,
        picture: Picture | None = None,
        look: Callable[[Map], Beliefs] | None = None,
        reorders: Sequence[Reorder] = (),
        certain: bool = False,
        world: World = CLEVR_WORLD,
        reliability: float = 1.0,
    ) -> None:
        self.reliability = reliability
        self.world, self.schema = world, world.schema
        self.picture, self.certain = picture, certain
        self.detections, self.relationships = detections, relationships
        self._look, self.reorders = look, reorders
        self._drawn: dict[tuple[object, ...], Beliefs] = {}
        self._settle(())

    def _settle(self, changes: tuple[Doubt, ...]) -> None:
        self.changes = changes
        """How this reading differs from the likeliest one."""
        recounted = {c.thing for c in changes if isinstance(c, Recount)}
        self.objects = Objects(
            Object(self, index, d.attention, d.position, d.pixel)
            for index, d in enumerate(self.detections)
            if (d.presence >= 0.5) != (index in recounted)
        )
        self._beliefs = {d.attention: d.beliefs for d in self.detections}
        self._related: dict[tuple[Object, str], Objects] = {}
        for change in changes:
            if isinstance(change, Relabel):
                attention = self.detections[change.thing].attention
                settled = certainly(self.schema[change.attribute], change.value)
                self._beliefs[attention] = {**self._beliefs[attention], change.attribute: settled}
            elif isinstance(change, Reorder):
                self.relationships = _reordered(self.relationships, change)

    @staticmethod
    def from_clevr(record: Mapping[str, Any], world: World = CLEVR_WORLD) -> Scene:
        """The scene of one entry in a CLEVR scene file, or of a like record in another world."""
        from hps.worlds.clevr.records import read_scene

        return read_scene(record, world)

    def to_clevr(self) -> dict[str, Any]:
        """A CLEVR scene record: objects, their coordinates, and relationships."""
        from hps.worlds.clevr.records import write_scene

        return write_scene(self)

    def __len__(self) -> int:
        return len(self.objects)

    def __repr__(self) -> str:
        return f"<Scene: {', '.join(repr(thing)[1:-1] for thing in self.objects) or 'empty'}>"

    def classify(self, attribute: str, attention: Attention | ArrayLike) -> Distribution:
        """The probability of each value of `attribute`, for what `attention` points at.

        `attention` is an object's own, or any 2-D map of any resolution over the whole picture.
        """
        beliefs = self._beliefs.get(attention) if type(attention) is Attention else None
        try:
            return (beliefs or self._classify_drawn(attention))[attribute]
        except KeyError:
            known = ", ".join(self.schema)
            raise HpsError(f"unknown attribute {attribute!r}: choose from {known}") from None

    def _classify_drawn(self, attention: Attention | ArrayLike) -> Beliefs:
        from hps.scene.maps import as_map, best_overlap

        drawn = as_map(attention)
        key = (drawn.shape, hash(drawn.tobytes()))
        if (beliefs := self._drawn.get(key)) is None:
            if len(self._drawn) >= REMEMBERED_MAPS:
                self._drawn.clear()
            if self._look:
                beliefs = self._look(drawn)
            else:
                beliefs = self._beliefs[best_overlap(drawn, [o.attention for o in self.objects])]
            self._drawn[key] = beliefs
        return beliefs

    def related(self, anchor: Object, direction: str) -> Objects:
        """The objects that lie in a direction from `anchor`, beginning with the next one."""
        found = self._related.get((anchor, direction))
        if found is None:
            beyond = self.relationships[direction]
            indices = beyond[anchor.index]
            members = [thing for thing in self.objects if thing.index in indices]
            members.sort(key=lambda thing: -len(beyond[thing.index]))
            found = self._related[anchor, direction] = Objects(members)
        return found

    @property
    def probability(self) -> float:
        """The probability that this reading of the picture is right in every respect."""
        if self.certain:
            return 1.0
        shares = [max(d.presence, 1 - d.presence) for d in self.detections]
        shares += [
            b[b.best] for d in self.detections if d.presence >= 0.5 for b in d.beliefs.values()
        ]
        shares += [1 / (1 + doubt.odds) for doubt in self.reorders]
        return math.prod(shares) * math.prod(change.odds for change in self.changes)

    def alternatives(
        self, least_odds: float, about: Collection[str] = ()
    ) -> Iterator[tuple[float, Scene]]:
        """Other readings of the picture with their odds against this one, likeliest first.

        Given `about`, an object's labels change only to or from those values.
        """
        if self.certain:
            return
        doubts: list[Doubt] = list(self.reorders)
        for index, found in enumerate(self.detections):
            odds = min(found.presence, 1 - found.presence) / max(found.presence, 1 - found.presence)
            doubts.append(Recount(odds, index, found.presence < 0.5))
            for attribute, belief in found.beliefs.items():
                best, *others = sorted(belief, key=lambda value: -belief[value])
                doubts += [
                    Relabel(belief[value] / belief[best], index, attribute, value)
                    for value in others
                    if not about or value in about or (best in about and value == others[0])
                ]
        absent = {i for i, found in enumerate(self.detections) if found.presence < 0.5}
        for odds, changes in combinations(d for d in doubts if d.odds > least_odds):
            if odds < least_odds:
                return
            gone = absent ^ {c.thing for c in changes if isinstance(c, Recount)}
            if not any(isinstance(c, Relabel) and c.thing in gone for c in changes):
                yield odds, self.changed(changes)

    def changed(self, changes: tuple[Doubt, ...]) -> Scene:
        """The reading of the same picture that differs from the likeliest in these ways."""
        reading = copy.copy(self)
        reading._settle(changes)
        return reading


def certainly(values: Sequence[str], value: str) -> Distribution:
    return Distribution({candidate: float(candidate == value) for candidate in values})


def _reordered(relationships: Relationships, change: Reorder) -> Relationships:
    lists = {d: [set(others) for others in relationships[d]] for d in OPPOSITE}
    ahead, back = lists[change.direction], lists[OPPOSITE[change.direction]]
    ahead[change.anchor].add(change.thing)
    ahead[change.thing].discard(change.anchor)
    back[change.thing].add(change.anchor)
    back[change.anchor].discard(change.thing)
    return {d: [sorted(others) for others in lists[d]] for d in OPPOSITE}
