"""Reading JSON files, whole or entry by entry, with errors that name them."""

from __future__ import annotations

import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import ijson  # type: ignore[import-untyped, unused-ignore]

from hps.core.errors import DataError
from hps.core.files import StrPath

T = TypeVar("T")
UNKNOWN = "unknown"


def read_json(path: StrPath) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: not valid JSON: {error}") from error


def stream_json(path: StrPath, key: str, kind: str, read: Callable[[Any], T]) -> Iterator[T]:
    """`read` of each entry of a list, which is the whole file or stands under `key`.

    Only one entry is in memory at a time. `kind` is what errors call such a file.
    """
    number = -1
    try:
        with open(path, "rb") as file:
            head = file.peek()
            encoding = json.detect_encoding(head)
            opening = head.decode(encoding, "ignore").lstrip()
            prefix = "item" if opening.startswith("[") else f"{key}.item"
            text = io.TextIOWrapper(file, encoding, newline="")
            utf8 = SimpleNamespace(read=lambda size: text.read(size).encode())
            for entry in ijson.items(utf8, prefix, use_float=True):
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
    text = str(field(record, "answer", str, int, float)).strip().lower()
    whole = text.removesuffix(".0")
    if whole.isdecimal() and len(whole) < 10:
        return int(whole)
    return {"true": "yes", "false": "no"}.get(text, text)


def file_name(entry: Any) -> str:
    """An entry's picture, which must lie in the folder that the user names."""
    name = entry.get("image_filename") if isinstance(entry, dict) else None
    if not isinstance(name, str) or not name:
        raise DataError('it has no "image_filename"')
    if (path := Path(name)).anchor or ".." in path.parts or "\0" in name:
        raise DataError(f'"image_filename" must stay inside the picture folder, unlike {name!r}')
    return name
