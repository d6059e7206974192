"""The batches of a training run. Each depends on the seed and its step alone."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hps.core.errors import DataError
from hps.freeform.mgscrn.checkpoint import Checkpoint
from hps.freeform.mgscrn.data.corpus import Corpus, option_count
from hps.freeform.mgscrn.data.options import Sampler
from hps.freeform.mgscrn.data.reader import Reader
from hps.freeform.mgscrn.data.visdial import Dialog, Key
from hps.freeform.mgscrn.evaluation.metrics import relevance_of
from hps.freeform.mgscrn.model import Example
from hps.freeform.mgscrn.packing import Indices, distinct
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.freeform.mgscrn.vocabulary import Tokens
from hps.util.distributed import ProcessGroup


class Batch(NamedTuple):
    """What `Mgscrn.loss` takes."""

    examples: Sequence[Example]
    answers: Sequence[Tokens]
    options: Indices
    targets: NDArray[np.float32]
    given: Indices


class StepBatches(NamedTuple):
    questions: int
    """In the whole batch."""
    parts: list[tuple[int, Batch]]
    """This process's share, each with the seed of its dropout."""


class Batches:
    """With `dense`, only the annotated rounds are taught, with relevance as the target."""

    def __init__(
        self,
        corpus: Corpus,
        learner: Checkpoint,
        recipe: Recipe,
        dense: Mapping[Key, NDArray[np.float64]] | None = None,
    ) -> None:
        self.corpus, self.recipe, self.dense = corpus, recipe, dense
        self.reader = Reader(learner.vocabulary, learner.model.config.answer_length)
        broken = corpus.broken
        taught = ((d, self._taught(d)) for d in corpus.dialogs if d.image_id not in broken)
        self.items = [(dialog, numbers) for dialog, numbers in taught if numbers]
        if not self.items:
            wanted = "an answer" if dense is None else "options and a dense annotation"
            raise DataError(f"there is nothing to learn from: no round has {wanted}")
        count = option_count(corpus.dialogs)
        lacking = any(not d.rounds[n].options for d, numbers in self.items for n in numbers)
        self.sampler = Sampler(corpus.dialogs, count) if lacking else None
        self.per_epoch = math.ceil(len(self.items) / recipe.batch)

    def _taught(self, dialog: Dialog) -> list[int]:
        numbers = [n for n, each in enumerate(dialog.rounds) if each.answer is not None]
        if self.dense is None:
            return numbers
        return [n for n in numbers if relevance_of(dialog, n, self.dense) is not None]

    def digests(self) -> dict[str, Any]:
        """Tell these dialogs, their options and their pictures' features from others."""
        texts = options = features = 0
        for dialog, numbers in self.items:
            said = [(each.question, each.answer, each.truth) for each in dialog.rounds]
            texts = zlib.crc32(ascii((dialog[:2], numbers, said)).encode(), texts)
            options = zlib.crc32(ascii([*map(dialog.options, numbers)]).encode(), options)
        for relevance in (self.dense or {}).values():
            texts = zlib.crc32(relevance.tobytes(), texts)
        for dialog in {dialog.image_id: dialog for dialog, _ in self.items}.values():
            features = zlib.crc32(self.corpus.regions(dialog).tobytes(), features)
        return {"data": texts, "options": options, "the features' values": features}

    def steps(self, start: int, end: int, processes: ProcessGroup) -> Iterator[StepBatches]:
        size, count = self.recipe.batch, max(self.recipe.parts, processes.size)
        for step in range(start, end):
            epoch, number = divmod(step, self.per_epoch)
            batch = _order(self.recipe.seed, epoch, len(self.items))[number * size :][:size]
            parts = list(enumerate(np.array_split(batch, count)))[processes.rank :: processes.size]
            yield StepBatches(
                sum(len(self.items[index][1]) for index in batch),
                [
                    (
                        Random(f"{self.recipe.seed} {step} part {n}").getrandbits(63),
                        self.batch(part, epoch),
                    )
                    for n, part in parts
                    if len(part)
                ],
            )

    def batch(self, indices: Sequence[int] | Indices, epoch: int = 0) -> Batch:
        examples, options, targets, truths = [], list[str](), [], []
        for index in indices:
            dialog, numbers = self.items[index]
            rng = Random(f"{self.recipe.seed} {epoch} {index}")
            examples.append(
                self.reader.example(dialog, numbers, self.corpus.regions(dialog), dialog)
            )
            for number in numbers:
                question, answer, _, truth = dialog.rounds[number]
                if not (texts := dialog.options(number)):
                    assert self.sampler and answer is not None
                    texts = self.sampler.draw(question, answer, rng)
                options += texts
                truths.append(truth or 0)
                graded = relevance_of(dialog, number, self.dense or {})
                right = np.arange(len(texts)) == truths[-1]
                targets.append(right if graded is None else graded / graded.sum())
        answers, places = distinct(list(map(self.reader.answer, options)))
        places = places.reshape(len(truths), -1)
        given = places[np.arange(len(truths)), truths]
        return Batch(examples, answers, places, np.array(targets, np.float32), given)


@lru_cache(maxsize=1)
def _order(seed: int, epoch: int, count: int) -> Indices:
    return np.random.default_rng([seed, epoch]).permutation(count)
