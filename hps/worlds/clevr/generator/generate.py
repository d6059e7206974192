"""A whole data set on disk: pictures, masks, scenes and dialogs in the official formats."""

from __future__ import annotations

import json
import os
import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from hps.core.errors import DataError, HpsError
from hps.util.files import StrPath, remove_drafts, replacing, require_empty
from hps.util.machine import cores
from hps.worlds.clevr.constants import OWN_SPLIT
from hps.worlds.clevr.generator.dialogs import generate_dialog
from hps.worlds.clevr.generator.records import to_record
from hps.worlds.clevr.generator.render import OFFICIAL_SIZE, Size, render, visible_arrangement

STREAM = 2
"""Keeps these scenes apart from those that `hps train` renders, whatever the seeds."""
MOST_OBJECTS = 12
MOST_PICTURES = 1_000_000
WIDEST = 4096
JOURNAL = ".hps-generate"
"""Until a run ends: its options, and then a line for each picture with its scene and dialogs."""


def generate(
    folder: StrPath,
    count: int = 100,
    *,
    seed: int = 0,
    dialogs: int = 5,
    objects: tuple[int, int] = (3, 10),
    size: Size = OFFICIAL_SIZE,
    progress: Callable[[int], None] | None = None,
) -> None:
    """Write images/, masks/, scenes.json and dialogs.json into a new or empty folder.

    Picture number n depends on the seed and n alone. A scene of under two objects has no dialogs.
    The same call finishes a run that was interrupted.
    """
    if not (1 <= count <= MOST_PICTURES and seed >= 0 and 0 <= dialogs <= 100):
        raise HpsError(f"count is 1 to {MOST_PICTURES:,}, dialogs 0 to 100, and seed 0 or more")
    if not 0 <= objects[0] <= objects[1] <= MOST_OBJECTS:
        raise HpsError(f"a scene has 0 to {MOST_OBJECTS} objects, not {objects[0]} to {objects[1]}")
    if not all(16 <= side <= WIDEST for side in size):
        raise HpsError(f"a picture's sides are 16 to {WIDEST} pixels, not {size[0]}x{size[1]}")
    root = Path(folder)
    settings: dict[str, Any] = {"format": 1, "count": count, "seed": seed, "dialogs": dialogs}
    settings |= {"objects": objects, "size": size}
    if not is_unfinished(root):
        require_empty(root)
        root.mkdir(parents=True, exist_ok=True)

    def make(index: int) -> tuple[dict[str, Any], dict[str, Any]]:
        rng = np.random.default_rng([STREAM, seed, index])
        stage = visible_arrangement(rng, int(rng.integers(objects[0], objects[1] + 1)))
        name = f"CLEVR_{OWN_SPLIT}_{index:06d}.png"
        for kind, pixels in zip(("images", "masks"), render(stage, rng, size), strict=True):
            with replacing(root / kind / name) as draft:
                Image.fromarray(pixels).save(draft, "PNG", compress_level=3)
        header = {"image_index": index, "image_filename": name, "split": OWN_SPLIT}
        record, chooser = to_record(stage, size), random.Random(int(rng.integers(1 << 62)))
        talks = [generate_dialog(record, chooser) for _ in range(dialogs * (len(stage.bodies) > 1))]
        return header | record, header | {"dialogs": talks}

    with (root / JOURNAL).open("a+b") as journal, ThreadPoolExecutor(cores()) as pool:
        for start in range(_resume(journal, settings), count, 256):
            for index, made in enumerate(pool.map(make, range(count)[start : start + 256]), start):
                parts = (json.dumps(entry, separators=(",", ":")) for entry in made)
                journal.write("\t".join(parts).encode() + b"\n")
                if progress:
                    progress(index + 1)
        info = {"split": OWN_SPLIT, "version": "1.0", "generator": "hps generate", "seed": seed}
        opening = f'{{"info": {json.dumps(info)}, "scenes": ['
        _write_list(root / "scenes.json", opening, _column(journal, 0), "]}\n")
        _write_list(root / "dialogs.json", "[", _column(journal, 1), "]\n")
    for each in (root, root / "images", root / "masks"):
        remove_drafts(each)
    (root / JOURNAL).unlink()


def is_unfinished(folder: Path) -> bool:
    """Whether a run was interrupted in this folder."""
    return (folder / JOURNAL).exists()


def _resume(journal: BinaryIO, settings: dict[str, Any]) -> int:
    """Cut the journal back to its last whole line, and give how many pictures it has."""
    journal.seek(0)
    header, first = json.dumps(settings).encode() + b"\n", journal.readline()
    if first.endswith(b"\n") and first != header:
        raise DataError(
            f"{Path(journal.name).parent}: holds an unfinished run with other options,"
            f" {first.decode(errors='replace').strip()}; repeat those or choose another folder"
        )
    whole = [len(line) for line in journal if line.endswith(b"\n")]
    journal.truncate(len(header) + sum(whole) if first == header else 0)
    journal.seek(0, os.SEEK_END)
    journal.write(b"" if first == header else header)
    journal.flush()
    return len(whole)


def _column(journal: BinaryIO, number: int) -> Iterator[str]:
    journal.seek(0)
    return (line.decode().rstrip("\n").split("\t")[number] for line in islice(journal, 1, None))


def _write_list(path: Path, opening: str, entries: Iterable[str], closing: str) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(opening)
        file.writelines(",\n" * (number > 0) + entry for number, entry in enumerate(entries))
        file.write(closing)
