"""Writing files so that nothing already there is lost."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hps.core.errors import DataError

StrPath = str | os.PathLike[str]


def require_empty(folder: Path) -> None:
    """Raise unless `folder` is absent or has nothing in it."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DataError(f"{folder}: already exists and is not an empty folder; choose another")


def require_writable(path: StrPath) -> None:
    """Raise now if `path` could not be written at the end of a long job."""
    import tempfile

    target = Path(path).absolute()
    if target.is_dir():
        raise DataError(f"{path}: cannot write: Is a directory")
    try:
        tempfile.TemporaryFile(dir=next(filter(Path.exists, target.parents))).close()
    except OSError as error:
        raise DataError(f"{path}: cannot write: {error.strerror}") from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` when the block ends well."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(f"{target}: cannot write: {error.strerror or error}") from error
