"""A scene: its objects, what they look like and how they are arranged."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from hps.core.drawable import Drawable
from hps.core.errors import HpsError
from hps.scene.geometry import Geometry, Relationships
from hps.scene.hypotheses import Doubt, Recount, Relabel, Reorder, combinations
from hps.scene.objects import Attention, Beliefs, Distribution, Object, Objects, Point
from hps.scene.world import Schema, World, default_world

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    Picture = NDArray[np.uint8]
    Map = NDArray[np.float32]

REMEMBERED_MAPS = 256


class Detection(NamedTuple):
    """What is known of one object. Below a `presence` of one half it is only a doubt."""

    beliefs: Beliefs
    attention: Attention
    position: Point | None = None
    pixel: Point | None = None
    presence: float = 1.0


class _DefaultSchema:
    """`Scene.schema`, on the class, is that of the default world."""

    def __get__(self, scene: object, owner: object) -> Schema:
        return default_world().schema


class Scene(Drawable):
    """The objects of a picture or of a scene graph, as they most likely are.

    It answers three questions, each with probabilities: `find`, `classify` and `holds`.

    Args:
        detections: What is known of each object.
        relationships: By default, those that follow from the world's geometry.
        picture: An RGB array, if there is one.
        look: Classifies an attention map that belongs to no detection. Without it such a map
            takes the beliefs of the object that it overlaps best.
        reorders: The pairs of objects that may be the other way round.
        certain: Whether it is a scene graph, about which there is no doubt.
        reliability: The probability that perception has missed nothing beyond the doubts that
            it states. It scales every confidence.
        geometry: In place of the world's, for a scene that has axes of its own.
    """

    schema: Schema = _DefaultSchema()  # type: ignore[assignment]
    """Each attribute's values."""

    def __init__(
        self,
        detections: Sequence[Detection],
        relationships: Relationships | None = None,
        picture: Picture | None = None,
        look: Callable[[Map], Beliefs] | None = None,
        reorders: Sequence[Reorder] = (),
        certain: bool = False,
        world: World | None = None,
        reliability: float = 1.0,
        geometry: Geometry | None = None,
    ) -> None:
        self.world = world or default_world()
        self.schema, self.geometry = self.world.schema, geometry or self.world.geometry
        self.picture, self.certain, self.reliability = picture, certain, reliability
        self.detections = detections
        self.relationships: Relationships = (
            self.geometry.relate(detections) if relationships is None else relationships
        )
        self._look, self.reorders = look, reorders
        self._drawn: dict[tuple[object, ...], Beliefs] = {}
        self._settle(())

    def _settle(self, changes: tuple[Doubt, ...]) -> None:
        self.changes = changes
        """How this reading differs from the likeliest one."""
        detections, recounted = [*self.detections], set()
        for change in changes:
            if isinstance(change, Relabel):
                found = detections[change.thing]
                settled = certainly(self.schema[change.attribute], change.value)
                beliefs = {**found.beliefs, change.attribute: settled}
                detections[change.thing] = found._replace(beliefs=beliefs)
            elif isinstance(change, Reorder):
                opposite = self.geometry.directions[change.direction].opposite
                self.relationships = _reordered(self.relationships, change, opposite)
            else:
                recounted.add(change.thing)
        self.objects = Objects(
            Object(self, index, found)
            for index, found in enumerate(detections)
            if (found.presence >= 0.5) != (index in recounted)
        )
        self._beliefs = {found.attention: found.beliefs for found in detections}
        self._related: dict[tuple[Object, str], Objects] = {}

    @staticmethod
    def from_clevr(record: Mapping[str, Any], world: World | None = None) -> Scene:
        """The scene of one entry in a CLEVR scene file, or of a like record in another world."""
        from hps.worlds.clevr.records import read_scene

        return read_scene(record, world or default_world())

    @staticmethod
    def from_gqa(record: Mapping[str, Any]) -> Scene:
        """The scene of one entry in a GQA scene graph file, in the world "photos"."""
        from hps.worlds.photos.gqa import read_scene

        return read_scene(record)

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

    def find(self, attribute: str, value: str) -> dict[Object, float]:
        """For each object, the probability that it has a value, or is of a kind."""
        return {
            o: o.beliefs[attribute].get(value) or float(o.has(attribute, value))
            for o in self.objects
        }

    def holds(self, thing: Object, relation: str, anchor: Object) -> float:
        """The probability that `thing` stands in a direction or a named relation to `anchor`."""
        lies, words = (
            thing in self.related(anchor, relation),
            self.geometry.directions.get(relation),
        )
        for doubt in self.reorders:
            same_pair = {doubt.thing, doubt.anchor} == {thing.index, anchor.index}
            if same_pair and words and doubt.direction in (relation, words.opposite):
                claimed = (doubt.thing == thing.index) == (doubt.direction == relation)
                if doubt not in self.changes and claimed != lies:
                    return (1 if lies else doubt.odds) / (1 + doubt.odds)
        return float(lies)

    def related(self, anchor: Object, relation: str) -> Objects:
        """The objects that most likely stand in a relation to `anchor`. In a direction, the next
        one comes first."""
        found = self._related.get((anchor, relation))
        if found is None:
            beyond, geometry = self.relationships.get(relation), self.geometry
            indices = beyond[anchor.index] if beyond else ()
            members = [thing for thing in self.objects if thing.index in indices]
            if geometry.adjacent and geometry.point(anchor):
                members.sort(key=lambda thing: geometry.distance(thing, anchor))
            elif beyond:
                members.sort(key=lambda thing: -len(beyond[thing.index]))
            found = self._related[anchor, relation] = Objects(members)
        return found

    @property
    def probability(self) -> float:
        """The probability that this reading of the picture is right in every respect."""
        if self.certain:
            return 1.0
        shares = [max(d.presence, 1 - d.presence) for d in self.detections]
        for belief in (b for d in self.detections if d.presence >= 0.5 for b in d.beliefs.values()):
            if belief.multiple:
                shares += [max(share, 1 - share) for share in belief.values()]
            else:
                shares.append(belief.get(belief.best, 1.0))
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
                if belief.multiple or not belief:
                    continue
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


def _reordered(relationships: Relationships, change: Reorder, opposite: str) -> Relationships:
    lists = {d: [set(others) for others in relationships[d]] for d in (change.direction, opposite)}
    ahead, back = lists.values()
    ahead[change.anchor].add(change.thing)
    ahead[change.thing].discard(change.anchor)
    back[change.thing].add(change.anchor)
    back[change.anchor].discard(change.thing)
    return {**relationships, **{d: [*map(sorted, each)] for d, each in lists.items()}}
