"""The whole of `hps train`: pictures, then each network, then the weights file."""

from __future__ import annotations

import copy
import tempfile
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from hps.core.errors import DataError, HpsError
from hps.util.devices import choose_device
from hps.util.files import StrPath
from hps.util.machine import cores
from hps.util.progress import Progress, silent
from hps.util.training import claim_folder, fit
from hps.worlds.clevr.perception import out_of_distribution
from hps.worlds.clevr.perception.classifier import Classifier, ClassifierSizes
from hps.worlds.clevr.perception.detector import Detector, DetectorSizes
from hps.worlds.clevr.perception.exposure import correct_exposure, median_gray
from hps.worlds.clevr.perception.framing_net import FramingNet, FramingSizes
from hps.worlds.clevr.perception.weights import SHIPPED, Weights
from hps.worlds.clevr.training.corpus import SCENE_FIELDS, VIEW_FIELDS, Corpus
from hps.worlds.clevr.training.examples import (
    Labelled,
    labelled_example,
    labelled_view,
    read_labelled,
    rendered_example,
    rendered_view,
)
from hps.worlds.clevr.training.losses import ClassifierLoss, DetectorLoss, FramingLoss

MEASURED = 2000
"""How many pictures set the range of what is familiar."""


@dataclass(frozen=True)
class Recipe:
    renders: int = 26_000
    detector_steps: int = 46_000
    classifier_steps: int = 31_000
    pace: float = 1.0
    """Scales the learning rates."""
    seed: int = 0
    framing_steps: int | None = None
    """By default, half as many as the classifier takes."""


FINE_TUNING = Recipe(renders=300, detector_steps=1000, classifier_steps=1000, pace=0.15)
"""Some renders go in beside the user's pictures, so that the networks do not forget."""


def train(
    folder: StrPath,
    recipe: Recipe | None = None,
    *,
    images: StrPath | None = None,
    scenes: StrPath | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Path:
    """Train in `folder`, or go on from where it stopped there, and return the weights file.

    With `images` and `scenes`, fine-tune the shipped weights on these pictures.
    """
    if (images is None) != (scenes is None):
        raise HpsError("fine-tuning needs both the pictures (--images) and their --scenes")
    own = read_labelled(images, scenes) if images is not None and scenes is not None else []
    recipe = recipe or (FINE_TUNING if own else Recipe())
    if recipe.framing_steps is None:
        recipe = replace(recipe, framing_steps=-(-recipe.classifier_steps // 2))
    steps = recipe.detector_steps, recipe.classifier_steps, recipe.framing_steps or 0
    if min(*steps, recipe.renders + len(own)) < 1:
        raise HpsError("training needs at least one picture, and one step for each network")
    if min(recipe.renders, recipe.seed) < 0:
        raise HpsError("the seed and the number of renders cannot be negative")
    where, root = choose_device(device), Path(folder)
    about = asdict(recipe) | {"own_pictures": len(own)}
    claim_folder(root, about | {"sources": [str(Path(p).resolve()) for p in (images, scenes) if p]})

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        weights = Weights.load(SHIPPED) if own else _untrained()
        _try_a_step(copy.deepcopy(weights), where)
        _train(weights, root, recipe, own, where, progress)
    weights.recipe = about
    weights.save(root / "weights.safetensors")
    return root / "weights.safetensors"


def _untrained() -> Weights:
    networks = Detector(DetectorSizes()), Classifier(ClassifierSizes()), FramingNet(FramingSizes())
    return Weights(*networks, {}, {})


def _try_a_step(weights: Weights, device: torch.device) -> None:
    """Fail now, rather than after the rendering, if the device cannot train these networks."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            _train(weights, Path(folder), Recipe(1, 1, 1, framing_steps=1), [], device, silent)
        except (RuntimeError, NotImplementedError) as error:
            cause = str(error).split("\n")[0]
            raise HpsError(f"a trial step of training failed on {device}: {cause}") from error


def _train(
    weights: Weights,
    root: Path,
    recipe: Recipe,
    own: list[Labelled],
    device: torch.device,
    progress: Progress,
) -> None:
    examples = [partial(labelled_example, *each) for each in own]
    examples += [partial(rendered_example, recipe.seed, n) for n in range(recipe.renders)]
    corpus = Corpus(root / "corpus", len(examples), SCENE_FIELDS)
    _require_unchanged(corpus, own, root)
    corpus.fill(examples, cores(), lambda done: progress("pictures", done, len(corpus)))
    if not corpus["areas"][:, 1:].any():
        raise HpsError("there is nothing to learn from: no picture shows an object")
    examples = [partial(labelled_view, each.path) for each in own]
    examples += [partial(rendered_view, recipe.seed, n) for n in range(min(recipe.renders, 6000))]
    views = Corpus(root / "views", len(examples), VIEW_FIELDS)
    views.fill(examples, cores(), lambda done: progress("views", done, len(views)))

    for stage, objective, steps in (
        ("detector", DetectorLoss(weights.detector, corpus), recipe.detector_steps),
        ("classifier", ClassifierLoss(weights.classifier, corpus), recipe.classifier_steps),
        ("framing", FramingLoss(weights.framing, views), recipe.framing_steps or 0),
    ):
        checkpoint = root / f"{stage}-checkpoint.safetensors"
        for done in fit(objective, steps, checkpoint, device, recipe.seed, recipe.pace):
            progress(stage, done, steps)
    measures = floor_measures(weights.detector, corpus, device)
    weights.familiar = out_of_distribution.training_ranges(measures, weights.familiar)


def _require_unchanged(corpus: Corpus, own: list[Labelled], root: Path) -> None:
    """Raise unless the user's pictures and labels are still those that the run has learnt from."""
    for number in np.flatnonzero(corpus["done"][: len(own)]):
        now, kept = labelled_example(*own[number]), Image.fromarray(corpus["pictures"][number])
        kept = correct_exposure(kept, median_gray(kept))  # format 1 kept it as it came
        same = np.allclose(np.asarray(kept, float), now["pictures"], rtol=0, atol=3)
        for name in ("labels", "centres", "masks"):
            same &= np.allclose(corpus[name][number], now[name], rtol=0, atol=0.01)
        if not same:
            raise DataError(
                f"{root}: {own[number].path} or its scene has changed since this run began;"
                " train in another folder"
            )


@torch.no_grad()
def floor_measures(detector: Detector, corpus: Corpus, device: torch.device) -> torch.Tensor:
    detector.eval()
    chosen = np.unique(np.linspace(0, len(corpus) - 1, MEASURED).astype(int))
    measures = []
    for numbers in np.array_split(chosen, -(-len(chosen) // 4)):
        pictures = torch.from_numpy(corpus["pictures"][numbers]).to(device)
        measures.append(out_of_distribution.measure(pictures, detector.survey(pictures)))
    return torch.cat(measures).cpu()
