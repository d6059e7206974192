"""Word vectors in GloVe's text format."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from hps.core.errors import DataError
from hps.util.files import StrPath


def read_glove(path: StrPath, words: Collection[str], size: int) -> dict[str, NDArray[np.float32]]:
    """The vectors of those of `words` that the file has. Other lines are not parsed."""
    vectors: dict[str, NDArray[np.float32]] = {}
    wanted, number = set(words), 0
    try:
        with open(path, encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                word, *rest = line.split(maxsplit=1) or [""]
                if word not in wanted or word in vectors:
                    continue
                fields = "".join(rest).split()
                if (number == 1 and len(fields) == 1 < size) or _has_spaces(fields, size):
                    continue  # word2vec's header, or a token such as "at name@domain.com"
                vectors[word] = np.array(fields, np.float32)
                if len(fields) != size:
                    raise ValueError(f"{len(fields)} numbers, but the model's embedding is {size}")
                if not np.isfinite(vectors[word]).all():
                    raise ValueError("a number is not finite")
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text; unpack it if it is an archive") from error
    except ValueError as error:
        raise DataError(f"{path}: line {number}: {error}") from error
    if not vectors:
        raise DataError(f"{path}: not a GloVe text file, or one with no word of the vocabulary")
    return vectors


def _has_spaces(fields: list[str], size: int) -> bool:
    """Whether what follows a line's first word is more of its token."""
    try:
        np.array(fields[:-size], np.float32)
    except ValueError:
        return True
    return False
