"""The LSTM, the attentive module of Eq. 1-3, and the CNN of Eq. 5, all on packed rows."""

from __future__ import annotations

from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.packing import Packing, Trie, on


def masked_softmax(logits: Tensor, allowed: Tensor, dim: int = -1) -> Tensor:
    return logits.masked_fill(~allowed, -torch.inf).softmax(dim)


def exact(tensor: Tensor) -> Tensor:
    """In at least single precision, whatever autocast made of it."""
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


class Lstm(nn.Module):
    """One layer, in one direction, with the gates in torch's order."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.input = nn.Linear(config.embedding, 4 * config.width)
        self.hidden = nn.Linear(config.width, 4 * config.width, bias=False)

    def step(self, inputs: Tensor, h: Tensor | None, c: Tensor | None) -> tuple[Tensor, Tensor]:
        """`inputs` have been through `self.input`. A state of None is all zeros."""
        i, f, g, o = exact(inputs if h is None else inputs + self.hidden(h)).chunk(4, -1)
        c = i.sigmoid() * g.tanh() if c is None else f.sigmoid() * c + i.sigmoid() * g.tanh()
        return o.sigmoid() * c.tanh(), c

    def forward(self, embed: nn.Embedding, trie: Trie, roots: Tensor | None = None) -> Tensor:
        """The state at each node. `roots` are the hidden states to start from."""
        device, sizes = embed.weight.device, [len(level) for level in trie.parents]
        words, which = (on(device, x) for x in np.unique(trie.words, return_inverse=True))
        inputs = self.input(embed(words)).index_select(0, which).split(sizes)
        parents = on(device, np.concatenate(trie.parents)).split(sizes)
        h, c, states = roots, None, []
        for level, above in zip(inputs, parents, strict=True):
            h, c = self.step(level, *(x if x is None else x.index_select(0, above) for x in (h, c)))
            states.append(h)
        return torch.cat(states)


class Attentive(nn.Module):
    """AM: multi-head attention and a feed-forward layer, each with a residual and a norm."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width, self.heads = config.width, config.heads
        self.query = nn.Linear(width, width, bias=False)
        self.memory = nn.Linear(width, 2 * width, bias=False)
        """Keys and values, side by side."""
        self.merge = nn.Linear(width, width, bias=False)
        self.expand, self.contract = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)
        self.share = 1 / config.layers
        """Of each branch in its residual sum. The weights could absorb it, so the model computes
        the same functions. Without it, six layers tend to give all questions the same C_t."""

    def queries(self, rows: Tensor, layout: Packing) -> Tensor:
        """(sequences, heads, longest, head size)"""
        return layout.pad(self.query(rows)).unflatten(2, (self.heads, -1)).transpose(1, 2)

    def keys_and_values(self, memory: Tensor, layout: Packing) -> tuple[Tensor, ...]:
        """From rows that have been through `self.memory`. Shaped as queries are."""
        both = layout.pad(memory).unflatten(2, (2, self.heads, -1))
        return tuple(half.transpose(1, 2) for half in both.unbind(2))

    def absorb(self, rows: Tensor, heads: Tensor, layout: Packing) -> Tensor:
        """Eq. 1 and 2, given what each head found."""
        found = layout.pack(heads.transpose(1, 2).flatten(2))
        rows = self.norm1(rows.add(self.dropout(self.merge(found)), alpha=self.share))
        fed = self.contract(self.expand(rows).relu_())
        return self.norm2(rows.add(self.dropout(fed), alpha=self.share))

    def forward(self, rows: Tensor, layout: Packing, source: Tensor, within: Packing) -> Tensor:
        """Each sequence of `rows` attends to the same sequence of `source`."""
        keys, values = self.keys_and_values(self.memory(source), within)
        queries, mask = self.queries(rows, layout), within.mask[:, None, None]
        return self.absorb(
            rows, F.scaled_dot_product_attention(queries, keys, values, mask), layout
        )


class Stack(nn.ModuleList):
    """L attentive modules, which attend to their own input unless given a source."""

    def __init__(self, config: Config, layers: int | None = None) -> None:
        count = config.layers if layers is None else layers
        super().__init__(Attentive(config) for _ in range(count))

    @property
    def blocks(self) -> list[Attentive]:
        return cast("list[Attentive]", list(self))

    def forward(
        self, rows: Tensor, layout: Packing, source: tuple[Tensor, Packing] | None = None
    ) -> Tensor:
        for block in self:
            rows = block(rows, layout, *(source or (rows, layout)))
        return rows


class SentenceCnn(nn.Module):
    """A convolution over each sentence's tokens, a ReLU, and the maximum over the tokens."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.kernel = config.kernel
        self.filters = nn.Linear(config.kernel * config.width, config.width)

    def forward(self, rows: Tensor, layout: Packing) -> Tensor:
        padded = F.pad(layout.pad(rows), (0, 0, (self.kernel - 1) // 2, self.kernel // 2))
        windows = torch.cat([padded[:, n : n + layout.longest] for n in range(self.kernel)], -1)
        return layout.pad(self.filters(layout.pack(windows)).relu_()).max(1).values
