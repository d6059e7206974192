"""Scenes to and from records in the layout of CLEVR's scene files, for any world."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from hps.core.errors import DataError
from hps.scene.geometry import Geometry, Relationships
from hps.scene.objects import Attention, Beliefs, Distribution, Point
from hps.scene.records import centre_of, read_box, read_point, read_relationships, read_size
from hps.scene.scene import Detection, Scene, certainly
from hps.scene.world import World
from hps.worlds.clevr.constants import AXES, FOCAL, HEIGHT, RADIUS, WIDTH
from hps.worlds.clevr.world import FLOOR, WORLD

MOST_OBJECTS = 100
BOOKKEEPING = ("id", "idx", "index", "name", "label", "uuid", "mask", "file", "filename", "path")
"""A key that ends in one of these words tells nothing about how an object looks."""


@lru_cache(16)
def _certain(world: World) -> dict[str, dict[str, Distribution]]:
    return {
        attribute: {value: certainly(values, value) for value in values}
        for attribute, values in world.schema.items()
        if attribute not in world.multiple
    }


def read_scene(record: Mapping[str, Any], world: World = WORLD) -> Scene:
    entries = record.get("objects") if isinstance(record, Mapping) else None
    if not isinstance(entries, list | tuple):
        raise DataError('a CLEVR scene is a record with a list of "objects"')
    if len(entries) > MOST_OBJECTS:
        raise DataError(f"a scene may have {MOST_OBJECTS} objects, and this has {len(entries)}")
    size = read_size(record) if "width" in record else (WIDTH, HEIGHT)
    detections = [_read_object(index, entry, world, size) for index, entry in enumerate(entries)]
    geometry = _geometry(record.get("directions"), world.geometry)
    relationships = read_relationships(record.get("relationships", {}), len(entries), world)
    if not relationships.keys() >= geometry.directions.keys():
        if not all(map(geometry.point, detections)):
            raise DataError(
                f'a scene needs "relationships" for each of {", ".join(geometry.directions)},'
                ' or for every object "3d_coords" (in a picture\'s plane, a "box")'
            )
        relationships = {**geometry.relate(detections), **relationships}
    return Scene(detections, relationships, certain=True, world=world, geometry=geometry)


def relate_positions(positions: Sequence[Point]) -> Relationships:
    nowhere = Attention((WIDTH, HEIGHT))
    return FLOOR.relate([Detection({}, nowhere, position) for position in positions])


def write_scene(scene: Scene) -> dict[str, Any]:
    entries = []
    for thing in scene.objects:
        entry: dict[str, Any] = thing.attributes
        if thing.position:
            entry["3d_coords"] = list(thing.position)
        if thing.pixel:
            entry["pixel_coords"] = [round(thing.pixel[0]), round(thing.pixel[1]), thing.pixel[2]]
        if thing.attention.rectangle:
            entry["box"] = list(thing.attention.rectangle)
        entries.append(entry)
    place = {thing: number for number, thing in enumerate(scene.objects)}
    relationships = {
        name: [sorted(place[other] for other in scene.related(o, name)) for o in scene.objects]
        for name in (*scene.geometry.directions, *scene.relationships)
    }
    directions = {name: list(AXES[name]) for name in ("above", "below")}
    directions |= {name: [*axis, 0.0] for name, axis in scene.geometry.axes.items()}
    record: dict[str, Any] = {"objects": entries, "relationships": relationships}
    if boxed := next((o.attention for o in scene.objects if o.attention.rectangle), None):
        record["width"], record["height"] = boxed.size
    return record | {"directions": directions}


def _geometry(directions: Any, usual: Geometry) -> Geometry:
    """The world's geometry, along the scene's own axes if it has any."""
    if directions is None:
        return usual
    if not isinstance(directions, Mapping):
        raise DataError('"directions" must map each direction to a vector')
    axes = {d: read_point(directions.get(d), f'"directions": {d}')[:2] for d in usual.axes}
    return usual if axes == usual.axes else usual.turned(axes)


def _read_object(index: int, entry: Any, world: World, size: tuple[int, int]) -> Detection:
    if not isinstance(entry, Mapping):
        raise DataError(f"object {index} must be a record of attributes, not {entry!r}")
    beliefs = _read_beliefs(index, entry, world)
    for key, value in entry.items():
        worded = type(value) is str or (type(value) is list and value and type(value[0]) is str)
        if worded and key not in beliefs and not _is_bookkeeping(key, world):
            raise DataError(
                f"object {index}: {key} is {value!r}, but the world has no such attribute:"
                " add it to an hps.World's `attributes`, or to its `ignored`"
            )
    position = pixel = disc = box = None
    key = "3d_coords" if "3d_coords" in entry or "position" in world.schema else "position"
    if key in entry:
        position = read_point(entry[key], f'object {index}: "{key}"')
    if "pixel_coords" in entry:
        x, y, depth = pixel = read_point(entry["pixel_coords"], f'object {index}: "pixel_coords"')
        radius = RADIUS.get(beliefs["size"].best if "size" in beliefs else "", 0.5)
        disc = x, y, radius * FOCAL * WIDTH / max(depth, 1)
    if "box" in entry and "box" not in beliefs:
        box = read_box(entry["box"], f'object {index}: "box"')
        pixel = pixel or centre_of(box)
    return Detection(beliefs, Attention(size, disc=disc, box=box), position, pixel)


def _is_bookkeeping(key: str, world: World) -> bool:
    return key in world.ignored or str(key).rpartition("_")[2] in (*BOOKKEEPING, "coords")


def _read_beliefs(index: int, entry: Mapping[str, Any], world: World) -> Beliefs:
    beliefs, certain = {}, _certain(world)
    for attribute, values in world.schema.items():
        given = entry.get(attribute)
        if type(given) is str and (known := certain.get(attribute, {}).get(given)):
            beliefs[attribute] = known
            continue
        several = attribute in world.multiple
        labels = given if several and isinstance(given, list | tuple) else [given]
        labels = [] if given is None and attribute in world.optional else labels
        spelt = {value.casefold(): value for value in values}
        meant = [
            spelt.get(str(label).strip().casefold(), "") for label in labels if label is not None
        ]
        if len(meant) < len(labels) or not all(meant):
            choices = ", ".join(values)
            raise DataError(f"object {index}: {attribute} is {given!r}, not one of {choices}")
        shares = {value: float(value in meant) for value in values} if meant else {}
        beliefs[attribute] = Distribution(shares, several)
    return beliefs
