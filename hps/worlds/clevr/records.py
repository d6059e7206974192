"""Scenes to and from CLEVR scene records."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from hps.core.errors import DataError
from hps.scene.objects import Attention, Distribution, Point
from hps.scene.scene import Detection, Relationships, Scene, certainly
from hps.scene.world import CLEVR_WORLD, World
from hps.worlds.clevr.constants import AXES, DIRECTIONS, FOCAL, HEIGHT, RADIUS, WIDTH

MOST_OBJECTS = 100
TIE = 0.2
"""Objects closer than this along an axis are level with each other, as in CLEVR."""


@lru_cache(16)
def _certain(world: World) -> dict[str, dict[str, Distribution]]:
    return {a: {v: certainly(values, v) for v in values} for a, values in world.schema.items()}


def read_scene(record: Mapping[str, Any], world: World = CLEVR_WORLD) -> Scene:
    entries = record.get("objects") if isinstance(record, Mapping) else None
    if not isinstance(entries, list | tuple):
        raise DataError('a CLEVR scene is a record with a list of "objects"')
    if len(entries) > MOST_OBJECTS:
        raise DataError(f"a scene may have {MOST_OBJECTS} objects, and this has {len(entries)}")
    detections = [_read_object(index, entry, world) for index, entry in enumerate(entries)]
    if "relationships" in record:
        relationships = read_relationships(record["relationships"], len(entries))
    else:
        positions = [found.position for found in detections if found.position]
        if len(positions) < len(detections):
            raise DataError('a scene needs "relationships", or "3d_coords" for every object')
        given = record.get("directions", AXES)
        if not isinstance(given, Mapping):
            raise DataError('"directions" must map each direction to a vector')
        axes = {d: read_point(given.get(d), f'"directions": {d}') for d in DIRECTIONS}
        relationships = relate_positions(positions, axes)
    return Scene(detections, relationships, certain=True, world=world)


def relate_positions(positions: Sequence[Point], axes: Mapping[str, Point] = AXES) -> Relationships:
    reach = {d: [x * axes[d][0] + y * axes[d][1] for x, y, _ in positions] for d in DIRECTIONS}
    return {
        d: [[j for j, other in enumerate(along) if other - own > TIE] for own in along]
        for d, along in reach.items()
    }


def write_scene(scene: Scene) -> dict[str, Any]:
    entries = []
    for thing in scene.objects:
        entry: dict[str, Any] = {attribute: thing[attribute] for attribute in scene.schema}
        if thing.position:
            entry["3d_coords"] = list(thing.position)
        if thing.pixel:
            entry["pixel_coords"] = [round(thing.pixel[0]), round(thing.pixel[1]), thing.pixel[2]]
        entries.append(entry)
    place = {thing: number for number, thing in enumerate(scene.objects)}
    relationships = {
        d: [sorted(place[other] for other in scene.related(thing, d)) for thing in scene.objects]
        for d in DIRECTIONS
    }
    directions = {name: list(axis) for name, axis in AXES.items()}
    return {"objects": entries, "relationships": relationships, "directions": directions}


def _read_object(index: int, entry: Any, world: World) -> Detection:
    beliefs = {}
    for attribute, values in _certain(world).items():
        try:
            label = entry[attribute]
            beliefs[attribute] = values.get(label) or values[label.strip().casefold()]
        except (KeyError, TypeError, AttributeError):
            found = entry.get(attribute) if isinstance(entry, Mapping) else entry
            choices = ", ".join(values)
            raise DataError(
                f"object {index}: {attribute} is {found!r}, not one of {choices}"
            ) from None
    position = pixel = disc = None
    key = "3d_coords" if "3d_coords" in entry or "position" in world.schema else "position"
    if key in entry:
        position = read_point(entry[key], f'object {index}: "{key}"')
    if "pixel_coords" in entry:
        x, y, depth = pixel = read_point(entry["pixel_coords"], f'object {index}: "pixel_coords"')
        disc = (
            x,
            y,
            RADIUS.get(beliefs["size"].best if "size" in beliefs else "", 0.5)
            * FOCAL
            * WIDTH
            / max(depth, 1),
        )
    return Detection(beliefs, Attention((WIDTH, HEIGHT), disc=disc), position, pixel)


def read_point(numbers: Any, what: str) -> Point:
    try:
        x, y, z = numbers
        if math.isfinite(x + y + z):
            return float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        pass
    raise DataError(f"{what} must be three numbers, not {numbers!r}")


def read_relationships(given: Any, count: int) -> Relationships:
    known = set(range(count))
    try:
        lists = {d: [tuple(others) for others in given[d]] for d in DIRECTIONS}
        if all(len(each) == count and known.issuperset(sum(each, ())) for each in lists.values()):
            return lists
    except (KeyError, TypeError):
        pass
    raise DataError(
        f'"relationships" must give, for each of {", ".join(DIRECTIONS)},'
        f" a list of object numbers for each of the {count} objects"
    )
