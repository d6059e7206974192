"""Stages to and from CLEVR scene records."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from hps.core.errors import DataError
from hps.worlds.clevr import camera
from hps.worlds.clevr.constants import AXES, CLEVR
from hps.worlds.clevr.generator.sampler import Arrangement, Body
from hps.worlds.clevr.records import read_scene, relate_positions


def to_record(stage: Arrangement, size: tuple[int, int]) -> dict[str, Any]:
    """The scene record of a stage, in a picture of this size."""
    centres = stage.centres.tolist()
    seen = camera.project(stage.centres, stage.eye, size).tolist()
    objects = [
        {attribute: getattr(body, attribute) for attribute in CLEVR}
        | {
            "rotation": body.rotation,
            "3d_coords": centre,
            "pixel_coords": [round(x), round(y), depth],
        }
        for body, centre, (x, y, depth) in zip(stage.bodies, centres, seen, strict=True)
    ]
    directions = {name: list(axis) for name, axis in AXES.items()}
    return {
        "objects": objects,
        "relationships": relate_positions(centres),
        "directions": directions,
    }


def from_record(record: Mapping[str, Any], size: tuple[int, int]) -> Arrangement:
    """The stage of a scene record. Records have no camera, so one is fitted to their pixels."""
    bodies, pixels = [], []
    for thing in read_scene(record).objects:
        rotation = record["objects"][thing.index].get("rotation", 0.0)
        if not (thing.position and thing.pixel and isinstance(rotation, int | float)):
            raise DataError(
                f'object {thing.index} needs numbers for "3d_coords" and "pixel_coords"'
            )
        size_, color, material, shape = (thing[attribute] for attribute in CLEVR)
        bodies.append(Body(size_, color, material, shape, *thing.position[:2], rotation))
        pixels.append(thing.pixel[:2])
    centres, target = Arrangement(tuple(bodies), camera.HOME).centres, np.reshape(pixels, (-1, 2))

    def misfit(eye: camera.Floats) -> camera.Floats:
        """Pixel errors, and a pull toward home for when there are too few objects to tell."""
        return np.append(camera.project(centres, eye, size)[:, :2] - target, eye - camera.HOME)

    eye = camera.HOME
    for _ in range(6):  # Gauss-Newton
        slopes = np.stack([misfit(eye + 1e-4 * d) - misfit(eye) for d in np.eye(3)], axis=1) / 1e-4
        eye = eye - np.linalg.lstsq(slopes, misfit(eye), rcond=None)[0]
    if not np.abs(misfit(eye)[:-3]).max(initial=0) < size[0] / 80:
        raise DataError(
            f'its "pixel_coords" do not fit its "3d_coords" in a {size[0]}x{size[1]} picture'
            " from CLEVR's camera"
        )
    return Arrangement(tuple(bodies), eye)
