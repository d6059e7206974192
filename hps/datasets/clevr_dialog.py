"""CLEVR-Dialog files, with or without their `graph` and `template` fields."""

from __future__ import annotations

from typing import Any, NamedTuple

from hps.core.errors import DataError
from hps.core.files import StrPath
from hps.datasets.reading import file_name, read_json

UNKNOWN = "unknown"


class Round(NamedTuple):
    question: str
    answer: str | int
    family: str
    distance: str
    """How many turns back the question refers: a number, "none", "all" or "unknown"."""


class Dialog(NamedTuple):
    caption: str
    rounds: list[Round]


class PictureDialogs(NamedTuple):
    picture: str
    split: str
    dialogs: list[Dialog]


def read_dialogs(path: StrPath) -> list[PictureDialogs]:
    content = read_json(path)
    if not isinstance(content, list):
        raise DataError(
            f"{path}: not a CLEVR-Dialog file, which is a list with an entry for each picture"
        )
    entries = []
    for number, entry in enumerate(content):
        try:
            name = file_name(entry)
            dialogs = [_dialog(dialog) for dialog in _field(entry, "dialogs", list)]
        except DataError as error:
            raise DataError(f"{path}: entry {number}: {error}") from None
        entries.append(PictureDialogs(name, str(entry.get("split", "")), dialogs))
    return entries


def _field(record: Any, key: str, *types: type) -> Any:
    value = record.get(key) if isinstance(record, dict) else None
    if not isinstance(value, types):
        wanted = " or ".join(kind.__name__ for kind in types)
        raise DataError(f'"{key}" is missing' if value is None else f'"{key}" must be a {wanted}')
    return value


def _dialog(dialog: Any) -> Dialog:
    rounds = []
    for number, asked in enumerate(_field(dialog, "dialog", list)):
        question, answer = _field(asked, "question", str), _field(asked, "answer", str, int, float)
        family = str(asked.get("template") or UNKNOWN)
        rounds.append(Round(question, _answer(answer), family, _distance(dialog, number, family)))
    return Dialog(_field(dialog, "caption", str), rounds)


def _answer(given: str | float) -> str | int:
    if isinstance(given, bool):
        return "yes" if given else "no"
    text = str(given).strip().lower()
    whole = text.removesuffix(".0")
    return int(whole) if whole.isdecimal() and len(whole) < 10 else text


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
