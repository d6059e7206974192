"""GQA's scene graphs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from hps.core.errors import DataError
from hps.scene.objects import Attention
from hps.scene.records import centre_of, read_box, read_size
from hps.scene.scene import Detection, Scene
from hps.util.reading import field
from hps.worlds.photos import vocabulary
from hps.worlds.photos.primitives import LABELLED
from hps.worlds.photos.world import NAME, WORLD

MOST_OBJECTS = 500
"""GQA's largest graphs have about 130."""
DIRECTIONS = {
    **dict.fromkeys(("to the left of", "left of"), "left"),
    **dict.fromkeys(("to the right of", "right of"), "right"),
    "above": "above",
    "below": "below",
}

Edge = tuple[int, str, int]
"""A subject, a relation and its object."""


def read_scene(record: Mapping[str, Any]) -> Scene:
    entries = record.get("objects") if isinstance(record, Mapping) else None
    if not isinstance(entries, Mapping):
        raise DataError('a GQA scene graph is a record whose "objects" maps ids to objects')
    if len(entries) > MOST_OBJECTS:
        raise DataError(f"a graph may have {MOST_OBJECTS} objects, and this has {len(entries)}")
    size, numbers = read_size(record), {str(key): n for n, key in enumerate(entries)}
    detections, edges = [], set[Edge]()
    for key, entry in entries.items():
        try:
            detections.append(_detection(entry, size))
            edges.update(_edges(entry, numbers[str(key)], numbers))
        except DataError as error:
            raise DataError(f"object {key}: {error}") from None
    return Scene(detections, _relationships(detections, edges), certain=True, world=WORLD)


def _detection(entry: Any, size: tuple[int, int]) -> Detection:
    name, adjectives = field(entry, "name", str).strip().casefold(), entry.get("attributes") or []
    if not name or not isinstance(adjectives, list) or not all(type(x) is str for x in adjectives):
        raise DataError('it needs a "name", and its "attributes" must be a list of words')
    values = {NAME: {name: 1.0}}
    for adjective in filter(None, (each.strip().casefold() for each in adjectives)):
        values.setdefault(vocabulary.attribute_of(vocabulary.normal(adjective)), {})[adjective] = (
            1.0
        )
    x, y, width, height = (field(entry, key, int, float) for key in "xywh")
    box = read_box((x, y, x + width, y + height), "its box")
    return Detection(WORLD.beliefs(values), Attention(size, box=box), None, centre_of(box))


def _edges(entry: Mapping[str, Any], subject: int, numbers: Mapping[str, int]) -> Iterator[Edge]:
    """An object's relations, and all that they entail."""
    relations = entry.get("relations") or []
    for each in relations.values() if isinstance(relations, Mapping) else relations:
        label, target = vocabulary.normal(field(each, "name", str)), field(each, "object", str, int)
        if str(target) not in numbers:
            raise DataError(f"it is {label} the object {target}, which the graph does not have")
        ends = subject, numbers[str(target)]
        verb, _, place = label.partition(" ")
        place = place if verb in vocabulary.WORDS["postures"] else label
        if direction := DIRECTIONS.get(place):
            yield ends[0], LABELLED[direction], ends[1]
            yield ends[1], LABELLED[WORLD.geometry.directions[direction].opposite], ends[0]
        if label not in DIRECTIONS:
            name, passive = vocabulary.relation(label) or (label, False)
            for other, turned in vocabulary.entailed(name):
                yield (ends[1], other, ends[0]) if turned != passive else (ends[0], other, ends[1])


def _relationships(detections: list[Detection], edges: set[Edge]) -> dict[str, list[list[int]]]:
    """The named relations, and the directions: from the boxes, unless a label says otherwise."""
    lists = {name: [set[int]() for _ in detections] for _, name, _ in edges}
    for subject, name, target in edges:
        lists[name][target].add(subject)
    for direction, found in WORLD.geometry.relate(detections).items():
        opposite = WORLD.geometry.directions[direction].opposite
        said, denied = (
            lists.get(LABELLED[d]) or [set()] * len(found) for d in (direction, opposite)
        )
        lists[direction] = [(set(f) - d) | s for f, d, s in zip(found, denied, said, strict=True)]
    return {name: [sorted(each) for each in lists[name]] for name in sorted(lists)}
