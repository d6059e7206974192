"""CLEVR scene files."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from hps.core.errors import DataError
from hps.core.files import StrPath
from hps.core.scene import Scene
from hps.datasets.reading import file_name, read_json


def read_records(path: StrPath) -> dict[str, dict[str, Any]]:
    """The scene records by picture file name, since indices repeat across splits."""
    content = read_json(path)
    entries = content.get("scenes") if isinstance(content, dict) else content
    if not isinstance(entries, list) or not entries:
        raise DataError(f'{path}: not a CLEVR scene file: it has no list of "scenes"')
    records: dict[str, dict[str, Any]] = {}
    for number, entry in enumerate(entries):
        try:
            if records.setdefault(name := file_name(entry), entry) != entry:
                raise DataError(f"an earlier, different scene is also for {name}")
        except DataError as error:
            raise DataError(f"{path}: scene {number}: {error}") from None
    return records


def read_scenes(path: StrPath, names: Collection[str] | None = None) -> dict[str, Scene]:
    """The scenes by picture file name: those of `names`, or all."""
    records, scenes = read_records(path), {}
    for name in records if names is None else names:
        try:
            if name not in records:
                raise DataError("there is no scene for this picture")
            scenes[name] = Scene.from_clevr(records[name])
        except DataError as error:
            raise DataError(f"{path}: {name}: {error}") from None
    return scenes
