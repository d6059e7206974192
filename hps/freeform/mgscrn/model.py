"""The whole network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.decoders import Discriminative, Generative
from hps.freeform.mgscrn.history import EncodedHistory, HistoryMask, Looks, Qaar
from hps.freeform.mgscrn.packing import Indices, Packing, on
from hps.freeform.mgscrn.text import Mgtr
from hps.freeform.mgscrn.vision import EncodedRegions, Vaaa
from hps.freeform.mgscrn.vocabulary import PAD, Tokens

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Example(NamedTuple):
    """One dialog, and the questions of it that are to be answered."""

    features: NDArray[np.float32]
    """(regions, feature size)"""
    rounds: Sequence[Tokens]
    """The caption, then each question with its answer."""
    questions: Sequence[Tokens]
    seen: Sequence[int]
    """How many of `rounds` come before each question."""


class Reasoning(NamedTuple):
    contexts: Tensor
    """C_t: (questions, streams, width)"""
    history: Looks
    objects: Tensor
    """P_V: (questions, objects)"""


class Mgscrn(nn.Module):
    def __init__(self, config: Config, words: int, feature_size: int) -> None:
        super().__init__()
        self.config = config
        self.embed = nn.Embedding(words, config.embedding, PAD)
        self.question, self.history = Mgtr(config), Mgtr(config)
        self.qaar, self.vaaa = Qaar(config), Vaaa(config, feature_size)
        self.discriminative = Discriminative(config) if config.decoder != "generative" else None
        self.generative = Generative(config, words) if config.decoder != "discriminative" else None

    @property
    def device(self) -> torch.device:
        return self.embed.weight.device

    def see(self, pictures: Sequence[NDArray[np.float32]]) -> EncodedRegions:
        features = on(self.device, np.concatenate(pictures)).to(self.embed.weight.dtype)
        return self.vaaa.see(features, Packing([len(each) for each in pictures], self.device))

    def encode_history(self, rounds: Sequence[Tokens], dialogs: Packing) -> EncodedHistory:
        groups = dialogs if self.config.history == "joint" else None
        cut = [each[: self.config.round_length] for each in rounds]
        return self.qaar.encode_history(self.history(self.embed, cut, groups))

    def reason(
        self,
        questions: Sequence[Tokens],
        told: EncodedHistory,
        plan: HistoryMask,
        seen: EncodedRegions,
        pictures: Sequence[int],
    ) -> Reasoning:
        """The part of the work that depends on the questions."""
        cut = [each[: self.config.question_length] for each in questions]
        asked, looks = self.qaar(self.question(self.embed, cut), told, plan)
        contexts, objects = self.vaaa(seen, pictures, asked)
        return Reasoning(contexts, looks, objects)

    def forward(self, examples: Sequence[Example]) -> Reasoning:
        """Reason about all questions of all examples, in order."""
        objects = self.see([each.features for each in examples])
        pictures = [n for n, each in enumerate(examples) for _ in each.questions]
        if self.config.history == "joint":  # no two questions may share an encoding of the history
            examples = [
                each._replace(questions=[question], seen=[seen])
                for each in examples
                for question, seen in zip(each.questions, each.seen, strict=True)
            ]
        plan = HistoryMask(
            Packing([len(each.questions) for each in examples], self.device),
            Packing([max(each.seen) for each in examples], self.device),
            [seen for each in examples for seen in each.seen],
        )
        rounds = [text for each in examples for text in each.rounds[: max(each.seen)]]
        questions = [text for each in examples for text in each.questions]
        return self.reason(
            questions, self.encode_history(rounds, plan.rounds), plan, objects, pictures
        )

    def encode_answers(self, answers: Sequence[Tokens]) -> Tensor | None:
        return self.discriminative.encode(self.embed, answers) if self.discriminative else None

    def loss(
        self,
        examples: Sequence[Example],
        answers: Sequence[Tokens],
        options: Indices,
        targets: NDArray[np.float32],
        given: Indices,
    ) -> Tensor:
        """The cross-entropy of each decoder, summed over the questions.

        `options` (questions, options) and `given` (questions), the human's answers, are places in
        `answers`. `targets` is the probability that each option should get.
        """
        contexts, losses = self(examples).contexts, []
        if self.discriminative:
            chosen = self.discriminative(contexts, self.encode_answers(answers), options)
            losses.append(-(on(self.device, targets) * chosen).sum())  # Eq. 22
        if self.generative:
            losses.append(-self.generative(self.embed, contexts, answers, given[:, None]).sum())
        return torch.stack(losses).sum()
