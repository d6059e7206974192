"""Whether a reduced MGSCRN learns real language: trained without pictures, on drawn options.

    python benchmarks/visdial_language.py FOLDER TEST.json TRAIN.json... [--dense FILE]

TEST.json has options. Its pictures' dialogs are left out of the training files, which need none.
The baseline ranks answers by how often they were given in the same training dialogs.
"""

import argparse
from collections import Counter

import numpy as np

from hps.freeform.mgscrn.checkpoint import Checkpoint
from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.data.corpus import Corpus, read_chosen
from hps.freeform.mgscrn.data.visdial import read_dense
from hps.freeform.mgscrn.evaluation.metrics import measure
from hps.freeform.mgscrn.evaluation.ranking import ranked_by, scores_of
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.freeform.mgscrn.training.run import train, untrained
from hps.util.distributed import process_group

CONFIG = Config(width=96, heads=4, layers=1, embedding=64)
RECIPE = Recipe(epochs=5, rate=2e-3, milestones=(4,), least_count=3, parts=1)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder")
parser.add_argument("test")
parser.add_argument("train", nargs="+")
parser.add_argument("--dense")
arguments = parser.parse_args()
taught = Corpus(read_chosen(arguments.train, exclude=arguments.test))
tested = Corpus(read_chosen([arguments.test]))
dense = read_dense(arguments.dense) if arguments.dense else None
print(f"{len(taught.dialogs)} dialogs to learn from, and {len(tested.dialogs)} to test on")

with process_group() as processes:
    learner = untrained(taught, CONFIG, RECIPE)
    path = train(arguments.folder, taught, learner, RECIPE, processes, epoch_done=print)
    scores, ties = scores_of([Checkpoint.load(path, processes.device)], tested, processes)
counts = Counter(each.answer for dialog in taught.dialogs for each in dialog.rounds)
frequencies = [
    [counts[text] for text in dialog.options(number)]
    for dialog in tested.dialogs
    for number, each in enumerate(dialog.rounds)
    if each.options
]
for name, table in (("answer frequency", np.array(frequencies)), ("MGSCRN", scores)):
    metrics = measure(ranked_by(tested, table, ties), dense)
    print(f"{name:17}", *(f"{key} {value:.3f}" for key, value in metrics.items()), sep="  ")
