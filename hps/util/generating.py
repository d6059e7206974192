"""Making a data set picture by picture, so that an interrupted run can go on.

Until the run ends, a journal holds its settings and then a line for each picture, with that
picture's entries for each JSON file. At the end those files are written from it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from hps.core.errors import DataError, HpsError
from hps.util.files import remove_drafts, replacing, require_empty
from hps.util.machine import cores

JOURNAL = ".hps-generate"
MOST_PICTURES = 1_000_000
AT_ONCE = 256


class JsonList(NamedTuple):
    """A file that is one list of entries, with the text before and after them."""

    name: str
    opening: str
    closing: str


def generate_files(
    root: Path,
    count: int,
    settings: Mapping[str, Any],
    make: Callable[[int], Sequence[Sequence[Any]]],
    lists: Sequence[JsonList],
    progress: Callable[[int], None] | None,
) -> None:
    """`make` writes picture number n under `root`, and gives its entries for each of `lists`.
    `settings` has "seed", "dialogs" and whatever else decides what it makes."""
    if not (
        1 <= count <= MOST_PICTURES and settings["seed"] >= 0 and 0 <= settings["dialogs"] <= 100
    ):
        raise HpsError(f"count is 1 to {MOST_PICTURES:,}, dialogs 0 to 100, and seed 0 or more")
    if not is_unfinished(root):
        require_empty(root)
        root.mkdir(parents=True, exist_ok=True)
    with (root / JOURNAL).open("a+b") as journal, ThreadPoolExecutor(cores()) as pool:
        first = _resume(journal, {"format": 1, "count": count, **settings})
        for start in range(first, count, AT_ONCE):
            numbers = range(start, min(start + AT_ONCE, count))
            for number, made in zip(numbers, pool.map(make, numbers), strict=True):
                journal.write(json.dumps(made).encode() + b"\n")
                if progress:
                    progress(number + 1)
        for place, each in enumerate(lists):
            journal.seek(0)
            entries = (x for line in islice(journal, 1, None) for x in json.loads(line)[place])
            with replacing(root / each.name) as draft, draft.open("w", encoding="utf-8") as file:
                file.write(each.opening)
                for number, entry in enumerate(entries):
                    file.write(",\n" * (number > 0) + json.dumps(entry, separators=(",", ":")))
                file.write(f"{each.closing}\n")
    for folder, _, _ in os.walk(root):
        remove_drafts(Path(folder))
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
