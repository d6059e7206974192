"""CLEVR scene files."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations, islice
from typing import Any

from hps.core.errors import DataError
from hps.scene.objects import Point
from hps.scene.records import read_point
from hps.scene.scene import Scene
from hps.util.files import StrPath
from hps.util.reading import file_name, stream_json
from hps.worlds.clevr.constants import AXES, MARGIN

SAMPLED = 200
"""How many scenes of a file decide along which axes its positions are."""
NO_SCENE = "there is no scene for this picture"
TWO_SCENES = "there are two different scenes for this picture"


def stream_records(path: StrPath) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each scene record with its picture's file name, since indices repeat across splits."""
    records = stream_json(path, "scenes", "CLEVR scene", lambda entry: (file_name(entry), entry))
    first = [*islice(records, 1)]
    if first and _positions(first[0][1]):
        first += islice(records, SAMPLED - 1)
    turned = _along_camera_axes([_positions(record) for _, record in first])
    for name, record in chain(first, records):
        for number, (right, front, up) in enumerate(_positions(record) if turned else ()):
            x, y = (right * AXES["right"][n] + front * AXES["front"][n] for n in (0, 1))
            record["objects"][number]["3d_coords"] = [x, y, up]
        yield name, record


def _positions(record: dict[str, Any]) -> list[Point]:
    """Those of NS-VQA's files, if the record has them in place of "3d_coords"."""
    with suppress(DataError, LookupError, TypeError):
        if not any("3d_coords" in entry for entry in record["objects"]):
            return [read_point(entry["position"], "") for entry in record["objects"]]
    return []


def _along_camera_axes(scenes: list[list[Point]]) -> bool:
    """Whether a file's "position" is (right, front, up) rather than CLEVR's (x, y, z).

    CLEVR keeps objects apart along the camera's axes, so in the true reading few pairs are level.
    """
    gaps = [(a[0] - b[0], a[1] - b[1]) for scene in scenes for a, b in combinations(scene, 2)]

    def level(*axes: Sequence[float]) -> int:
        return sum(abs(x * axis[0] + y * axis[1]) < MARGIN / 2 for x, y in gaps for axis in axes)

    return level(AXES["right"], AXES["front"]) > 3 * level((1, 0), (0, 1)) + 5


def read_records(path: StrPath) -> dict[str, dict[str, Any]]:
    """The scene records by picture file name."""
    records: dict[str, dict[str, Any]] = {}
    for name, record in stream_records(path):
        if records.setdefault(name, record) != record:
            raise DataError(f"{path}: {name}: {TWO_SCENES}")
    return records


def read_scenes(path: StrPath, names: Collection[str] | None = None) -> dict[str, Scene]:
    """The scenes by picture file name: those of `names`, or all."""
    records, scenes = read_records(path), {}
    for name in records if names is None else names:
        try:
            if name not in records:
                raise DataError(NO_SCENE)
            scenes[name] = Scene.from_clevr(records[name])
        except DataError as error:
            raise DataError(f"{path}: {name}: {error}") from None
    return scenes
