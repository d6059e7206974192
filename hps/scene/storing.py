"""A scene as plain JSON data and back, with its doubts and attention maps."""

from __future__ import annotations

import base64
import io
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from hps.scene.hypotheses import Doubt, Recount, Relabel, Reorder
from hps.scene.objects import Attention, Beliefs
from hps.scene.records import LONGEST_SIDE, read_box, read_point, read_relationships
from hps.scene.scene import Detection, Scene
from hps.scene.world import World

if TYPE_CHECKING:
    from hps.scene.scene import Map, Picture

DOUBTS: dict[str, Callable[..., Doubt]] = {
    "Recount": Recount,
    "Relabel": Relabel,
    "Reorder": Reorder,
}
MOST_OBJECTS = 1000


def scene_data(scene: Scene) -> dict[str, Any]:
    return {
        "objects": [_detection_data(found) for found in scene.detections],
        "relationships": {
            d: [list(map(int, o)) for o in each] for d, each in scene.relationships.items()
        },
        "reorders": scene.reorders,
        "changes": [[type(change).__name__, *change] for change in scene.changes],
        "certain": scene.certain,
        "axes": scene.geometry.axes,
        "reliability": scene.reliability,
    }


def scene_from(
    data: Mapping[str, Any],
    world: World,
    picture: Picture | None,
    look: Callable[[Map], Beliefs] | None,
) -> Scene:
    """Data of any other form raises `KeyError`, `TypeError` or `ValueError`."""
    if len(data["objects"]) > MOST_OBJECTS:
        raise ValueError("it has too many objects")
    detections = [_detection_from(entry, world) for entry in data["objects"]]
    relationships = read_relationships(data["relationships"], len(detections), world)
    reorders = [Reorder(*each) for each in data["reorders"]]
    certain, reliability = bool(data["certain"]), float(data.get("reliability", 1))
    axes = data.get("axes", world.geometry.axes)
    geometry = world.geometry.turned(
        {d: read_point([*axes[d], 0], d)[:2] for d in world.geometry.axes}
    )
    scene = Scene(
        detections, relationships, picture, look, reorders, certain, world, reliability, geometry
    )
    changes = tuple(DOUBTS[kind](*fields) for kind, *fields in data["changes"])
    return scene.changed(changes) if changes else scene


def picture_data(picture: Picture) -> str:
    from PIL import Image

    Image.fromarray(picture).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def picture_from(data: str) -> Picture:
    from hps.util.pictures import load_picture

    return load_picture(base64.b64decode(data, validate=True))


def _detection_data(found: Detection) -> dict[str, Any]:
    attention = found.attention
    data: dict[str, Any] = found._asdict()
    data["attention"] = {"size": attention.size, "disc": attention.disc}
    if attention.rectangle:
        data["attention"]["box"] = attention.rectangle
    if attention.coarse is not None:
        encoded = base64.b64encode(attention.coarse.astype("<f4").tobytes()).decode()
        data["attention"] |= {"shape": attention.coarse.shape, "map": encoded}
    return data


def _detection_from(data: Mapping[str, Any], world: World) -> Detection:
    beliefs = world.beliefs(
        {
            a: {v: float(p) for v, p in data["beliefs"][a].items() if world.is_value(a, v)}
            for a in world.schema
            if a in data["beliefs"] or a not in world.optional
        }
    )
    stored, coarse = data["attention"], None
    width, height = map(int, stored["size"])
    if not 0 < min(width, height) <= max(width, height) <= LONGEST_SIDE:
        raise ValueError("an attention map has no plausible size")
    if "map" in stored:
        import numpy as np

        rows, columns = stored["shape"]
        coarse = np.frombuffer(base64.b64decode(stored["map"]), "<f4").reshape(rows, columns).copy()
    disc, position, pixel = (
        None if point is None else read_point(point, "a point")
        for point in (stored["disc"], data["position"], data["pixel"])
    )
    box = read_box(stored["box"], "a box") if "box" in stored else None
    attention = Attention((width, height), coarse, disc, box)
    return Detection(beliefs, attention, position, pixel, float(data["presence"]))
