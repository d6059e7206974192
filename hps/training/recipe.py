"""The whole of `hps train`: pictures, then each network, then the weights file."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from hps.core.errors import DataError, HpsError
from hps.core.files import StrPath, replacing, require_empty
from hps.core.machine import cores
from hps.datasets.reading import read_json
from hps.perception import familiarity
from hps.perception.classifier import Classifier, ClassifierSizes
from hps.perception.detector import Detector, DetectorSizes
from hps.perception.device import choose_device
from hps.perception.weights import SHIPPED, Weights
from hps.training.corpus import Corpus
from hps.training.examples import labelled_examples, rendered_example
from hps.training.lessons import ClassifierLesson, DetectorLesson
from hps.training.loop import fit

FORMAT = 1
MEASURED = 2000
"""How many pictures set the range of what is familiar."""
Progress = Callable[[str, int, int], None]
"""Told the stage, how much of it is done, and how much there is."""


@dataclass(frozen=True)
class Recipe:
    """The defaults made the shipped weights."""

    renders: int = 26_000
    detector_steps: int = 46_000
    classifier_steps: int = 31_000
    pace: float = 1.0
    """Scales the learning rates."""
    seed: int = 0


FINE_TUNING = Recipe(renders=300, detector_steps=1000, classifier_steps=1000, pace=0.15)
"""Some renders go in beside the user's pictures, so that the networks do not forget."""


def train(
    folder: StrPath,
    recipe: Recipe | None = None,
    *,
    images: StrPath | None = None,
    scenes: StrPath | None = None,
    device: str = "auto",
    progress: Progress = lambda stage, done, total: None,
) -> Path:
    """Train in `folder`, or go on from where it stopped there, and return the weights file.

    With `images` and `scenes`, fine-tune the shipped weights on these pictures.
    """
    if (images is None) != (scenes is None):
        raise HpsError("fine-tuning needs both the pictures (--images) and their --scenes")
    own = labelled_examples(images, scenes) if images is not None and scenes is not None else []
    recipe = recipe or (FINE_TUNING if own else Recipe())
    if min(recipe.detector_steps, recipe.classifier_steps, recipe.renders + len(own)) < 1:
        raise HpsError("training needs at least one picture, and one step for each network")
    if min(recipe.renders, recipe.seed) < 0:
        raise HpsError("the seed and the number of renders cannot be negative")
    where, root = choose_device(device), Path(folder)
    about = asdict(recipe) | {"own_pictures": len(own)}
    _claim(root, about | {"sources": [str(Path(p).resolve()) for p in (images, scenes) if p]})

    examples = own + [partial(rendered_example, recipe.seed, n) for n in range(recipe.renders)]
    corpus = Corpus(root / "corpus", len(examples))
    corpus.fill(examples, cores(), lambda done: progress("pictures", done, len(corpus)))
    if not corpus.areas[:, 1:].any():
        raise HpsError("there is nothing to learn from: no picture shows an object")

    with torch.random.fork_rng(devices=[]):
        weights = Weights.load(SHIPPED) if own else None
        torch.manual_seed(recipe.seed)
        detector = weights.detector if weights else Detector(DetectorSizes())
        detecting = DetectorLesson(detector, corpus)
        torch.manual_seed(recipe.seed)
        classifier = weights.classifier if weights else Classifier(ClassifierSizes())
    for stage, lesson, steps in (
        ("detector", detecting, recipe.detector_steps),
        ("classifier", ClassifierLesson(classifier, corpus), recipe.classifier_steps),
    ):
        checkpoint = root / f"{stage}-checkpoint.safetensors"
        for done in fit(lesson, steps, checkpoint, where, recipe.seed, recipe.pace):
            progress(stage, done, steps)

    measures = _floor_measures(detector, corpus, where)
    familiar = familiarity.familiar_ranges(measures, weights.familiar if weights else None)
    Weights(detector, classifier, familiar, about).save(root / "weights.safetensors")
    return root / "weights.safetensors"


def _claim(root: Path, about: dict[str, object]) -> None:
    """Make sure that the folder is new, or holds this very run."""
    marker, about = root / "recipe.json", {"format": FORMAT} | about
    if marker.exists():
        if (earlier := read_json(marker)) != about:
            raise DataError(
                f"{root}: holds another run, {earlier}; repeat its options or choose another folder"
            )
    else:
        require_empty(root)
        with replacing(marker) as draft:
            draft.write_text(json.dumps(about), encoding="utf-8")


@torch.no_grad()
def _floor_measures(detector: Detector, corpus: Corpus, device: torch.device) -> torch.Tensor:
    detector.eval()
    chosen = np.unique(np.linspace(0, len(corpus) - 1, MEASURED).astype(int))
    measures = []
    for numbers in np.array_split(chosen, -(-len(chosen) // 4)):
        pictures = torch.from_numpy(corpus.pictures[numbers]).to(device)
        measures.append(familiarity.measure(pictures, detector.survey(pictures)))
    return torch.cat(measures).cpu()
