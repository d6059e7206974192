"""What each network is shown, and the loss that it is trained on."""

from __future__ import annotations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from hps.util.training import Objective
from hps.worlds.clevr.constants import CLEVR, HEIGHT, WIDTH
from hps.worlds.clevr.perception.classifier import Crops, crop
from hps.worlds.clevr.perception.detector import CELL, Detector
from hps.worlds.clevr.perception.framing_net import Kind
from hps.worlds.clevr.training.attention import rough_attention
from hps.worlds.clevr.training.corpus import UNNAMED, Corpus
from hps.worlds.clevr.training.views import framed_thumbnail


class ObjectObjective(Objective):
    """One whose batches are chosen by object."""

    def __init__(self, network: nn.Module, corpus: Corpus) -> None:
        super().__init__(network)
        self.corpus = corpus
        self._objects = np.argwhere(corpus["areas"][:, 1:] > 0) + np.array([0, 1])
        # Nearly every error is about a small, half-hidden object, so show those most.
        weights = ((55 / corpus["areas"][tuple(self._objects.T)]) ** 1.3).clip(0.5, 4.0)
        self._shares = np.cumsum(weights / weights.sum())

    def pick(self, rng: np.random.Generator, count: int) -> NDArray[np.int64]:
        """The picture numbers and the mask values of `count` objects."""
        chosen = np.searchsorted(self._shares[:-1], rng.random(count))
        return np.asarray(self._objects[chosen].T)


def _attribute_loss(logits: list[Tensor], labels: Tensor) -> Tensor:
    """Cross-entropy. For a value without a name, the target is all names alike."""
    losses = []
    for scores, label in zip(logits, labels.long().T, strict=True):
        logs, unnamed = scores.log_softmax(1), label == UNNAMED
        named = logs.gather(1, label.masked_fill(unnamed, 0)[:, None])[:, 0]
        losses.append(-torch.where(unnamed, logs.mean(1), named))
    return torch.stack(losses).sum(0)


