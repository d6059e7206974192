"""What backends keep between turns."""

from __future__ import annotations

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

if TYPE_CHECKING:
    from hps.scene.scene import Picture

T = TypeVar("T")
PICTURES = 32
ROUNDS = 9
"""A backend reads the caption and this many earlier rounds, as in VisDial's last round."""


class Recent(Generic[T]):
    """The `size` values that were used last. Its owner holds the lock."""

    def __init__(self, size: int) -> None:
        self.size, self._values = size, OrderedDict[Hashable, T]()

    def __len__(self) -> int:
        return len(self._values)

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._values:
            self._values[key] = make()
            if len(self._values) > self.size:
                self._values.popitem(last=False)
        self._values.move_to_end(key)
        return self._values[key]


def picture_key(picture: Picture) -> Hashable:
    return picture.shape, hashlib.sha256(np.ascontiguousarray(picture).data).digest()
