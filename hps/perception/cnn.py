"""The shipped perception: a detector, then a classifier over each attention map."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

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
from hps.perception.scenery import Findings, beliefs_of, build_scene, looks_magnified
from hps.perception.weights import SHIPPED, Weights

if TYPE_CHECKING:
    from hps.core.scene import Map, Picture

AttributeClassifier = Callable[[Tensor, Tensor], Any]
"""From a picture (3, rows, columns) and attention maps (n, rows, columns), all from 0 to 1, to
probabilities (n, values), with the values in the order of the schema."""

NARROWEST = 200
ASPECTS = (0.45, 1.0)
"""The least and greatest height of a picture, as a share of its width."""
CPU_BATCH = 4
"""Larger batches fall out of a CPU's cache."""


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
        step = CPU_BATCH if self.device.type == "cpu" else max(len(pictures), 1)
        for indices in alike.values():
            for start in range(0, len(indices), step):
                batch = indices[start : start + step]
                scenes = self._scenes([pictures[index] for index in batch])
                results.update(zip(batch, scenes, strict=True))
        return [results[index] for index in range(len(pictures))]

    def _scenes(self, pictures: list[Picture]) -> list[Scene | NotClevrScene]:
        scenes: list[Scene | NotClevrScene] = []
        for picture, (found, measures) in zip(pictures, self.examine(pictures), strict=True):
            reason = familiarity.objection(measures, self.familiar)
            if not reason and looks_magnified(found, _frame(picture)):
                reason = "its objects are too large: it looks cropped, zoomed or stretched"
            if reason:
                scenes.append(NotClevrScene(reason))
                continue
            replaced = self._replaced(picture, found.attention)
            found = found._replace(probabilities={**found.probabilities, **replaced})
            scenes.append(
                build_scene(picture, _frame(picture), found, partial(self._look, picture))
            )
        return scenes

    @torch.inference_mode()
    def examine(self, pictures: list[Picture]) -> list[tuple[Findings, list[float]]]:
        """Run both networks on pictures of one shape: each one's findings and floor measures.

        The batch goes to the device as one array of bytes, and comes back as three arrays.
        """
        pixels = self._upload(pictures)
        votes = self.detector.survey(pixels)
        proposals = propose(votes)
        verdict = self.classifier(close_ups(pixels, proposals.owner, proposals.attention))
        columns = [proposals.owner, proposals.support, verdict.whole]
        table = torch.column_stack(
            [
                *columns,
                proposals.centre,
                verdict.centre,
                verdict.spread.exp(),
                _probabilities(verdict),
            ]
        )
        measures = familiarity.measure(pixels, votes).tolist()
        rows, attention = table.cpu().double().numpy(), proposals.attention.cpu().numpy()
        bounds = np.searchsorted(rows[:, 0], np.arange(len(pictures) + 1))
        findings = [
            Findings(
                r[:, 3:5], r[:, 5:7], r[:, 7:9], r[:, 1], r[:, 2], maps, _by_attribute(r[:, 9:])
            )
            for r, maps in ((rows[a:b], attention[a:b]) for a, b in pairwise(bounds))
        ]
        return list(zip(findings, measures, strict=True))

    @torch.inference_mode()
    def _look(self, picture: Picture, drawn: Map) -> Beliefs:
        """Classify an attention map that is not the detector's."""
        width, height = _frame(picture)
        cells = Image.fromarray(drawn).resize((width // CELL, height // CELL), Image.Resampling.BOX)
        attention = torch.tensor(np.asarray(cells)[None], device=self.device)
        owner = torch.zeros(1, dtype=torch.long, device=self.device)
        verdict = self.classifier(close_ups(self._upload([picture]), owner, attention))
        probabilities = _by_attribute(_probabilities(verdict).cpu().double().numpy())
        return beliefs_of({**probabilities, **self._replaced(picture, drawn[None])}, 0)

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
    def _replaced(self, picture: Picture, attention: Map) -> dict[str, Floats]:
        """What the user's own classifiers say."""
        if not self.classifiers or not len(attention):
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


def _by_attribute(probabilities: Floats) -> dict[str, Floats]:
    ends = np.cumsum([len(values) for values in CLEVR.values()])
    return dict(zip(CLEVR, np.split(probabilities, ends[:-1], axis=1), strict=True))
