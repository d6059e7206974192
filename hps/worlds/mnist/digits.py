"""MNIST's handwritten digits, from a folder or through torchvision."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hps.core.errors import DataError
from hps.util.files import StrPath
from hps.util.machine import cache_folder
from hps.worlds.mnist.constants import CELL


class Digits(NamedTuple):
    ink: NDArray[np.uint8]
    """(n, 28, 28), with 255 where the pen was."""
    numbers: NDArray[np.uint8]


def read_digits(folder: StrPath | None, train: bool) -> Digits:
    """MNIST's training or test digits. Without a folder, torchvision downloads them once."""
    root, prefix = Path(folder or _download()), "train" if train else "t10k"
    ink = _read(root, f"{prefix}-images-idx3-ubyte", 16, (-1, CELL, CELL))
    numbers = _read(root, f"{prefix}-labels-idx1-ubyte", 8, (-1,))
    if len(ink) != len(numbers) or not len(numbers) or numbers.max() > 9:
        raise DataError(f"{root}: the {prefix} labels are not one number from 0 to 9 to a digit")
    return Digits(ink, numbers)


def _download() -> Path:
    from torchvision.datasets import MNIST

    try:
        return Path(MNIST(cache_folder(), download=True).raw_folder)
    except (OSError, RuntimeError) as error:
        raise DataError("MNIST cannot be downloaded: give its folder with --digits") from error


def _read(root: Path, name: str, header: int, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """A file in MNIST's own format, plain or gzipped, in `root` or where torchvision puts it."""
    places = [
        root / sub / f"{name}{end}" for sub in ("", "raw", "MNIST/raw") for end in ("", ".gz")
    ]
    if not (path := next(filter(Path.is_file, places), None)):
        raise DataError(f"{root}: has no {name} or {name}.gz")
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return np.frombuffer(content, np.uint8, offset=header).reshape(shape)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise DataError(f"{path}: not an MNIST file: {error}") from error
