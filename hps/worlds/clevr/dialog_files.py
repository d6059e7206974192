"""CLEVR-Dialog files, with or without their `graph` and `template` fields."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hps.util.dialogs import Dialog, PictureDialogs, Round
from hps.util.files import StrPath
from hps.util.reading import UNKNOWN, answer_of, field, file_name, stream_json


def stream_dialogs(path: StrPath) -> Iterator[PictureDialogs]:
    """The entries of a file, one at a time."""
    return stream_json(path, "dialogs", "CLEVR-Dialog", _entry)


def read_dialogs(path: StrPath) -> list[PictureDialogs]:
    return list(stream_dialogs(path))


def _entry(entry: Any) -> PictureDialogs:
    name, dialogs = file_name(entry), field(entry, "dialogs", list)
    return PictureDialogs(name, str(entry.get("split", "")), [_dialog(each) for each in dialogs])


def _dialog(dialog: Any) -> Dialog:
    rounds = []
    for number, asked in enumerate(field(dialog, "dialog", list)):
        question, family = field(asked, "question", str), str(asked.get("template") or UNKNOWN)
        rounds.append(Round(question, answer_of(asked), family, _distance(dialog, number, family)))
    return Dialog(field(dialog, "caption", str), rounds)


def _distance(dialog: Any, number: int, family: str) -> str:
    if family.endswith("-other"):
        return "all"
    try:
        dependence = dialog["graph"]["history"][number + 1]["dependence"]
        return "none" if dependence is None else str(number - dependence)
    except (LookupError, TypeError):
        if family.endswith(("-imm", "-imm2", "-group")):
            return "1"
        return "none" if family.endswith(("-attribute", "-all")) else UNKNOWN
