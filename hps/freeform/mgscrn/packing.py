"""Sequences without padding.

Tokens and regions are kept as one row each, (rows, width), so that no linear layer ever works on
padding. Only attention needs a rectangle, and a `Packing` makes one on the spot.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from hps.freeform.mgscrn.vocabulary import PAD, Tokens

Indices = NDArray[np.int64]


def on(device: torch.device, array: ArrayLike) -> Tensor:
    tensor = torch.as_tensor(np.asarray(array), device="cpu")
    return tensor.to(device, non_blocking=device.type == "cuda")


def distinct(texts: Sequence[Tokens]) -> tuple[list[Tokens], Indices]:
    """The different texts in sorted order, and the place among them of each one given."""
    places = {text: place for place, text in enumerate(sorted(set(texts)))}
    return list(places), np.array([places[text] for text in texts], np.int64)


class Packing:
    """Which rows make up each of some sequences. None is empty."""

    def __init__(self, lengths: ArrayLike, device: torch.device) -> None:
        self.lengths: Indices = np.asarray(lengths, np.int64)
        self.device, self.count, self.longest = device, len(self.lengths), int(self.lengths.max())
        self.starts: Indices = np.cumsum(self.lengths) - self.lengths
        self._real = np.arange(self.longest) < self.lengths[:, None]
        self._even = bool(self._real.all())

    @cached_property
    def mask(self) -> Tensor:
        """(sequences, longest): True where there is a row."""
        return on(self.device, self._real)

    @cached_property
    def owner(self) -> Tensor:
        """The sequence of each row."""
        return on(self.device, np.repeat(np.arange(self.count), self.lengths))

    @cached_property
    def _slots(self) -> Tensor:
        return on(self.device, np.flatnonzero(self._real))

    def pad(self, rows: Tensor) -> Tensor:
        """From (rows, ...) to (sequences, longest, ...), with zeros as padding."""
        if not self._even:
            blank = rows.new_zeros(self.count * self.longest, *rows.shape[1:])
            rows = blank.index_copy_(0, self._slots, rows)
        return rows.unflatten(0, (self.count, self.longest))

    def pack(self, padded: Tensor) -> Tensor:
        rows = padded.flatten(0, 1)
        return rows if self._even else rows.index_select(0, self._slots)

    def merged(self, groups: Packing) -> Packing:
        """The same rows, with each group of consecutive sequences as one."""
        return Packing(np.add.reduceat(self.lengths, groups.starts), self.device)

    def select(self, sequences: ArrayLike) -> tuple[Packing, Tensor]:
        """The layout of these sequences, which may repeat, and the rows that they take."""
        chosen = np.asarray(sequences)
        layout = Packing(self.lengths[chosen], self.device)
        shift = np.repeat(self.starts[chosen] - layout.starts, layout.lengths)
        return layout, on(self.device, np.arange(len(shift)) + shift)


class Trie:
    """Texts as a tree of their prefixes, so that an LSTM reads a shared beginning once.

    Nodes are numbered level by level. Texts with different `roots` share nothing.
    """

    def __init__(self, texts: Sequence[Tokens], roots: ArrayLike | None = None) -> None:
        self.lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        real = np.arange(self.lengths.max()) < self.lengths[:, None]
        grid = np.full(real.shape, PAD, np.int64)
        grid[real] = np.fromiter(chain.from_iterable(texts), np.int64)
        above = np.zeros(len(texts), np.int64) if roots is None else np.array(roots, np.int64)
        nodes, base, total = np.zeros_like(grid), int(grid.max()) + 1, 0
        self.parents: list[Indices] = []
        """For each level, each node's place in the level above, or its root."""
        words = []
        for level, alive in enumerate(real.T):
            keys, above[alive] = np.unique(
                above[alive] * base + grid[alive, level], return_inverse=True
            )
            nodes[alive, level] = total + above[alive]
            self.parents.append(keys // base)
            words.append(keys % base)
            total += len(keys)
        self.words: Indices = np.concatenate(words)
        """The word of each node."""
        self.nodes: Indices = nodes[real]
        """The node of each token, text after text."""
        self.last: Indices = self.nodes[np.cumsum(self.lengths) - 1]
        """The node at which each text ends."""
