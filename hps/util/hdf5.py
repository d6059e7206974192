"""Writing an HDF5 file so that a full disk is an error. The HDF5 library crashes if it sees one."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hps.util.extras import need
from hps.util.files import StrPath, replacing


class _QuietFile(io.FileIO):
    """Keeps its first failure to write, and tells its caller that all is well."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and not self.failure:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return size or 0


@contextmanager
def writing_hdf5(path: StrPath) -> Iterator[Any]:
    """An `h5py.File` that takes the place of `path` if all of it could be written."""
    with replacing(path) as draft, _QuietFile(draft, "w+") as raw:
        try:
            with need("h5py", "visdial").File(raw, "w") as file:
                yield file
        finally:
            if raw.failure:
                raise raw.failure
