"""Writing files so that nothing already there is lost."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hps.core.errors import DataError

StrPath = str | os.PathLike[str]
DRAFT = ".hps-draft"
"""The ending of a file that is being written."""


def require_empty(folder: Path) -> None:
    """Raise unless `folder` is absent or has nothing in it."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DataError(f"{folder}: already exists and is not an empty folder; choose another")


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Raise, before any work is done, unless each output can be written and is neither an input
    nor another output. Files are compared by identity, so links and other spellings count."""
    named: dict[object, StrPath] = {}
    for output in filter(None, outputs):
        with _blaming(output):
            if _is_stream(output):
                continue
            _require_writable(_target(output))
        if (key := _identity(output)) in named:
            raise DataError(f"{output}: this would overwrite another output; choose another name")
        named[key] = output
    for source in filter(None, inputs) if any(map(os.path.exists, named.values())) else ():
        if clash := named.get(_identity(source)):
            raise DataError(f"{clash}: this would overwrite an input file; choose another name")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Give a temporary file whose content goes to `path` when the block ends well.

    A link keeps pointing where it did, a file keeps its permissions, and a pipe or a device is
    written to. Until the end, whatever is at `path` stays whole.
    """
    with _blaming(path), (_into_stream if _is_stream(path) else _into_file)(path) as draft:
        yield draft


def remove_drafts(folder: Path) -> None:
    """Remove what a killed run was writing in its own folder."""
    for draft in folder.glob(f".*{DRAFT}"):
        draft.unlink()


@contextmanager
def _into_file(path: StrPath) -> Iterator[Path]:
    target = _target(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    earlier = target.stat() if target.exists() else None
    if earlier:
        _require_writable(target)
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}{DRAFT}")
    draft.touch(0o600 if earlier else 0o666, exist_ok=False)
    try:
        yield draft
        if earlier:
            with suppress(OSError, AttributeError):  # only root may give a file away
                os.chown(draft, -1, earlier.st_gid)
                os.chown(draft, earlier.st_uid, -1)
            draft.chmod(stat.S_IMODE(earlier.st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _into_stream(path: StrPath) -> Iterator[Path]:
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        yield (draft := Path(folder, "draft"))
        sys.stdout.flush()
        descriptor = _standard_stream(path)
        sink = os.dup(descriptor) if descriptor else path
        with draft.open("rb") as content, open(sink, "wb") as stream:
            shutil.copyfileobj(content, stream)


def _standard_stream(path: StrPath) -> int | None:
    """1 or 2, if this is the file that standard output or standard error goes to."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _is_stream(path: StrPath) -> bool:
    special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return special or _standard_stream(path) is not None


def _target(path: StrPath) -> Path:
    """The file behind any links."""
    if (target := Path(os.path.realpath(path))).is_symlink():
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
    return target


def _identity(path: StrPath) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def _require_writable(target: Path) -> None:
    import tempfile

    if target.exists():
        target.open("ab").close()
    tempfile.TemporaryFile(dir=next(filter(Path.exists, target.parents))).close()


@contextmanager
def _blaming(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"{path}: cannot write: {error.strerror or error}") from error
