"""From nothing to a small trained model, on CLEVR dialogs of our own making."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from hps.core.errors import DataError, HpsError
from hps.datasets import read_records
from hps.freeform.extractors import ClevrObjects
from hps.freeform.mgscrn.checkpoint import Checkpoint
from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.data.corpus import Corpus
from hps.freeform.mgscrn.data.extraction import extract_features
from hps.freeform.mgscrn.data.features import open_features
from hps.freeform.mgscrn.data.options import Sampler
from hps.freeform.mgscrn.data.pictures import find_pictures
from hps.freeform.mgscrn.data.visdial import Dialog, Round, read_visdial, write_json, write_visdial
from hps.freeform.mgscrn.evaluation.metrics import measure
from hps.freeform.mgscrn.evaluation.ranking import SHUFFLES, ranked_by, scores_of
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.freeform.mgscrn.training.run import train, untrained
from hps.util.distributed import ProcessGroup
from hps.util.extras import need
from hps.util.files import StrPath, require_empty
from hps.util.generating import is_unfinished
from hps.util.progress import Progress, silent
from hps.util.reading import read_json
from hps.worlds.clevr.generator.dialogs import generate_dialog
from hps.worlds.clevr.generator.generate import generate

CONFIG = Config(width=64, heads=4, layers=1, embedding=32, dropout=0.0, normalise="none")
RECIPE = Recipe(epochs=6, rate=8e-4, milestones=(4, 5), least_count=1, parts=1)
DIALOGS = 16
HELD_OUT = 5
"""One picture in so many is kept for testing, with one dialog."""


def learn_clevr(
    folder: StrPath,
    processes: ProcessGroup,
    pictures: int,
    seed: int = 0,
    progress: Progress = silent,
) -> tuple[Path, dict[str, float]]:
    """Render, perceive, train and test. Running again goes on after the last finished stage.

    Gives the checkpoint, and its accuracy on other pictures: as they are, and with each shuffle.
    """
    if processes.size > 1 or pictures < 2 * HELD_OUT:
        raise HpsError(f"this takes one process, and at least {2 * HELD_OUT} pictures")
    need("h5py", "visdial")  # now, not after minutes of rendering
    root, plan = Path(folder), {"format": 1, "pictures": pictures, "seed": seed}
    if not (root / "plan.json").exists():
        require_empty(root)
        write_json(root / "plan.json", plan)
    elif (begun := read_json(root / "plan.json")) != plan:
        raise DataError(f"{root}: was begun with {begun}; choose another folder")
    if not (renders := root / "renders").exists() or is_unfinished(renders):
        _try_a_step(processes)
        generate(
            renders,
            pictures,
            seed=seed,
            dialogs=0,
            progress=lambda n: progress("renders", n, pictures),
        )
    if not (root / "features.h5").exists():
        found, extract = find_pictures([renders / "images"]), ClevrObjects(str(processes.device))
        extract_features(found, root / "features.h5", extract, processes, progress)
    if not (root / "val.json").exists():
        records, rng = list(read_records(renders / "scenes.json").values()), Random(seed)
        taught = _dialogs(records[pictures // HELD_OUT :] * DIALOGS, rng)
        tested = _dialogs(records[: pictures // HELD_OUT], rng)
        write_visdial(root / "train.json", taught, "train")
        write_visdial(root / "val.json", Sampler(taught + tested).complete(tested, seed), "val")

    features = open_features(root / "features.h5")
    corpus, val = (Corpus(read_visdial(root / f"{x}.json"), features) for x in ("train", "val"))
    path = train(
        root, corpus, untrained(corpus, CONFIG, RECIPE), RECIPE, processes, progress=progress
    )
    members, accuracies = [Checkpoint.load(path, processes.device)], {}
    for shuffle in (None, *SHUFFLES):
        ranked = ranked_by(val, *scores_of(members, val, processes, shuffle=shuffle))
        accuracies[f"shuffled {shuffle}" if shuffle else "as they are"] = measure(ranked)["r@1"]
    return path, accuracies


def _try_a_step(processes: ProcessGroup) -> None:
    """Fail now, rather than after the rendering, if the device cannot train."""
    corpus = Corpus([Dialog(0, "a cube", [Round("is it red", "yes"), Round("big", "no")], ())])
    with tempfile.TemporaryDirectory() as folder:
        train(
            folder, corpus, untrained(corpus, CONFIG, RECIPE), replace(RECIPE, epochs=1), processes
        )


def _dialogs(records: Iterable[Mapping[str, Any]], rng: Random) -> list[Dialog]:
    made = ((record["image_index"], generate_dialog(record, rng)) for record in records)
    return [
        Dialog(
            image_id,
            d["caption"],
            [Round(r["question"], str(r["answer"])) for r in d["dialog"]],
            (),
        )
        for image_id, d in made
    ]
