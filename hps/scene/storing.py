"""A scene as plain JSON data and back, with its doubts and attention maps."""

from __future__ import annotations

import base64
import io
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from hps.scene.hypotheses import Doubt, Recount, Relabel, Reorder
from hps.scene.objects import Attention, Distribution
from hps.scene.scene import Beliefs, Detection, Scene
from hps.scene.world import World
from hps.worlds.clevr.records import MOST_OBJECTS, read_point, read_relationships

if TYPE_CHECKING:
    from hps.scene.scene import Map, Picture

DOUBTS: dict[str, Callable[..., Doubt]] = {
    "Recount": Recount,
    "Relabel": Relabel,
    "Reorder": Reorder,
}
WIDEST = 32_000


def scene_data(scene: Scene) -> dict[str, Any]:
    return {
        "objects": [_detection_data(found) for found in scene.detections],
        "relationships": {
            d: [list(map(int, o)) for o in each] for d, each in scene.relationships.items()
        },
        "reorders": scene.reorders,
        "changes": [[type(change).__name__, *change] for change in scene.changes],
        "certain": scene.certain,
        "reliability": scene.reliability,
    }


def scene_from(
    data: Mapping[str, Any],
    world: World,
    picture: Picture | None,
    look: Callable[[Map], Beliefs] | None,
) -> Scene:
    """Data of any other form raises `KeyError`, `TypeError` or `ValueError`."""
    if len(data["objects"]) > 10 * MOST_OBJECTS:
        raise ValueError("it has too many objects")
    detections = [_detection_from(entry, world) for entry in data["objects"]]
    relationships = read_relationships(data["relationships"], len(detections))
    reorders = [Reorder(*each) for each in data["reorders"]]
    certain, reliability = bool(data["certain"]), float(data.get("reliability", 1))
    scene = Scene(detections, relationships, picture, look, reorders, certain, world, reliability)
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
    data = found._asdict() | {"attention": {"size": attention.size, "disc": attention.disc}}
    if attention.coarse is not None:
        encoded = base64.b64encode(attention.coarse.astype("<f4").tobytes()).decode()
        data["attention"] |= {"shape": attention.coarse.shape, "map": encoded}
    return data


def _detection_from(data: Mapping[str, Any], world: World) -> Detection:
    beliefs = {
        attribute: Distribution(
            {v: float(p) for v, p in data["beliefs"][attribute].items() if v in values}
        )
        for attribute, values in world.schema.items()
    }
    stored, coarse = data["attention"], None
    width, height = map(int, stored["size"])
    if not 0 < min(width, height) <= max(width, height) <= WIDEST:
        raise ValueError("an attention map has no plausible size")
    if "map" in stored:
        import numpy as np

        rows, columns = stored["shape"]
        coarse = np.frombuffer(base64.b64decode(stored["map"]), "<f4").reshape(rows, columns).copy()
    disc, position, pixel = (
        None if point is None else read_point(point, "a point")
        for point in (stored["disc"], data["position"], data["pixel"])
    )
    attention = Attention((width, height), coarse, disc)
    return Detection(beliefs, attention, position, pixel, float(data["presence"]))
