"""A training run, from dialogs to a checkpoint."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from hps.core.errors import DataError, HpsError
from hps.freeform.mgscrn.checkpoint import NAME, Checkpoint
from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.data.corpus import Corpus
from hps.freeform.mgscrn.data.glove import read_glove
from hps.freeform.mgscrn.data.options import commonest_answers
from hps.freeform.mgscrn.data.reader import ahead
from hps.freeform.mgscrn.data.visdial import Key
from hps.freeform.mgscrn.model import Mgscrn
from hps.freeform.mgscrn.training.batches import Batches
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.freeform.mgscrn.training.trainer import Trainer
from hps.freeform.mgscrn.vocabulary import Vocabulary
from hps.util.distributed import ProcessGroup
from hps.util.files import StrPath, remove_drafts
from hps.util.progress import Progress, silent

PROGRESS = "progress.safetensors"
SAVE_EVERY, SAVING_SHARE = 30.0, 0.02
"""Seconds between checkpoints, or longer if they would take more than this share of the time."""


def untrained(
    corpus: Corpus, config: Config, recipe: Recipe, glove: StrPath | None = None
) -> Checkpoint:
    """A model with the corpus's vocabulary and answers."""
    texts = [dialog.caption for dialog in corpus.dialogs]
    texts += [
        text for d in corpus.dialogs for r in d.rounds for text in r[:2] if isinstance(text, str)
    ]
    vocabulary = Vocabulary.of(texts, recipe.least_count)
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(recipe.seed)
        model = Mgscrn(config, len(vocabulary), corpus.origin.size)
        if glove:
            vectors = read_glove(glove, vocabulary.words, config.embedding)
            model.embed.weight.mul_(0.1)
            known = list(vocabulary.encode(vectors))
            model.embed.weight[known] = torch.from_numpy(np.stack(list(vectors.values())))
    answers = commonest_answers(corpus.dialogs)[: recipe.pool]
    return Checkpoint(model, vocabulary, corpus.origin, answers)


def train(
    folder: StrPath,
    corpus: Corpus,
    learner: Checkpoint,
    recipe: Recipe,
    processes: ProcessGroup,
    *,
    dense: Mapping[Key, NDArray[np.float64]] | None = None,
    progress: Progress = silent,
    epoch_done: Callable[[int, float], None] = lambda epoch, loss: None,
) -> Path:
    """Train `learner`, or go on with the run in `folder`, and give the checkpoint's path."""
    learner.require(corpus.origin, corpus.name)
    if dense is not None and not learner.model.discriminative:
        raise HpsError("dense annotations need a model with a discriminative decoder")
    result, state = Path(folder, NAME), Path(folder, PROGRESS)
    batches = Batches(corpus, learner, recipe, dense)
    # More epochs lengthen a run, and other hardware may call for other parts and precision.
    fixed = {k: v for k, v in asdict(recipe).items() if k not in ("epochs", "parts", "precision")}
    given = batches.digests() | {"features": [corpus.origin.name, corpus.origin.regions]}
    start = {
        "starting weights": round(float(learner.model.embed.weight.detach().double().sum()), 1)
    }
    identity = json.loads(json.dumps(asdict(learner.model.config) | fixed | given | start))
    trainer = Trainer(learner.model, recipe, processes)
    if state.exists():
        trainer.restore(state, identity)
    elif result.exists():
        raise DataError(f"{result}: already exists, without a run to resume; choose another folder")
    processes.agree(identity, trainer.done, recipe.epochs)

    def save() -> float:
        """Gives the time of the next save."""
        began = time.monotonic()
        if processes.leads:
            losses = [total / count for total, count in trainer.losses]
            learner.recipe = asdict(recipe) | {"steps": trainer.done, "losses": losses}
            trainer.save(state, identity)
            if trainer.done:
                learner.save(result)
        return time.monotonic() + max(SAVE_EVERY, (time.monotonic() - began) / SAVING_SHARE)

    if processes.leads:
        remove_drafts(Path(folder))
    due, steps = save(), recipe.epochs * batches.per_epoch
    with torch.random.fork_rng(devices=[]):
        for step in ahead(batches.steps(trainer.done, steps, processes)):
            trainer.take(step, batches.per_epoch)
            epoch, within = divmod(trainer.done, batches.per_epoch)
            if not within or time.monotonic() > due:
                due = save()
            progress("steps", trainer.done, steps)
            if not within:
                epoch_done(epoch, trainer.losses[-1][0] / trainer.losses[-1][1])
    processes.agree()
    return result
