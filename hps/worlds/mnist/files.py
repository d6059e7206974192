"""MNIST Dialog's file: one JSON object with a list of examples for each split."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hps.core.errors import HpsError
from hps.util.dialogs import Dialog, PictureDialogs, Round
from hps.util.files import StrPath
from hps.util.reading import UNKNOWN, field, stream_json
from hps.worlds.mnist.constants import COUNTS

SAMPLES = Path(__file__).with_name("samples")
"""Bundled pictures of digits that we drew: images/, scenes.json and dialogs.json."""
SPLITS = ("train", "valid", "test")
FAMILIES = {
    "Qa": "are there",
    "Qb": "how many",
    "Qc": "attribute",
    "Qd": "neighbour",
    "Qe": "others",
}


def picture_name(split: str, number: int) -> str:
    return f"{split}/{number:05d}.jpg"


def stream_examples(path: StrPath, split: str = "test") -> Iterator[PictureDialogs]:
    """The examples of a split, each one dialog. A count is an `int`, a digit's number a string."""
    if split not in SPLITS:
        raise HpsError(f"the split is {', '.join(SPLITS)}, not {split!r}")
    return stream_json(path, f"{split}Examples", "MNIST Dialog", partial(_example, split))


def _example(split: str, example: Any) -> PictureDialogs:
    name = picture_name(split, field(example, "img", int))
    rounds = [_round(asked) for asked in field(example, "qa", list)]
    return PictureDialogs(name, str(example.get("split", split)), [Dialog(None, rounds)])


def _round(asked: Any) -> Round:
    question, answer = field(asked, "question", str), field(asked, "answer", str, int)
    about, said = asked.get("metaInfo") or "", str(answer).strip().lower()
    family = FAMILIES.get(str(about[0] if isinstance(about, list) else about)[:2], UNKNOWN)
    counts = question.strip().lower().startswith(("how many", "are there"))
    number = COUNTS.index(said) if said in COUNTS else int(said) if said.isdecimal() else None
    return Round(
        question, said if number is None else number if counts else str(number), family, UNKNOWN
    )
