"""CLEVR and CLEVR-Humans question files, with or without answers and programs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from hps.util.dialogs import Dialog, PictureDialogs, Round
from hps.util.files import StrPath
from hps.util.reading import ANSWER_KEYS, UNKNOWN, answer_of, field, file_name, stream_json

NUMBER_COMPARISONS = ("equal_integer", "less_than", "greater_than")


def stream_questions(path: StrPath) -> Iterator[PictureDialogs]:
    """The questions of a file, each as a dialog of one round with no caption."""
    return stream_json(path, "questions", "CLEVR question", _entry)


def _entry(entry: Any) -> PictureDialogs:
    name, question = file_name(entry), field(entry, "question", str)
    answer = None if all(entry.get(key) is None for key in ANSWER_KEYS) else answer_of(entry)
    asked = Round(question, answer, _family(entry), "none")
    return PictureDialogs(name, str(entry.get("split", "")), [Dialog(None, [asked])])


def _family(entry: Any) -> str:
    """One of the five kinds that papers report, by the last step of the question's program."""
    try:
        last = entry["program"][-1]
        function = str(last.get("function") or last["type"])
    except (LookupError, TypeError, AttributeError):
        return UNKNOWN
    if function in NUMBER_COMPARISONS:
        return "compare-number"
    verb = function.partition("_")[0]
    return {"equal": "compare-attribute", "query": "query-attribute"}.get(verb, function)
