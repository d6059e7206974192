"""Finished chunks on disk, from which an interrupted run goes on.

A result is filed under a hash of all that went into it, so it is never found by a run with other
questions, pictures, settings, weights or code.
"""

from __future__ import annotations

import hashlib
import logging
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import hps
from hps.bench.tally import Result
from hps.bench.task import Task
from hps.core.errors import DataError
from hps.plugins import GROUP
from hps.util.files import replacing
from hps.util.machine import cache_folder

LIBRARIES = ("lark", "numpy", "pillow", "rapidfuzz", "torch")
KEPT = 30 * 24 * 3600
"""Seconds after which an abandoned run's results are removed."""

log = logging.getLogger("hps.bench")


class CacheFile(NamedTuple):
    """The place of one chunk's result."""

    path: Path

    def read(self) -> Result | None:
        try:
            return Result.from_json(self.path.read_bytes())
        except (OSError, ValueError, LookupError, TypeError):
            return None  # absent, or cut short by a power failure

    def write(self, result: Result) -> None:
        # A full disk, or an identical run that has just ended, is no reason to end this one.
        with suppress(DataError), replacing(self.path) as draft:
            draft.write_text(result.to_json(), encoding="utf-8")


class Cache(NamedTuple):
    folder: Path

    @staticmethod
    def open(identity: str) -> Cache | None:
        """The cache of a run. None, with a warning, where the cache cannot be written to."""
        runs = cache_folder() / "runs"
        try:
            runs.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=runs).close()
        except OSError as error:
            log.warning("%s: %s, so this run could not be resumed", runs, error.strerror)
            return None
        for folder in runs.iterdir():
            with suppress(OSError):
                if folder.stat().st_mtime < time.time() - KEPT:
                    shutil.rmtree(folder)
        installed = (each for name in LIBRARIES for each in metadata.distributions(name=name))
        return Cache(runs / _hash(identity, sys.version, *(each.version for each in installed)))

    def page(self, number: int, pictures: Iterable[Path], machinery: object) -> CacheFile:
        """`machinery` tells apart the devices and precisions that perception may run with."""
        return CacheFile(
            self.folder / f"{number}-{_hash(machinery, *map(_content, pictures))}.json"
        )

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def identity_of(task: Task, data: str) -> str:
    """A hash of the data's digest, the settings, the weights and the code, alike on any machine."""
    packages = ["hps", "hps.grammar", "hps.memory", "hps.primitives"]
    parts: list[object] = [data, hps.__version__, task.images is None]
    for entry in metadata.entry_points(group=GROUP) if task.plugins else ():
        if entry.name in task.plugins:
            packages.append(entry.module.partition(".")[0])
            parts += [entry.value, entry.dist and entry.dist.version]
    files = [file for package in packages for file in _files(package)]
    files += [Path(task.perception)] if task.perception else []
    settings = replace(task, images=None, perception=None, device="", plugins=[*task.plugins])
    return _hash(*parts, settings, *sorted(set(map(_content, files))))


def _files(package: str) -> Iterator[Path]:
    """The code and data of an imported module or package."""
    module = sys.modules[package]
    top = [Path(module.__file__)] if module.__file__ else map(Path, module.__path__)
    for path in top:
        path = path.parent if path.stem == "__init__" else path
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file() and "__pycache__" not in file.parts:
                yield file


def _content(path: Path) -> str:
    digest = hashlib.sha256()
    try:
        if not path.is_file():
            return "absent"
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError as error:
        return str(error.strerror)
    return digest.hexdigest()


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