class DetectorLoss(ObjectObjective):
    """Each cell learns whether it shows an object or a mark, and where the object's centre is."""

    def __init__(self, network: Detector, corpus: Corpus) -> None:
        super().__init__(network, corpus)
        # Naming attributes teaches features that tell neighbours apart. This head is not shipped.
        self.side_head = nn.Linear(network.sizes.fine, sum(map(len, CLEVR.values())))

    def loss(self, rng: np.random.Generator) -> Tensor:
        corpus = self.corpus
        if rng.random() < 0.1:
            size, numbers = np.array([WIDTH, HEIGHT]), rng.integers(len(corpus), size=4)
            corners = np.zeros((len(numbers), 2), np.int64)
        else:
            size, (numbers, slots) = np.array([176, 144]), self.pick(rng, 24)
            corners = corpus["centres"][numbers, slots] - size / 2 + rng.uniform(-40, 40, (24, 2))
            corners = (corners.clip(0, (WIDTH, HEIGHT) - size) // CELL).astype(int)
        windows = [
            (n, slice(y, y + size[1] // CELL), slice(x, x + size[0] // CELL))
            for n, (x, y) in zip(numbers, corners, strict=True)
        ]
        cells = corpus["pictures"].reshape(len(corpus), -1, CELL, WIDTH // CELL, CELL * 3)
        pictures = np.stack([cells[n, rows, :, columns] for n, rows, columns in windows])
        masks = self.tensor(np.stack([corpus["masks"][window] for window in windows])).long()
        origin = self.tensor(CELL * corners).float()
        votes = self.network(
            self.tensor(pictures.reshape(-1, size[1], size[0], 3)), origin[:, 1] - HEIGHT / 2
        )

        solid = masks > 0
        at = solid.nonzero(as_tuple=True)
        whose = (at[0], masks[at])
        centre = (self.tensor(corpus["centres"][numbers]) - origin[:, None])[whose]
        weight = (60 / self.tensor(corpus["areas"][numbers])[whose]).pow(0.7).clamp(0.3, 3)
        miss = ((votes.centre[at] - centre).square().sum(1) + 0.05).sqrt()
        close = torch.zeros_like(votes.sure).index_put(at, (-((miss.detach() / 6) ** 2)).exp())
        weights = torch.ones_like(close).index_put(at, weight.clamp_min(1))
        logits = self.side_head(votes.features[at]).float().split([*map(len, CLEVR.values())], 1)
        naming = _attribute_loss(list(logits), self.tensor(corpus["labels"][numbers])[whose])
        # The log makes a cell on a boundary choose one object, rather than vote between two.
        total = (weight * (1.5 * (miss / 2).log1p() + 0.25 * naming)).sum()
        for logit, target in ((votes.solid, solid.float()), (votes.sure, close)):
            total += F.binary_cross_entropy_with_logits(logit, target, weights, reduction="sum")
        marks = self.tensor(np.stack([corpus["marks"][window] for window in windows])) / 255
        total += F.binary_cross_entropy_with_logits(votes.mark, marks, reduction="sum")
        return total / (0.1 * masks.numel())


class ClassifierLoss(ObjectObjective):
    """Attributes and centre from an imperfect attention map, and how good that map is."""

    def loss(self, rng: np.random.Generator) -> Tensor:
        corpus = self.corpus
        numbers, slots = self.pick(rng, 128)
        attention, slots, overlap, purity = rough_attention(corpus["masks"][numbers], slots, rng)
        pictures = torch.from_numpy(corpus["pictures"])
        pixels, middle, side, place = crop(
            pictures, torch.from_numpy(numbers), torch.from_numpy(attention)
        )
        centre = torch.from_numpy(corpus["centres"][numbers, slots])
        flip = slice(len(numbers) // 3)
        pixels[flip], place[flip, 0] = pixels[flip].flip(3), -place[flip, 0]
        centre[flip, 0] = 2 * middle[flip, 0] - centre[flip, 0]
        gain = np.exp(
            rng.uniform(-0.06, 0.06, (128, 1, 1, 1)) + rng.normal(0, 0.01, (128, 3, 1, 1))
        )
        pixels[:, :3].add_(3.5).mul_(torch.from_numpy(gain).float()).sub_(3.5)
        device = next(self.parameters()).device
        output = self.network(Crops(*(x.to(device) for x in (pixels, middle, side, place))))

        naming = _attribute_loss(
            [*output.logits.values()], self.tensor(corpus["labels"][numbers, slots])
        )
        miss = (output.centre - centre.to(device)).abs()
        placing = (miss / 2).log1p() + 0.2 * (miss.detach() / output.spread.exp() + output.spread)
        radii = self.tensor(corpus["radii"][numbers, slots])
        sizing = ((output.radii - radii.clamp_min(1).log()).abs() * (radii > 0)).sum(1)
        tipped = self.tensor(corpus["tipped"][numbers, slots]).float()
        tipping = F.binary_cross_entropy_with_logits(output.tipped, tipped, reduction="none")
        # A map that spills over several objects, or covers a scrap of one, teaches less.
        weight = self.tensor(((purity - 0.55) * 5).clip(0, 1) * (3 * overlap).clip(0.1, 1))
        whole = F.binary_cross_entropy_with_logits(output.whole, self.tensor(overlap))
        return (weight * (naming + 0.15 * placing.sum(1) + sizing + tipping)).mean() + 0.5 * whole


class FramingLoss(Objective):
    """The kind of a thumbnail, and its window with a standard deviation for each number."""

    def __init__(self, network: nn.Module, corpus: Corpus) -> None:
        super().__init__(network)
        self.corpus = corpus

    def loss(self, rng: np.random.Generator) -> Tensor:
        pictures, kinds, windows = zip(
            *(framed_thumbnail(self.corpus, rng) for _ in range(64)), strict=True
        )
        output = self.network(self.tensor(np.stack(pictures)))
        kind = self.tensor(np.array(kinds, np.int64))
        truth = self.tensor(np.array([window.encoded() for window in windows], np.float32))
        known = torch.stack([kind <= Kind.CROPPED, *[kind == Kind.CROPPED] * 3], dim=1)
        miss = (output.mean - truth).abs()
        deviations = miss.detach() / output.log_std.exp()
        spread = output.log_std + F.huber_loss(deviations, torch.zeros_like(miss), "none", 3.0)
        return (
            F.cross_entropy(output.kind, kind) + (known * (4 * miss + 0.05 * spread)).sum(1).mean()
        )
