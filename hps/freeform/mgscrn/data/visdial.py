"""VisDial's dialogs, dense annotations, subsets and submitted ranks."""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hps.core.errors import DataError
from hps.util.files import StrPath, replacing
from hps.util.reading import read_json, read_text

MOST_ROUNDS, MOST_OPTIONS = 100, 1000

Key = tuple[int, int]
"""An image id and a round, which counts from 1."""


class Round(NamedTuple):
    question: str
    answer: str | None
    """None in the last round of a test dialog."""
    options: Sequence[int] | None = None
    """Places in the dialog's pool of answers."""
    truth: int | None = None
    """The place of the answer among the options."""


class Dialog(NamedTuple):
    image_id: int
    caption: str
    rounds: Sequence[Round]
    pool: Sequence[str]
    """All answers of the file."""

    def options(self, number: int) -> list[str]:
        """The candidate answers of `rounds[number]`, if it has any."""
        return [self.pool[place] for place in self.rounds[number].options or ()]


@contextmanager
def _blaming(path: StrPath, place: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise DataError(f'{path}: {place}: "{error.args[0]}" is missing') from None
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise DataError(f"{path}: {place}: {error}") from None


def _whole(value: Any, name: str, end: float = 2**63) -> int:
    """A number from 0 to below `end`, also where it was saved as 5.0 or "5"."""
    if type(value) is not int:
        written = str(value).strip().removesuffix(".0")
        if not written.isdecimal():
            raise ValueError(f'"{name}" must be a whole number, not {value!r:.40}')
        value = int(written)
    if not 0 <= value < end:
        raise ValueError(f'"{name}" is {value}, which is out of range')
    return value


def _compact(record: dict[str, Any]) -> dict[str, Any]:
    """Shrink a round as soon as it is parsed. As lists, train's options would take 4 GB."""
    if isinstance(options := record.get("answer_options"), list):
        try:
            record["answer_options"] = array("I", options)
        except (TypeError, OverflowError):
            record["answer_options"] = array("I", [_whole(n, "an option", 2**32) for n in options])
    return record


def read_visdial(path: StrPath) -> list[Dialog]:
    """The dialogs of a v0.9 or v1.0 train, val or test file, with or without options."""
    try:
        content = json.loads(Path(path).read_bytes(), object_hook=_compact)
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: not a valid VisDial file: {error}") from error
    data = content.get("data") if isinstance(content, dict) else None
    parts = ("questions", "answers", "dialogs")
    if not isinstance(data, dict) or not all(isinstance(data.get(key), list) for key in parts):
        raise DataError(f'{path}: not a VisDial file, whose "data" holds {", ".join(parts)}')
    questions, answers = ([_text(path, text) for text in data[key]] for key in parts[:2])
    dialogs = []
    for number, entry in enumerate(data["dialogs"]):
        with _blaming(path, f"dialog {number}"):
            rounds = [_round(each, questions, answers) for each in entry["dialog"]]
            if len(rounds) > MOST_ROUNDS:
                raise ValueError(f"it has {len(rounds):,} rounds, and the limit is {MOST_ROUNDS}")
            if any(each.answer is None for each in rounds[:-1]):
                raise ValueError('only the last round may lack an "answer"')
            options = b"".join(each.get("answer_options") or b"" for each in entry["dialog"])
            if options:
                _whole(int(np.frombuffer(options, np.uint32).max()), "an option", len(answers))
            image_id = _whole(entry["image_id"], "image_id")
            dialogs.append(Dialog(image_id, _text(path, entry["caption"]), rounds, answers))
    if not dialogs:
        raise DataError(f"{path}: it has no dialogs")
    return dialogs


def _text(path: StrPath, value: Any) -> str:
    if type(value) not in (str, int):
        raise DataError(f"{path}: questions, answers and captions are text, unlike {value!r:.40}")
    return str(value)


def _round(record: Any, questions: list[str], answers: list[str]) -> Round:
    question = questions[_whole(record["question"], "question", len(questions))]
    options, answer, truth = record.get("answer_options") or None, record.get("answer"), None
    if options and len(options) > MOST_OPTIONS:
        raise ValueError(f"a round has {len(options):,} options, and the limit is {MOST_OPTIONS:,}")
    if answer is not None:
        answer = _whole(answer, "answer", len(answers))
    if options and record.get("gt_index") is not None:
        truth = _whole(record["gt_index"], "gt_index", len(options))
        if answer not in (None, options[truth]):
            raise ValueError('"gt_index" does not point at the "answer"; it counts from 0')
        answer = _whole(options[truth], "an option", len(answers))
    elif options and answer is not None:
        if answer not in options:
            raise ValueError('an "answer" is not among its "answer_options"')
        truth = options.index(answer)
    return Round(question, None if answer is None else answers[answer], options, truth)


def write_visdial(path: StrPath, dialogs: Iterable[Dialog], split: str) -> None:
    questions: dict[str, int] = {}
    answers: dict[str, int] = {}

    def written(dialog: Dialog, number: int) -> dict[str, Any]:
        question, answer, options, truth = dialog.rounds[number]
        record: dict[str, Any] = {"question": questions.setdefault(question, len(questions))}
        if answer is not None:
            record["answer"] = answers.setdefault(answer, len(answers))
        if options:
            places = [answers.setdefault(text, len(answers)) for text in dialog.options(number)]
            record["answer_options"] = places
        return record if truth is None else record | {"gt_index": truth}

    entries = [
        {
            "image_id": dialog.image_id,
            "caption": dialog.caption,
            "dialog": [written(dialog, number) for number in range(len(dialog.rounds))],
        }
        for dialog in dialogs
    ]
    data = {"questions": list(questions), "answers": list(answers), "dialogs": entries}
    write_json(path, {"version": "1.0", "split": split, "data": data})


def write_json(path: StrPath, content: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8")


def _by_round(path: StrPath, what: str, *names: str) -> dict[Key, NDArray[np.float64]]:
    content = read_json(path)
    if not isinstance(content, list) or not content:
        raise DataError(f"{path}: not a file of {what}, which is a list with an entry for a round")
    rows: dict[Key, NDArray[np.float64]] = {}
    for number, entry in enumerate(content):
        with _blaming(path, f"entry {number}"):
            key = _whole(entry["image_id"], "image_id"), _whole(entry["round_id"], "round_id")
            name = next((name for name in names if name in entry), names[0])
            row = np.array(entry[name], np.float64)
            if key[1] == 0:
                raise ValueError('"round_id" counts from 1')
            if row.ndim != 1 or not (np.isfinite(row) & (row >= 0)).all():
                raise ValueError(f'"{name}" must be a list of numbers, none of them negative')
            if not np.array_equal(rows.setdefault(key, row), row):
                raise ValueError(f"an earlier entry is also for image {key[0]}, round {key[1]}")
    return rows


def read_dense(path: StrPath) -> dict[Key, NDArray[np.float64]]:
    """The relevance of each option, in the rounds that were annotated."""
    return _by_round(path, "dense annotations", "gt_relevance", "relevance")


def read_ranks(path: StrPath) -> dict[Key, NDArray[np.int64]]:
    """A submission: the rank of each option, 1 being the best."""
    rows = _by_round(path, "ranks", "ranks")
    for (image_id, number), row in rows.items():
        if not np.array_equal(np.sort(row), np.arange(1, len(row) + 1)):
            raise DataError(
                f"{path}: image {image_id}, round {number}:"
                f" the ranks must be 1 to {len(row)}, each once"
            )
    return {key: row.astype(np.int64) for key, row in rows.items()}


def write_ranks(path: StrPath, ranks: Iterable[tuple[Key, NDArray[np.int64]]]) -> None:
    write_json(path, [{"image_id": i, "round_id": n, "ranks": r.tolist()} for (i, n), r in ranks])


def split_list_name(spec: StrPath) -> tuple[Path, str]:
    """The file and the name of FILE:NAME. The name may be empty."""
    path, _, name = str(spec).rpartition(":")
    return (Path(path), name) if path and not Path(spec).exists() else (Path(spec), "")


def read_ids(spec: StrPath) -> set[int]:
    """The image ids of a JSON list, a dialog file, or a text with one to a line. As FILE:NAME,
    those of one list among several."""
    path, name = split_list_name(spec)
    text = read_text(path)
    content = read_json(path) if text.lstrip().startswith(("[", "{")) else text.split()
    with _blaming(path, "not a list of image ids"):
        if isinstance(content, dict):
            lists = {key.lower(): value for key, value in content.items()}
            if "data" not in lists and name.lower() not in lists:
                raise DataError(f"{path}: add the name of a list, as in :{' or :'.join(lists)}")
            content = lists["data"]["dialogs"] if "data" in lists else lists[name.lower()]
        return {_whole(x["image_id"] if isinstance(x, dict) else x, "image_id") for x in content}
