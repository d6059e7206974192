"""The shipped perception: a detector, then a classifier over each attention map."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from hps.core.camera import Floats
from hps.core.errors import HpsError, NotClevrScene, PluginError
from hps.core.files import StrPath
from hps.core.objects import Attention
from hps.core.scene import Beliefs, Scene
from hps.core.schema import CLEVR, WIDTH
from hps.perception import familiarity
from hps.perception.classifier import Verdict, close_ups
from hps.perception.detector import CELL
from hps.perception.device import choose_device, has_bfloat16
from hps.perception.grouping import propose
from hps.perception.layers import fold_norms
from hps.perception.scenery import Findings, beliefs_of, build_scenes, by_attribute, look_magnified
from hps.perception.weights import SHIPPED, Weights

if TYPE_CHECKING:
    from hps.core.scene import Map, Picture

AttributeClassifier = Callable[[Tensor, Tensor], Any]
"""From a picture (3, rows, columns) and attention maps (n, rows, columns), all from 0 to 1, to
probabilities (n, values), with the values in the order of the schema."""

NARROWEST = 200
ASPECTS = (0.45, 1.0)
"""The least and greatest height of a picture, as a share of its width."""
BATCH = 64
CPU_BATCH = 4
"""Pictures to a pass of the networks on a CPU. More fall out of its cache."""
TOO_LARGE = "its objects are too large: it looks cropped, zoomed or stretched"


class Sighting(NamedTuple):
    tables: list[Floats]
    """For each picture, a row for each proposal, as `Findings` reads it."""
    attention: Map
    measures: list[list[float]]
    """Of each picture's floor."""


