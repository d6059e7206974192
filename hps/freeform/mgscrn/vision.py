"""VAAA: finding the objects that a question is about, and fusing them with it (Eq. 14-20)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.layers import Stack, exact, masked_softmax
from hps.freeform.mgscrn.packing import Packing
from hps.freeform.mgscrn.text import Text


class EncodedRegions(NamedTuple):
    """V^self of some pictures."""

    rows: Tensor
    layout: Packing


class Vaaa(nn.Module):
    def __init__(self, config: Config, feature_size: int) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.project = nn.Linear(feature_size, width)
        self.among_objects = Stack(config)
        if config.tokens:
            self.to_question = Stack(config)
            self.glimpses = nn.Linear(width, config.glimpses, bias=False)
        if config.sentences:
            self.query, self.key = (nn.Linear(width, width, bias=False) for _ in range(2))
        streams = 2 if config.variant == "sentence+token" else 1
        self.fuse = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(streams))

    def see(self, features: Tensor, layout: Packing) -> EncodedRegions:
        """Eq. 14, which no question changes."""
        if self.config.normalise == "region":
            features = F.normalize(features, dim=1) * features.shape[1] ** 0.5
        elif self.config.normalise == "starter":
            features = layout.pack(F.normalize(layout.pad(features), dim=1))
        return EncodedRegions(self.among_objects(self.project(features), layout), layout)

    def forward(
        self, seen: EncodedRegions, pictures: Sequence[int], asked: Text
    ) -> tuple[Tensor, Tensor]:
        """C_t (questions, streams, width), and the attention (questions, objects).

        `pictures` says which picture each question is about. Only SgSR+TgSR has two streams.
        """
        layout, rows = seen.layout.select(pictures)
        v_self, mask = seen.rows.index_select(0, rows), layout.mask
        streams = []  # attention, objects and question
        if self.config.tokens:
            v_q = self.to_question(v_self, layout, (asked.tokens, asked.layout))  # Eq. 15
            compared = v_q if self.config.variant == "token-no-oda" else v_q * (v_q - v_self)
            logits = layout.pad(exact(self.glimpses(compared)))
            p_token, v_q = masked_softmax(logits, mask[..., None], 1).mean(2), layout.pad(v_q)  # 16
            if self.config.collaborative:
                p = (p_token + self._align(asked.sentences, v_q, mask)) / 2  # Eq. 18
                streams.append((p, v_q, asked.sentences))
            else:
                mean = asked.layout.pad(asked.tokens).sum(1) / asked.layout.mask.sum(1, True)
                streams.append((p_token, v_q, mean))
        if self.config.sentences and not self.config.collaborative:
            v_self = layout.pad(v_self)
            streams.append((self._align(asked.sentences, v_self, mask), v_self, asked.sentences))
        contexts = [
            fuse(torch.cat([(p[:, None] @ v)[:, 0], q], 1)).tanh()  # Eq. 19, 20
            for fuse, (p, v, q) in zip(self.fuse, streams, strict=True)
        ]
        return torch.stack(contexts, 1), torch.stack([p.detach() for p, _, _ in streams]).mean(0)

    def _align(self, question: Tensor, objects: Tensor, mask: Tensor) -> Tensor:
        """Eq. 17. The key matrix goes to the one question rather than to each of its objects."""
        probe = self.query(question) @ self.key.weight * self.config.width**-0.5
        return masked_softmax(exact(objects @ probe[..., None])[..., 0], mask)
