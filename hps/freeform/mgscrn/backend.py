"""MGSCRN in a live conversation."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from hps.core.errors import HpsError
from hps.core.protocols import Focus
from hps.freeform.extractors import Extractor, make_extractor
from hps.freeform.mgscrn.checkpoint import Checkpoint, checkpoint_file
from hps.freeform.mgscrn.ensemble import Candidates, combined, load_members
from hps.freeform.mgscrn.history import EncodedHistory, HistoryMask
from hps.freeform.mgscrn.model import Reasoning
from hps.freeform.mgscrn.packing import Packing
from hps.freeform.mgscrn.vision import EncodedRegions
from hps.freeform.mgscrn.vocabulary import Tokens, question_words, round_words
from hps.freeform.recent import PICTURES, ROUNDS, Recent, picture_key
from hps.freeform.regions import Regions
from hps.util.devices import choose_device
from hps.util.files import StrPath

if TYPE_CHECKING:
    from hps.scene.scene import Picture

KEPT_ROUNDS = 256
"""Encoded rounds that each member keeps: about 70 MB at the paper's size."""


class MgscrnBackend:
    """Chooses among candidates, or else from the checkpoint's answer pool; with a generative
    decoder, it writes its own answer. `extractor` replaces the one that the checkpoint names."""

    name = "mgscrn"

    def __init__(
        self,
        checkpoints: Sequence[StrPath],
        device: str = "auto",
        extractor: Extractor | None = None,
    ) -> None:
        self._arguments = [os.path.abspath(each) for each in checkpoints], device, extractor
        self.files = [checkpoint_file(each) for each in checkpoints]
        self.members = load_members(checkpoints, choose_device(device))
        origin = self.members[0].origin
        if not (extractor or origin.source):
            raise HpsError(
                f"{checkpoints[0]}: it was trained on {origin}, which hps cannot extract from a new"
                " picture. To converse, train on features from `hps visdial features`"
            )
        self.extract = extractor or make_extractor(origin.source, origin.regions, device)
        self.members[0].require(self.extract.origin, checkpoints[0])
        self._pictures = Recent[tuple[Regions, list[EncodedRegions]]](PICTURES)
        self._rounds = Recent[EncodedHistory](KEPT_ROUNDS * len(self.members))
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def answer(
        self,
        picture: Picture,
        history: Sequence[tuple[str, str]],
        utterance: str,
        *,
        caption: str | None = None,
        candidates: Sequence[str] | None = None,
    ) -> tuple[str, float, Focus]:
        ranking, focus = self.rank(
            picture, history, utterance, caption=caption, candidates=candidates
        )
        return *ranking[0], focus

    def rank(
        self,
        picture: Picture,
        history: Sequence[tuple[str, str]],
        utterance: str,
        *,
        caption: str | None = None,
        candidates: Sequence[str] | None = None,
    ) -> tuple[list[tuple[str, float]], Focus]:
        """All answers that were weighed, with their probabilities, the best first."""
        rounds = [(caption or "", ""), *history[-ROUNDS:]]
        words = [round_words(*each) for each in rounds]
        with self._lock, torch.inference_mode():
            regions, objects = self._pictures.get(picture_key(picture), partial(self._see, picture))
            reasoned = [
                self._reason(member, seen, words, utterance)
                for member, seen in zip(self.members, objects, strict=True)
            ]
            ranking = self._decode([each.contexts for each in reasoned], candidates)
        cut = [(each or [""])[: self.members[0].model.config.round_length] for each in words]
        labels = [" ".join(filter(None, each)) for each in rounds]
        return sorted(ranking, key=lambda x: (-x[1], x[0])), _focus(
            reasoned[0], labels, cut, regions
        )

    def _see(self, picture: Picture) -> tuple[Regions, list[EncodedRegions]]:
        (regions,) = self.extract([picture])
        if isinstance(regions, HpsError):
            raise regions
        return regions, [member.model.see([regions.features]) for member in self.members]

    def _reason(
        self, member: Checkpoint, seen: EncodedRegions, words: list[list[str]], utterance: str
    ) -> Reasoning:
        model, rounds = member.model, [member.vocabulary.encode(each) for each in words]
        one, dialog = Packing([1], model.device), Packing([len(rounds)], model.device)

        def recalled(text: Tokens) -> EncodedHistory:
            return self._rounds.get((id(model), text), lambda: model.encode_history([text], one))

        if model.config.history == "joint":
            told = model.encode_history(rounds, dialog)
        else:
            told = EncodedHistory.join([recalled(text) for text in rounds])
        question = member.vocabulary.encode(question_words(utterance))
        return model.reason([question], told, HistoryMask(one, dialog, [len(rounds)]), seen, [0])

    @cached_property
    def _pool(self) -> tuple[list[str], list[Candidates]]:
        return self._encoded([text for member in self.members for text in member.answers])

    def _encoded(self, texts: Sequence[str]) -> tuple[list[str], list[Candidates]]:
        texts = sorted(set(texts))
        return texts, [Candidates(member, texts) for member in self.members]

    def _decode(
        self, contexts: list[Tensor], candidates: Sequence[str] | None
    ) -> list[tuple[str, float]]:
        if candidates is None:
            written: dict[str, list[float]] = {}
            for member, context in zip(self.members, contexts, strict=True):
                if generative := member.model.generative:
                    tokens, chance = generative.generate(member.model.embed, context[0])
                    written.setdefault(member.vocabulary.decode(tokens), []).append(chance)
            if writers := sum(map(len, written.values())):
                return [(text, sum(chances) / writers) for text, chances in written.items()]
        texts, readers = self._pool if candidates is None else self._encoded(candidates)
        options = np.arange(len(texts))[None]
        verdicts = [
            v for r, c in zip(readers, contexts, strict=True) for v in r.verdicts(c, options)
        ]
        return list(zip(texts, combined(verdicts)[0].exp().tolist(), strict=True))


def _focus(
    reasoned: Reasoning, labels: list[str], words: list[list[str]], regions: Regions
) -> Focus:
    rounds, tokens = reasoned.history
    by_word = []
    if tokens is not None:
        weights = iter(tokens.mean(0).tolist())
        by_word = [list(zip(each, islice(weights, len(each)), strict=True)) for each in words]
    by_round = (
        [sum(w for _, w in each) for each in by_word] if rounds is None else rounds[0].tolist()
    )
    boxes = [] if regions.boxes is None else [tuple(box) for box in regions.boxes.tolist()]
    by_object = list(zip(boxes, reasoned.objects[0].tolist(), strict=False))
    return Focus(list(zip(labels, by_round, strict=True)), by_word, by_object)
