"""Finding pictures by their image id."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from hps.core.errors import DataError
from hps.util.files import StrPath

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".ppm"}


def find_pictures(folders: Sequence[StrPath]) -> dict[int, Path]:
    """The pictures in and below some folders, by image id: the last number in a file's name."""
    found: dict[int, Path] = {}
    for folder in folders:
        if not Path(folder).is_dir():
            raise DataError(f"{folder}: No such folder")
        for path in sorted(Path(folder).rglob("[!.]*")):
            if path.suffix.lower() not in SUFFIXES:
                continue
            if not (numbers := re.findall(r"[0-9]+", path.stem)):
                raise DataError(f"{path}: a picture's name must end in its image id")
            if (other := found.setdefault(int(numbers[-1][-12:]), path)) != path:
                raise DataError(f"{other} and {path} end in the same image id")
    if not found:
        raise DataError(f"{', '.join(map(str, folders))}: no pictures")
    return dict(sorted(found.items()))
