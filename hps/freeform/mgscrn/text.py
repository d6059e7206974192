"""MGTR: text at the granularity of tokens and of sentences (Eq. 4 and 5)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from torch import Tensor, nn

from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.layers import Lstm, SentenceCnn, Stack
from hps.freeform.mgscrn.packing import Packing, Trie, on
from hps.freeform.mgscrn.vocabulary import Tokens


class Text(NamedTuple):
    """Some sentences. A granularity that the variant lacks has no columns."""

    tokens: Tensor
    sentences: Tensor
    layout: Packing


class Mgtr(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.lstm, self.stack = Lstm(config), Stack(config)
        self.cnn = SentenceCnn(config) if config.sentences else None

    def forward(
        self, embed: nn.Embedding, sentences: Sequence[Tokens], groups: Packing | None = None
    ) -> Text:
        """Each of `groups` is read as one sequence. Without them, each sentence is read alone."""
        device = embed.weight.device
        layout = read = Packing([len(sentence) for sentence in sentences], device)
        if groups:
            each, read = iter(sentences), layout.merged(groups)
            sentences = [tuple(chain(*islice(each, count))) for count in groups.lengths]
        trie = Trie(sentences)
        tokens = self.stack(self.lstm(embed, trie).index_select(0, on(device, trie.nodes)), read)
        whole = self.cnn(tokens, layout) if self.cnn else tokens.new_empty(layout.count, 0)
        return Text(tokens, whole, layout)
