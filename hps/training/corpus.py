"""Labelled pictures on disk, as memory-mapped arrays that fill resumably."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hps.core import camera
from hps.core.errors import DataError
from hps.core.schema import CLEVR, HEIGHT, WIDTH
from hps.perception.detector import CELL
from hps.synth.stage import Stage

MOST_OBJECTS = 16
CHUNK = 100

Example = tuple[NDArray[np.uint8], NDArray[np.uint8], Stage]
"""A picture of the official size, its mask and its stage."""


class Corpus:
    """`count` pictures, with a mask at every fourth pixel and each object's centre and labels."""

    def __init__(self, folder: Path, count: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # `done` is made last. Without it, the other files are the debris of an interrupted start.
        new = not (folder / "done.npy").exists()
        needed, free = count * HEIGHT * WIDTH * 3.1, shutil.disk_usage(folder).free
        if new and needed > free:
            raise DataError(
                f"{folder}: training needs {needed / 1e9:.1f} GB; {free / 1e9:.1f} GB is free"
            )

        def array(name: str, dtype: type, *shape: int) -> np.memmap[Any, Any]:
            path, mode = folder / f"{name}.npy", "w+" if new else "r+"
            return np.lib.format.open_memmap(path, mode, dtype, (count, *shape))

        self.pictures = array("pictures", np.uint8, HEIGHT, WIDTH, 3)
        self.masks = array("masks", np.uint8, HEIGHT // CELL, WIDTH // CELL)
        # These three are indexed by mask value, so that slot 0 is the floor.
        self.centres = array("centres", np.float32, MOST_OBJECTS + 1, 2)
        self.labels = array("labels", np.uint8, MOST_OBJECTS + 1, len(CLEVR))
        self.areas = array("areas", np.int32, MOST_OBJECTS + 1)
        self.done = array("done", np.bool_)

    def __len__(self) -> int:
        return len(self.done)

    def fill(
        self, makers: Sequence[Callable[[], Example]], workers: int, report: Callable[[int], None]
    ) -> None:
        """Make each example that is still missing, and report how many are done."""
        with ThreadPoolExecutor(workers) as pool:
            while len(chunk := np.flatnonzero(~self.done)[:CHUNK].tolist()):
                made = pool.map(lambda index: makers[index](), chunk)
                for index, example in zip(chunk, made, strict=True):
                    self._store(index, *example)
                self.done[chunk] = True
                report(int(self.done.sum()))
        report(len(self))

    def _store(
        self, index: int, picture: NDArray[np.uint8], mask: NDArray[np.uint8], stage: Stage
    ) -> None:
        self.pictures[index] = picture
        self.masks[index] = mask[CELL // 2 :: CELL, CELL // 2 :: CELL]
        self.areas[index] = np.bincount(self.masks[index].ravel(), minlength=MOST_OBJECTS + 1)
        seen = camera.project(stage.centres, stage.eye)
        for slot, body in enumerate(stage.bodies, 1):
            self.centres[index, slot] = seen[slot - 1, :2]
            self.labels[index, slot] = [v.index(getattr(body, a)) for a, v in CLEVR.items()]
