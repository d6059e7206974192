"""QAAR: the question attends to the history at both granularities, and each attention corrects
the other (Eq. 6-13)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.layers import Attentive, Stack, exact
from hps.freeform.mgscrn.packing import Packing, on
from hps.freeform.mgscrn.text import Text

TINY = 1e-30


class EncodedHistory(NamedTuple):
    """History rounds as each layer's keys and values, which no question changes."""

    tokens: list[Tensor]
    sentences: list[Tensor]
    layout: Packing

    @staticmethod
    def join(parts: Sequence[EncodedHistory]) -> EncodedHistory:
        tokens, sentences, layouts = zip(*parts, strict=True)
        return EncodedHistory(
            [torch.cat(layer) for layer in zip(*tokens, strict=True)],
            [torch.cat(layer) for layer in zip(*sentences, strict=True)],
            Packing(np.concatenate([each.lengths for each in layouts]), layouts[0].device),
        )


class HistoryMask(NamedTuple):
    """Which questions and rounds belong together. The questions of a dialog share its rounds."""

    questions: Packing
    rounds: Packing
    seen: Sequence[int]
    """How many of its dialog's rounds come before each question, the caption included."""


class Looks(NamedTuple):
    """The last layer's attention, averaged over heads. None where the variant has none."""

    rounds: Tensor | None
    """P^s: (questions, rounds of a dialog)"""
    tokens: Tensor | None
    """P^token: (question tokens, tokens of a dialog)"""


def _membership(inner: Packing, dialogs: Packing, merged: Packing, like: Tensor) -> Tensor:
    """(dialogs, 1, tokens, sentences): 1 where a token is in a sentence."""
    place = np.arange(inner.count) - np.repeat(dialogs.starts, dialogs.lengths)
    one_hot = np.repeat(place, inner.lengths)[:, None] == np.arange(dialogs.longest)
    return merged.pad(on(like.device, one_hot).to(like.dtype))[:, None]


class Stream(NamedTuple):
    """How the queries and keys of one granularity are laid out, a dialog to a sequence."""

    asking: Packing
    told: Packing
    barrier: Tensor
    """Added to the logits: minus infinity for padding and for rounds still to come."""

    @staticmethod
    def of(asking: Packing, told: Packing, visible: ArrayLike, like: Tensor) -> Stream:
        # Padding among the queries may see the first key, so that its softmax is finite.
        limit = asking.pad(on(like.device, visible)).clamp_min(1)[:, None, :, None]
        hidden = torch.arange(told.longest, device=like.device) >= limit
        return Stream(asking, told, like.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf))

    def match(self, block: Attentive, rows: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of Eq. 8 or 9, without the barrier, and the values."""
        keys, values = block.keys_and_values(memory, self.told)
        return exact(block.queries(rows, self.asking) * keys.shape[-1] ** -0.5 @ keys.mT), values


class Qaar(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.by_token = Stack(config, config.layers * config.tokens)
        self.by_sentence = Stack(config, config.layers * config.sentences)

    def encode_history(self, rounds: Text) -> EncodedHistory:
        return EncodedHistory(
            [block.memory(rounds.tokens) for block in self.by_token.blocks],
            [block.memory(rounds.sentences) for block in self.by_sentence.blocks],
            rounds.layout,
        )

    def forward(self, asked: Text, told: EncodedHistory, plan: HistoryMask) -> tuple[Text, Looks]:
        q_token, q_s, like = asked.tokens, asked.sentences, exact(asked.tokens[:0])
        first = np.repeat(plan.rounds.starts, plan.questions.lengths)
        ends = np.append(0, np.cumsum(told.layout.lengths))
        visible = np.repeat(ends[first + plan.seen] - ends[first], asked.layout.lengths)
        s = Stream.of(plan.questions, plan.rounds, plan.seen, like)
        token = Stream.of(
            asked.layout.merged(plan.questions), told.layout.merged(plan.rounds), visible, like
        )
        in_question = _membership(asked.layout, plan.questions, token.asking, like)
        in_round = _membership(told.layout, plan.rounds, token.told, like)

        p_s = p_token = None
        for n in range(self.config.layers):
            if self.config.sentences:
                by_sentence = self.by_sentence.blocks[n]
                logits_s, values_s = s.match(by_sentence, q_s, told.sentences[n])
            if self.config.tokens:
                by_token = self.by_token.blocks[n]
                logits, values = token.match(by_token, q_token, told.tokens[n])
                logits = logits + token.barrier
            if self.config.collaborative:
                # A normalised product of probabilities is the softmax of a sum of logits.
                with torch.autocast(like.device.type, enabled=False):
                    p_question = in_question.mT @ logits.softmax(-1) @ in_round  # Eq. 10, 11
                    logits = logits + in_question @ logits_s @ in_round.mT  # Eq. 13
                    logits_s = logits_s + p_question.clamp_min(TINY).log()  # Eq. 12
            if self.config.sentences:
                p_s = (logits_s + s.barrier).softmax(-1)
                q_s = by_sentence.absorb(q_s, p_s @ values_s, s.asking)  # Eq. 6
            if self.config.tokens:
                p_token = logits.softmax(-1)
                q_token = by_token.absorb(q_token, p_token @ values, token.asking)  # Eq. 7
        looks = (
            p if p is None else stream.asking.pack(p.detach().mean(1))
            for p, stream in ((p_s, s), (p_token, token))
        )
        return Text(q_token, q_s, asked.layout), Looks(*looks)
