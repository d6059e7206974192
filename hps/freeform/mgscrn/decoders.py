"""From a question's context C_t to its answer: by choosing (Eq. 21) or by generating."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.layers import Lstm, exact
from hps.freeform.mgscrn.packing import Indices, Packing, Trie, on
from hps.freeform.mgscrn.vocabulary import END, PAD, START, UNKNOWN, Tokens

AT_ONCE = 4096
"""How many answers are encoded, or next words predicted, in one go."""


class Discriminative(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.lstm = Lstm(config)

    def encode(self, embed: nn.Embedding, answers: Sequence[Tokens]) -> Tensor:
        """The LSTM's last state for each answer. In sorted order, they share more."""
        states = []
        for start in range(0, len(answers), AT_ONCE):
            trie = Trie(answers[start : start + AT_ONCE])
            states.append(
                self.lstm(embed, trie).index_select(0, on(embed.weight.device, trie.last))
            )
        return torch.cat(states)

    def forward(self, contexts: Tensor, answers: Tensor, options: Indices) -> Tensor:
        """log P^Dis. `options` (questions, options) are rows of `answers`."""
        used, which = np.unique(options, return_inverse=True)
        if len(used) < len(answers):
            answers = answers.index_select(0, on(answers.device, used))
        with torch.autocast(contexts.device.type, enabled=False):
            logits = exact(contexts) @ exact(answers).T
        chosen = on(answers.device, which.reshape(options.shape))[:, None]
        streams = logits.gather(2, chosen.expand(-1, contexts.shape[1], -1)).log_softmax(2)
        return streams.logsumexp(1) - math.log(contexts.shape[1])


class Generative(nn.Module):
    """An LSTM language model whose hidden state starts as the context."""

    def __init__(self, config: Config, words: int) -> None:
        super().__init__()
        self.lstm, self.predict = Lstm(config), nn.Linear(config.width, words)
        self.longest = config.answer_length

    def forward(
        self, embed: nn.Embedding, contexts: Tensor, answers: Sequence[Tokens], options: Indices
    ) -> Tensor:
        """The log-likelihood of each of `options` (questions, options), its end included."""
        step = max(AT_ONCE // 4 // options.shape[1], 1)
        return torch.cat(
            [
                self._likelihood(embed, contexts[n : n + step], answers, options[n : n + step])
                for n in range(0, len(options), step)
            ]
        )

    def _likelihood(
        self, embed: nn.Embedding, contexts: Tensor, answers: Sequence[Tokens], options: Indices
    ) -> Tensor:
        device, texts = contexts.device, [answers[n] for n in options.ravel().tolist()]
        owners = np.repeat(np.arange(len(options)), options.shape[1])
        trie = Trie([(START, *text) for text in texts], owners)
        following = on(device, [word for text in texts for word in (*text, END)])
        predicted = exact(self.predict(self.lstm(embed, trie, contexts.mean(1)))).log_softmax(1)
        each = predicted[on(device, trie.nodes), following]
        return Packing(trie.lengths, device).pad(each).sum(1).view(options.shape)

    def generate(
        self, embed: nn.Embedding, context: Tensor, beams: int = 5
    ) -> tuple[Tokens, float]:
        """The likeliest answer that a beam search finds for one context, and its probability."""
        h, c = context.mean(0, True), None
        texts, totals = context.new_full((1, 1), START, dtype=torch.long), context.new_zeros(1)
        best: tuple[float, Tokens] = (-math.inf, ())
        for length in range(self.longest + 1):
            h, c = self.lstm.step(self.lstm.input(embed(texts[:, -1])), h, c)
            scores = totals[:, None] + self.predict(h).log_softmax(1)
            if length:
                score, beam = scores[:, END].max(0)
                best = max(best, (float(score), tuple(texts[beam, 1:].tolist())))
            scores[:, [PAD, START, END, UNKNOWN]] = -torch.inf
            totals, places = scores.flatten().topk(min(beams, scores.numel()))
            if totals[0] <= best[0]:
                break
            kept, words = places // scores.shape[1], places % scores.shape[1]
            texts, h, c = torch.cat([texts[kept], words[:, None]], 1), h[kept], c[kept]
        return best[1], math.exp(best[0])
