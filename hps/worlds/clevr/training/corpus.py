"""Labelled pictures on disk, as memory-mapped arrays that fill resumably."""

from __future__ import annotations

import math
import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hps.core.errors import DataError
from hps.worlds.clevr.constants import CLEVR, HEIGHT, WIDTH
from hps.worlds.clevr.perception.detector import CELL

MOST_OBJECTS = 16
CHUNK = 100
UNNAMED = 255
"""The label of a value that CLEVR has no name for."""
VIEW = 256
"""The side of a picture for the framing network."""

Example = dict[str, ArrayLike]
"""One row of each array. An array that it leaves out keeps its zeros."""
Fields = Mapping[str, tuple[type, tuple[int, ...]]]

_CELLS, _SLOTS = (HEIGHT // CELL, WIDTH // CELL), MOST_OBJECTS + 1
SCENE_FIELDS: Fields = {
    "pictures": (np.uint8, (HEIGHT, WIDTH, 3)),
    "masks": (np.uint8, _CELLS),
    "marks": (np.uint8, _CELLS),  # how much of each cell is drawn over, of 255
    # The rest are indexed by mask value, so that slot 0 is the floor.
    "centres": (np.float32, (_SLOTS, 2)),
    "radii": (np.float32, (_SLOTS, 2)),  # 0 where they are not known
    "labels": (np.uint8, (_SLOTS, len(CLEVR))),
    "tipped": (np.bool_, (_SLOTS,)),
    "areas": (np.int32, (_SLOTS,)),
}
VIEW_FIELDS: Fields = {
    "pictures": (np.uint8, (VIEW, VIEW, 3)),
    "heights": (np.int32, ()),  # how many rows, about the middle one, show the scene
}


class Corpus:
    """`count` rows of each of some named arrays: `corpus["pictures"][7]`."""

    def __init__(self, folder: Path, count: int, fields: Fields) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # `done` is made last. Without it, the other files are the debris of an interrupted start.
        new = not (folder / "done.npy").exists()
        needed = count * sum(np.dtype(t).itemsize * math.prod(s) for t, s in fields.values())
        if new and needed > (free := shutil.disk_usage(folder).free):
            raise DataError(
                f"{folder}: training needs {needed / 1e9:.1f} GB; {free / 1e9:.1f} GB is free"
            )
        self._arrays: dict[str, np.memmap[Any, Any]] = {}
        for name, (dtype, shape) in {**fields, "done": (np.bool_, ())}.items():
            path = folder / f"{name}.npy"  # a folder of format 1 lacks some
            mode = "w+" if new or not path.exists() else "r+"
            try:
                if mode == "r+":
                    np.load(path, "r")  # to write, a file that was cut would be filled with zeros
                self._arrays[name] = np.lib.format.open_memmap(path, mode, dtype, (count, *shape))
            except (ValueError, EOFError) as error:
                raise DataError(f"{path}: damaged; remove {folder} to make it again") from error

    def __len__(self) -> int:
        return len(self["done"])

    def __getitem__(self, name: str) -> np.ndarray[Any, Any]:
        return self._arrays[name].view(np.ndarray)

    def fill(
        self, makers: Sequence[Callable[[], Example]], workers: int, report: Callable[[int], None]
    ) -> None:
        """Make each example that is still missing, and report how many are done."""
        done = self["done"]
        with ThreadPoolExecutor(workers) as pool:
            while len(chunk := np.flatnonzero(~done)[:CHUNK].tolist()):
                made = pool.map(lambda index: makers[index](), chunk)
                for index, example in zip(chunk, made, strict=True):
                    for name, value in example.items():
                        self[name][index] = value
                done[chunk] = True
                report(int(done.sum()))
        report(len(self))
