"""MGSCRN at the paper's size against its plain batched, padded form, in CPU time on one thread.

    python benchmarks/visdial_speed.py visdial_1.0_val.json

Weights and features are random, and dropout is off, so that the outputs can be compared.
"""

import argparse
import copy
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import torch
from visdial_plain import log_probabilities

from hps.freeform.mgscrn.backend import MgscrnBackend
from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.data.corpus import Corpus
from hps.freeform.mgscrn.data.features import open_features
from hps.freeform.mgscrn.data.reader import Reader
from hps.freeform.mgscrn.data.visdial import read_visdial
from hps.freeform.mgscrn.evaluation.ranking import CPU_BATCH, scores_of
from hps.freeform.mgscrn.training.batches import Batches
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.freeform.mgscrn.training.run import untrained
from hps.freeform.mgscrn.training.trainer import Trainer
from hps.freeform.regions import Regions
from hps.util.distributed import ProcessGroup

TEAM = ProcessGroup(torch.device("cpu"))


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def compare(what, plain, ours, difference):
    print(f"{what}: plain {plain:.2f} s, ours {ours:.2f} s, {plain / ours:.2f} times as fast;")
    print(f"  {difference}", flush=True)


def plainly(learner, corpus, dialogs):
    reader = Reader(learner.vocabulary, learner.model.config.answer_length)
    examples = [reader.example(d, range(10), corpus.regions(d), d) for d in dialogs]
    options = [list(map(reader.answer, d.options(n))) for d in dialogs for n in range(10)]
    return log_probabilities(learner.model, examples, options)


@torch.inference_mode()
def evaluation(learner, corpus):
    dialogs = corpus.dialogs
    plainly(learner, corpus, dialogs[:1])
    batches = [dialogs[n : n + CPU_BATCH] for n in range(0, len(dialogs), CPU_BATCH)]
    expected, plain = timed(lambda: torch.cat([plainly(learner, corpus, b) for b in batches]))
    (scores, _), ours = timed(lambda: scores_of([learner], corpus, TEAM))
    gap = np.abs(scores - expected.numpy()).max()
    compare(f"evaluating {len(dialogs)} dialogs", plain, ours, f"scores differ by {gap:.0e}")
    assert gap < 1e-3


def training(learner, corpus):
    """One step of 16 dialogs, after one to warm up. Both forms take it in parts of four."""
    recipe, twin = Recipe(rate=0.0, clip=1e9, parts=4), copy.deepcopy(learner)
    optimiser = torch.optim.Adam(twin.model.train().parameters(), lr=0.0, fused=True)

    def plain_step(dialogs):
        optimiser.zero_grad()
        for part in (dialogs[n : n + 4] for n in range(0, len(dialogs), 4)):
            truths = torch.tensor([each.truth for d in part for each in d.rounds])
            (torch.nn.functional.nll_loss(plainly(twin, corpus, part), truths) / 4).backward()
        optimiser.step()

    trainer = Trainer(copy.deepcopy(learner.model), recipe, TEAM)

    def our_step(dialogs):
        batches = Batches(Corpus(dialogs, corpus.features), learner, recipe)
        trainer.take(next(batches.steps(0, 1, TEAM)), 1)

    seconds = []
    for step in (plain_step, our_step):
        step(corpus.dialogs[:2])
        seconds.append(timed(lambda step=step: step(corpus.dialogs[: recipe.batch]))[1])
    theirs, ours = (
        torch.cat([p.grad.flatten() for p in model.parameters()])
        for model in (twin.model, trainer.model)
    )
    gap = (ours - theirs).norm() / theirs.norm()
    compare("a training step", *seconds, f"gradients differ by {gap:.0e} of their length")
    assert gap < 1e-2


def conversation(learner, corpus, folder):
    dialog = corpus.dialogs[0]
    learner.save(folder / "model")

    class Extractor(SimpleNamespace):
        def __call__(self, pictures):
            return [Regions(corpus.regions(dialog))]

    def tenth_turn(earlier):
        backend = MgscrnBackend([folder / "model"], "cpu", Extractor(origin=corpus.origin))
        said, picture = [each[:2] for each in dialog.rounds], np.zeros((480, 640, 3), np.uint8)
        backend.answer(picture + 1, [], "what is it")  # encodes the answer pool
        for n in range(earlier):
            backend.answer(picture, said[:n], said[n][0], caption=dialog.caption)
        return timed(lambda: backend.answer(picture, said[:9], said[9][0], caption=dialog.caption))

    (fresh, cold), (live, warm) = tenth_turn(0), tenth_turn(9)
    assert fresh == live
    print(f"a tenth turn: {cold:.2f} s from nothing, {warm:.2f} s after the nine before it")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dialogs", help="a VisDial file with options for all ten rounds")
    parser.add_argument("--count", type=int, default=64, help="how many dialogs to evaluate")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    every = read_visdial(arguments.dialogs)
    dialogs = every[: arguments.count]
    with tempfile.TemporaryDirectory() as name:
        with h5py.File(Path(name, "features.h5"), "w") as file:
            file["image_id"] = [dialog.image_id for dialog in dialogs]
            file["features"] = np.random.default_rng(0).random((len(dialogs), 36, 2048), np.float32)
        corpus = Corpus(dialogs, open_features(Path(name, "features.h5")))
        # The vocabulary is that of all options, since unknown words would make many of them equal.
        texts = [dialogs[0]._replace(caption=" ".join(dialogs[0].pool))]
        wordy = Corpus([*dialogs, *texts], corpus.features)
        learner = untrained(wordy, Config(dropout=0.0), Recipe(least_count=1))
        learner.model.eval()
        evaluation(learner, corpus)
        training(learner, corpus)
        conversation(learner, corpus, Path(name))


if __name__ == "__main__":
    main()
