"""Training the cell classifier, on cells that are painted anew for each batch."""

from __future__ import annotations

import io
import zlib
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from hps.core.errors import HpsError
from hps.util.devices import choose_device
from hps.util.files import StrPath
from hps.util.progress import Progress, silent
from hps.util.training import Objective, claim_folder, fit
from hps.worlds.mnist import pictures
from hps.worlds.mnist.constants import BACKGROUNDS, CELL, INKS
from hps.worlds.mnist.digits import Digits, read_digits
from hps.worlds.mnist.perception import FILE, CellClassifier
from hps.worlds.mnist.pictures import Array

STEPS = 20_000
BATCH, UNSOUND = 128, 8
"""Cells to a batch, and how many of them are not one digit."""


def train(
    folder: StrPath,
    *,
    digits: StrPath | None = None,
    steps: int = STEPS,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> Path:
    """Train in `folder` on MNIST's training digits, or go on there, and return the weights file."""
    if steps < 1 or seed < 0:
        raise HpsError("training needs at least one step, and a seed that is not negative")
    where, root, data = choose_device(device), Path(folder), read_digits(digits, train=True)
    digest = zlib.crc32(data.ink.tobytes() + data.numbers.tobytes())
    recipe = {"world": "mnist-dialog", "steps": steps, "seed": seed, "digits": digest}
    claim_folder(root, recipe)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        classifier = CellClassifier()
    for done in fit(
        CellLoss(classifier, data), steps, root / "checkpoint.safetensors", where, seed
    ):
        progress("classifier", done, steps)
    FILE.write_weights(root / "weights.safetensors", classifier, recipe=recipe)
    return root / "weights.safetensors"


class CellLoss(Objective):
    def __init__(self, network: CellClassifier, digits: Digits) -> None:
        super().__init__(network)
        self.digits = digits

    def loss(self, rng: np.random.Generator) -> Tensor:
        drawn = rng.integers(len(self.digits.numbers), size=BATCH)
        background, style, colour = (rng.integers(n, size=BATCH) for n in (5, 2, 5))
        cells = pictures.paint(
            _distorted(self.digits.ink[drawn], rng),
            _shifted(np.array([*INKS.values()], "f4")[colour], rng),
            _shifted(np.array([*BACKGROUNDS.values()], "f4")[background], rng),
            (style * rng.uniform(0.8, 1.3, BATCH).clip(max=1)).astype("f4"),
            rng.uniform(1, 3, (BATCH, 1, 1)).clip(max=2).astype("f4"),
        )
        cells[-UNSOUND:] = [_unsound(cells, rng) for _ in range(UNSOUND)]
        *logits, sound = self.network(self.tensor(_worn(cells, rng)))
        labels = self.tensor(np.stack([background, style, colour, self.digits.numbers[drawn]]))
        losses = [
            F.cross_entropy(x[:-UNSOUND], label[:-UNSOUND])
            for x, label in zip(logits, labels, strict=True)
        ]
        is_sound = self.tensor(np.arange(BATCH) < BATCH - UNSOUND).float()
        soundness = F.binary_cross_entropy_with_logits(sound[:, 0], is_sound)
        return losses[-1] + 0.3 * (torch.stack(losses[:-1]).sum() + soundness)


def _distorted(ink: Array, rng: np.random.Generator) -> Array:
    """Slightly turned, sheared, scaled, moved, bent and thickened; from 0 to 1."""
    count, strength = len(ink), rng.uniform(0, 1.2, (len(ink), 1, 1))
    turn = rng.normal(0, 0.13, (count, 1, 1)) * np.array([[0, -1, 0], [1, 0, 0]])
    affine = np.eye(2, 3) + strength * (turn + rng.normal(0, 0.08, (count, 2, 3)))
    grid = F.affine_grid(torch.tensor(affine).float(), [count, 1, CELL, CELL], align_corners=False)
    bends = torch.tensor(strength[..., None] * rng.normal(0, 0.07, (count, 2, 5, 5))).float()
    grid += F.interpolate(bends, CELL, mode="bilinear").permute(0, 2, 3, 1)
    moved = F.grid_sample(torch.tensor(ink)[:, None] / 255, grid, "bicubic", align_corners=False)
    return (moved[:, 0].numpy() * rng.uniform(0.85, 1.25, (count, 1, 1)).astype("f4")).clip(0, 1)


def _shifted(colours: Array, rng: np.random.Generator) -> Array:
    """The data set's own colours are not known exactly."""
    shifts = rng.normal(0, 1, colours.shape) * rng.uniform(0, 20, (len(colours), 1))
    return (colours + shifts).clip(0, 255).astype("f4")


def _unsound(cells: Array, rng: np.random.Generator) -> Array:
    """Blotches, a blank, or a window that does not fit the cells of a grid."""
    if rng.random() < 0.5:
        levels = rng.uniform(0, 255, 3) + rng.uniform(0, 1) ** 2 * rng.normal(0, 90, (9, 9, 3))
        levels = levels[: rng.integers(1, 10), : rng.integers(1, 10)].clip(0, 255).astype("u1")
        return np.asarray(Image.fromarray(levels).resize((CELL, CELL)))
    side, corner = rng.choice([14, CELL, CELL, 2 * CELL]), rng.integers(6, 22, 2)
    box = np.append(corner, corner + side).tolist()
    grid = Image.fromarray(pictures.join(cells[rng.integers(BATCH - UNSOUND, size=16)]))
    return np.asarray(grid.resize((CELL, CELL), box=tuple(box)))


def _worn(cells: Array, rng: np.random.Generator) -> Array:
    """After JPEG, and at times after resizing too."""
    parts = []
    for part in np.split(pictures.join(cells), 4):
        quality = int(rng.integers(55, 101))
        image: Image.Image = Image.open(io.BytesIO(pictures.jpeg(part, quality)))
        if rng.random() < 0.1:
            zoom = rng.uniform(0.75, 2)
            image = image.resize((round(zoom * image.width), round(zoom * image.height))).resize(
                image.size
            )
        parts.append(np.asarray(image))
    return pictures.split(np.concatenate(parts))