class CnnPerception:
    """`weights` is a file from `hps train`, or None for the shipped one. `classifiers` replace the
    network for some attributes. `half` computes in bfloat16; by default, where the hardware can."""

    def __init__(
        self,
        weights: StrPath | None = None,
        *,
        device: str = "auto",
        classifiers: Mapping[str, AttributeClassifier] | None = None,
        half: bool | None = None,
    ) -> None:
        self.classifiers = dict(classifiers or {})
        if unknown := self.classifiers.keys() - CLEVR.keys():
            raise HpsError(f"no attribute {unknown.pop()!r}: choose from {', '.join(CLEVR)}")
        self.device = choose_device(device)
        half = has_bfloat16(self.device) if half is None else half
        self.machinery = (self.device.type, half)
        """What, besides the weights, decides the last digits of a probability."""
        loaded = Weights.load(SHIPPED if weights is None else weights)
        self.detector, self.classifier = loaded.detector, loaded.classifier
        self.familiar = loaded.familiar
        for network in (self.detector, self.classifier):
            fold_norms(network)
            dtype = torch.bfloat16 if half else torch.float32
            network.requires_grad_(False).to(self.device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def perceive(self, pictures: Sequence[Picture]) -> list[Scene | NotClevrScene]:
        results: dict[int, Scene | NotClevrScene] = {}
        alike: dict[tuple[int, int], list[int]] = {}
        for index, picture in enumerate(pictures):
            height, width = picture.shape[:2]
            if width >= NARROWEST and ASPECTS[0] <= height / width <= ASPECTS[1]:
                alike.setdefault(_frame(picture), []).append(index)
            else:
                results[index] = NotClevrScene(
                    f"it is {width}x{height}, and a scene is at least {NARROWEST} pixels wide"
                    f" and {ASPECTS[0]} to {ASPECTS[1]:g} times as high"
                )
        for indices in alike.values():
            for start in range(0, len(indices), BATCH):
                batch = indices[start : start + BATCH]
                scenes = self._scenes([pictures[index] for index in batch])
                results.update(zip(batch, scenes, strict=True))
        return [results[index] for index in range(len(pictures))]

    def _scenes(self, pictures: list[Picture]) -> list[Scene | NotClevrScene]:
        frame, step = _frame(pictures[0]), CPU_BATCH if self.device.type == "cpu" else BATCH
        tables, maps, measures = [], [], []
        for start in range(0, len(pictures), step):
            sighting = self.examine(pictures[start : start + step])
            tables += sighting.tables
            maps += list(sighting.attention)
            measures += sighting.measures
        found = Findings(tables, maps)
        reasons = [
            familiarity.objection(floor, self.familiar) or (TOO_LARGE if magnified else None)
            for floor, magnified in zip(measures, look_magnified(found, frame), strict=True)
        ]
        for picture, rows, reason in zip(pictures, found.rows, reasons, strict=True):
            if self.classifiers and not reason:
                for attribute, shares in self._replaced(picture, maps[rows]).items():
                    found.probabilities[attribute][rows] = shares
        scenes = build_scenes(pictures, frame, found, self._look)
        return [
            NotClevrScene(reason) if reason else scene
            for reason, scene in zip(reasons, scenes, strict=True)
        ]

    @torch.inference_mode()
    def examine(self, pictures: list[Picture]) -> Sighting:
        """Run both networks on pictures of one shape.

        The batch goes to the device as one array of bytes, and comes back as three arrays.
        """
        pixels = self._upload(pictures)
        votes = self.detector.survey(pixels)
        owner, centre, support, attention = propose(votes)
        verdict = self.classifier(close_ups(pixels, owner, attention))
        columns = [owner, support, verdict.whole, attention.sum((1, 2)), centre, verdict.centre]
        table = torch.column_stack([*columns, verdict.spread.exp(), _probabilities(verdict)])
        measures = familiarity.measure(pixels, votes).tolist()
        rows = table.cpu().double().numpy()
        tables = np.split(rows[:, 1:], np.searchsorted(rows[:, 0], np.arange(1, len(pictures))))
        return Sighting(tables, attention.cpu().numpy(), measures)

    @torch.inference_mode()
    def _look(self, picture: Picture, drawn: Map) -> Beliefs:
        """Classify an attention map that is not the detector's."""
        width, height = _frame(picture)
        cells = Image.fromarray(drawn).resize((width // CELL, height // CELL), Image.Resampling.BOX)
        attention = torch.tensor(np.asarray(cells)[None], device=self.device)
        owner = torch.zeros(1, dtype=torch.long, device=self.device)
        verdict = self.classifier(close_ups(self._upload([picture]), owner, attention))
        probabilities = by_attribute(_probabilities(verdict).cpu().double().numpy())
        return beliefs_of({**probabilities, **self._replaced(picture, [drawn])})[0]

    def _upload(self, pictures: list[Picture]) -> Tensor:
        width, height = _frame(pictures[0])
        pinned = self.device.type == "cuda"
        batch = torch.empty(
            len(pictures), height, width, 3, dtype=torch.uint8, device="cpu", pin_memory=pinned
        )
        for slot, picture in zip(batch.numpy(), pictures, strict=True):
            if picture.shape[:2] == (height, width):
                slot[:] = picture
            else:
                slot[:] = Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC)
        return batch.to(self.device, non_blocking=pinned)

    @torch.inference_mode()
    def _replaced(self, picture: Picture, attention: list[Map]) -> dict[str, Floats]:
        """What the user's own classifiers say."""
        if not self.classifiers or not attention:
            return {}
        size = (picture.shape[1], picture.shape[0])
        maps = np.stack([np.asarray(Attention(size, coarse)) for coarse in attention])
        image = torch.tensor(picture, device=self.device).permute(2, 0, 1) / 255
        said = {}
        for attribute, classify in self.classifiers.items():
            output = classify(image, torch.tensor(maps, device=self.device))
            shares = torch.as_tensor(output, device="cpu").double().numpy()
            shape = (len(maps), len(CLEVR[attribute]))
            if shares.shape != shape or not ((shares >= 0).all() and (shares.sum(1) > 0).all()):
                raise PluginError(
                    f"the {attribute} classifier must give probabilities shaped {shape}"
                )
            said[attribute] = shares / shares.sum(1, keepdims=True)
        return said


def _frame(picture: Picture) -> tuple[int, int]:
    """The size at which the networks see a picture."""
    return WIDTH, CELL * round(picture.shape[0] * WIDTH / picture.shape[1] / CELL)


def _probabilities(verdict: Verdict) -> Tensor:
    return torch.cat([x.softmax(1) for x in verdict.logits.values()], dim=1)
