"""Reading JSON files, whole or entry by entry, with errors that name them."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import ijson  # type: ignore[import-untyped, unused-ignore]

from hps.core.errors import DataError
from hps.util.files import StrPath

T = TypeVar("T")
UNKNOWN = "unknown"
PICTURE_KEYS = ("image_filename", "image_path")
ANSWER_KEYS = ("answer", "ground_truth")


def read_text(path: StrPath) -> str:
    try:
        content = Path(path).read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise DataError(f"{path}: not text: {error}") from error


def read_json(path: StrPath) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: not valid JSON: {error}") from error


def stream_json(path: StrPath, key: str, kind: str, read: Callable[[Any], T]) -> Iterator[T]:
    """`read` of each entry of a list, which is the whole file or stands under `key`; or of each
    line of a JSON Lines file.

    Only one entry is in memory at a time. `kind` is what errors call such a file.
    """
    number = -1
    try:
        with io.BufferedReader(io.FileIO(path), 1 << 16) as file:
            head = file.peek()
            encoding = json.detect_encoding(head)
            opening = head.decode(encoding, "ignore").lstrip()
            lines = _is_entry(opening.partition("\n")[0])
            prefix = "" if lines else "item" if opening.startswith("[") else f"{key}.item"
            text = io.TextIOWrapper(file, encoding, newline="")
            utf8 = SimpleNamespace(read=lambda size: text.read(size).encode())
            for entry in ijson.items(utf8, prefix, use_float=True, multiple_values=lines):
                number += 1
                yield read(entry)
    except DataError as error:
        raise DataError(f"{path}: entry {number}: {error}") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except (ijson.JSONError, ValueError, RecursionError) as error:
        where = f", after entry {number}" if number >= 0 else ""
        raise DataError(f"{path}: not valid JSON{where}: {_fault(error)}") from error
    if number < 0:
        raise DataError(f'{path}: not a {kind} file: it has no list of "{key}"')


def _is_entry(line: str) -> bool:
    """Whether a file's first line is one whole entry, which names its picture."""
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(entry, dict) and any(name in entry for name in PICTURE_KEYS)


def _fault(error: Exception) -> str:
    """In one line, what ijson says in three: the cause, the text around it, and an arrow."""
    said = error.args[0] if isinstance(error, ijson.JSONError) and error.args else str(error)
    cause, *rest = (said.decode(errors="replace") if isinstance(said, bytes) else said).split("\n")
    near = " ".join(rest[0].split()) if rest else ""
    return cause.rstrip(".") + (f", near {near!r}" if near else "")


def field(record: Any, key: str, *types: type) -> Any:
    """A record's value under `key`, which must be of one of the types."""
    value = record.get(key) if isinstance(record, dict) else None
    if not isinstance(value, types):
        wanted = " or ".join(kind.__name__ for kind in types)
        raise DataError(f'"{key}" is missing' if value is None else f'"{key}" must be a {wanted}')
    return value


def answer_of(record: Any) -> str | int:
    """A record's answer as an agent gives it: a number, or a word in lower case."""
    key = next((key for key in ANSWER_KEYS if record.get(key) is not None), "answer")
    text = str(field(record, key, str, int, float)).strip().lower()
    whole = text.removesuffix(".0")
    if whole.isdecimal() and len(whole) < 10:
        return int(whole)
    return {"true": "yes", "false": "no"}.get(text, text)


def file_name(entry: Any) -> str:
    """An entry's picture, which must lie in the folder that the user names."""
    name = entry.get("image_filename") if isinstance(entry, dict) else None
    if name is None and isinstance(entry, dict) and isinstance(entry.get("image_path"), str):
        # A path on someone's machine. `locate` finds out how much of it lies in the folder.
        parts = re.split(r"[/\\:]", entry["image_path"].rpartition("../")[2])
        name = "/".join(part for part in parts if part not in ("", ".", ".."))
    if not isinstance(name, str) or not name:
        raise DataError('it has no "image_filename"')
    if (path := Path(name)).anchor or ".." in path.parts or "\0" in name:
        raise DataError(f'"image_filename" must stay inside the picture folder, unlike {name!r}')
    return name


def locate(folder: StrPath, name: str) -> Path:
    """An entry's picture. "images/a.png" is found whether `folder` is images/ or holds it."""
    parts = name.split("/")
    places = [Path(folder, *parts[start:]) for start in range(len(parts))]
    return next((place for place in places if place.exists()), places[0])
