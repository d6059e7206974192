"""Ranking the options of every round with one checkpoint or an ensemble."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from hps.core.errors import DataError, HpsError
from hps.freeform.mgscrn.checkpoint import Checkpoint
from hps.freeform.mgscrn.data.corpus import Corpus, option_count
from hps.freeform.mgscrn.data.reader import Reader, ahead
from hps.freeform.mgscrn.data.visdial import Dialog
from hps.freeform.mgscrn.ensemble import RANK_BY, Candidates, combined
from hps.freeform.mgscrn.evaluation.metrics import Ranked, ranks_of
from hps.util.distributed import ProcessGroup
from hps.util.progress import Progress, silent

SHUFFLES = ("pictures", "history")
CPU_BATCH, GPU_BATCH = 4, 64


@torch.inference_mode()
def scores_of(
    members: Sequence[Checkpoint],
    corpus: Corpus,
    processes: ProcessGroup,
    *,
    rank_by: str = RANK_BY[0],
    shuffle: str | None = None,
    progress: Progress = silent,
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """For each round with options: their scores, and the order of their texts, to break ties.

    `shuffle` gives each dialog another one's "pictures" or "history", to see what those are worth.
    """
    for member in members:
        member.require(corpus.origin, corpus.name)
        member.model.to(processes.device).eval()
    if not (count := option_count(corpus.dialogs)):
        raise DataError("no round has options to rank; `hps visdial prepare` draws them")
    asked = [(d, [n for n, each in enumerate(d.rounds) if each.options]) for d in corpus.dialogs]
    texts = sorted({text for d, numbers in asked for n in numbers for text in d.options(n)})
    places = {text: place for place, text in enumerate(texts)}
    options = np.array([[places[t] for t in d.options(n)] for d, numbers in asked for n in numbers])
    processes.agree(options.shape, len(members), rank_by, shuffle)

    ends, broken = np.cumsum([len(numbers) for _, numbers in asked]), corpus.broken
    sound = [i for i, (d, numbers) in enumerate(asked) if numbers and d.image_id not in broken]
    pictured, told = _donors(corpus.dialogs, sound, shuffle)
    size = CPU_BATCH if processes.device.type == "cpu" else GPU_BATCH
    batches = [sound[n : n + size] for n in range(0, len(sound), size)][
        processes.rank :: processes.size
    ]
    readers = [Reader(m.vocabulary, m.model.config.answer_length) for m in members]
    judges = [Candidates(member, texts, rank_by) for member in members]
    scores = torch.zeros(len(options), count, dtype=torch.float64)
    loaded = ([corpus.regions(pictured[i]) for i in batch] for batch in batches)
    for done, (batch, features) in enumerate(zip(batches, ahead(loaded), strict=True), 1):
        rows = np.concatenate([np.arange(ends[i] - len(asked[i][1]), ends[i]) for i in batch])
        verdicts = []
        for reader, judge in zip(readers, judges, strict=True):
            examples = [
                reader.example(*asked[i], regions, told[i])
                for i, regions in zip(batch, features, strict=True)
            ]
            verdicts += judge.verdicts(judge.model(examples).contexts, options[rows])
        scores[rows] = combined(verdicts, rank_by)
        progress("batches", done, len(batches))
    if processes.size > 1:
        scores = processes.add(scores.to(processes.device)).cpu()
    return scores.numpy(), options


def ranked_by(corpus: Corpus, scores: NDArray[np.float64], ties: NDArray[np.int64]) -> list[Ranked]:
    """`scores` and `ties` have a row for each round with options."""
    rounds = [(d, n) for d in corpus.dialogs for n, each in enumerate(d.rounds) if each.options]
    broken = corpus.broken
    return [
        Ranked(dialog, number, ranks, dialog.image_id in broken)
        for (dialog, number), ranks in zip(rounds, ranks_of(scores, ties), strict=True)
    ]


def _donors(
    dialogs: Sequence[Dialog], used: list[int], shuffle: str | None
) -> tuple[list[Dialog], list[Dialog]]:
    """Whose picture and whose history each dialog gets."""
    own, others = list(dialogs), list(dialogs)
    if shuffle is None:
        return own, own
    if shuffle not in SHUFFLES:
        raise HpsError(f"what can be shuffled is {' or '.join(SHUFFLES)}, not {shuffle!r}")
    rings = defaultdict[int, list[int]](list)
    for index in Random(0).sample(used, len(used)):
        rings[len(own[index].rounds) if shuffle == "history" else 0].append(index)
    for ring in rings.values():
        for place, index in enumerate(ring):
            others[index] = own[ring[place - 1]]
    return (others, own) if shuffle == "pictures" else (own, others)
