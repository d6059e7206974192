"""CLEVR scene files."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from hps.core.errors import DataError
from hps.core.files import StrPath
from hps.core.scene import Scene
from hps.datasets.reading import file_name, stream_json

NO_SCENE = "there is no scene for this picture"
TWO_SCENES = "there are two different scenes for this picture"


def stream_records(path: StrPath) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each scene record with its picture's file name, since indices repeat across splits."""
    return stream_json(path, "scenes", "CLEVR scene", lambda entry: (file_name(entry), entry))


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
