"""The shipped perception: framing, a detector, and a classifier over each attention map.

A picture is cut out of its margins, and a small network says how it was stretched or cropped.
That is undone on a canvas, which the other two networks see. Then the picture is refused, with
the reason, or becomes a scene whose positions and maps refer to the picture as it was given.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from hps.core.errors import HpsError, NotClevrScene, PluginError
from hps.scene.objects import Attention, Beliefs, Box
from hps.scene.scene import Scene
from hps.util.devices import choose_device, has_bfloat16
from hps.util.files import StrPath
from hps.util.layers import for_inference
from hps.worlds.clevr.camera import Floats
from hps.worlds.clevr.constants import CLEVR
from hps.worlds.clevr.perception import out_of_distribution, refusal
from hps.worlds.clevr.perception.classifier import ClassifierOutput, crop
from hps.worlds.clevr.perception.exposure import correct_exposure, median_gray
from hps.worlds.clevr.perception.framing import Framing, FramingGuess
from hps.worlds.clevr.perception.framing_net import thumbnail
from hps.worlds.clevr.perception.grouping import propose
from hps.worlds.clevr.perception.margins import find_content
from hps.worlds.clevr.perception.postprocess import (
    Detections,
    beliefs_of,
    build_scenes,
    by_attribute,
)
from hps.worlds.clevr.perception.reliability import reliability
from hps.worlds.clevr.perception.weights import SHIPPED, Weights

if TYPE_CHECKING:
    from hps.scene.scene import Map, Picture

AttributeClassifier = Callable[[Tensor, Tensor], Any]
"""From a picture (3, rows, columns) and attention maps (n, rows, columns), all from 0 to 1, to
probabilities (n, values), with the values in the order of the schema."""

BATCH = 64
CPU_BATCH = 4
"""Pictures to a pass of the networks on a CPU. More fall out of its cache."""


class RawOutput(NamedTuple):
    tables: list[Floats]
    """For each picture, a row for each proposal, as `Detections` reads it."""
    attention: Map
    measures: list[list[float]]
    """Of each picture as a whole, as `out_of_distribution` names them."""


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
        self.half = has_bfloat16(self.device) if half is None else half
        self.machinery = (self.device.type, self.half)
        """What, besides the weights, decides the last digits of a probability."""
        self.files = [] if weights is None else [os.path.abspath(weights)]
        self.weights  # noqa: B018 (a bad file is reported now)

    @cached_property
    def weights(self) -> Weights:
        weights = Weights.load(self.files[0] if self.files else SHIPPED)
        for_inference(weights.networks(), self.device, self.half)
        return weights

    def __getstate__(self) -> dict[str, Any]:
        """Without the networks, which another process loads if it comes to need them."""
        return {name: value for name, value in vars(self).items() if name != "weights"}

    def perceive(self, pictures: Sequence[Picture]) -> list[Scene | NotClevrScene]:
        results: dict[int, Scene | NotClevrScene] = {}
        framings: dict[int, Framing] = {}
        for index, framing in enumerate(self._frame(pictures)):
            if isinstance(framing, Framing):
                framings[index] = framing
            else:
                results[index] = framing
        for again in (True, False):
            for batch in _batches(framings):
                given = [pictures[index] for index in batch], [framings[index] for index in batch]
                for index, result in zip(batch, self._scenes(*given, again), strict=True):
                    if isinstance(result, Framing):
                        framings[index] = result
                    else:
                        results[index] = result
                        del framings[index]
        return [results[index] for index in range(len(pictures))]

    @torch.inference_mode()
    def _frame(self, pictures: Sequence[Picture]) -> Iterator[Framing | NotClevrScene]:
        for start in range(0, len(pictures), BATCH):
            batch = pictures[start : start + BATCH]
            contents = [_content(picture) for picture in batch]
            thumbnails = [each.thumbnail for each in contents if isinstance(each, _Content)]
            rows: list[list[float]] = []
            if thumbnails:
                kind, mean, log_std = self.weights.framing(
                    torch.from_numpy(np.stack(thumbnails)).to(self.device)
                )
                rows = torch.cat([kind.softmax(1), mean, log_std.exp()], dim=1).tolist()
            guesses = (FramingGuess(row[:-8], row[-8:-4], row[-4:]) for row in rows)
            for picture, content in zip(batch, contents, strict=True):
                if isinstance(content, NotClevrScene):
                    yield content
                else:
                    size = picture.shape[1], picture.shape[0]
                    yield Framing(size, content.box, content.level, content.palette, next(guesses))

    def _scenes(
        self, pictures: list[Picture], framings: list[Framing], again: bool
    ) -> Iterator[Scene | NotClevrScene | Framing]:
        """With `again`, a picture whose objects call for another framing gives that instead."""
        step = CPU_BATCH if self.device.type == "cpu" else BATCH
        tables, maps, measures = [], [], []
        for start in range(0, len(pictures), step):
            raw = self.examine(pictures[start : start + step], framings[start : start + step])
            tables += raw.tables
            maps += list(raw.attention)
            measures += raw.measures
        found = Detections(tables, maps, framings)
        outcomes: list[NotClevrScene | Framing | float] = []
        for number, (picture, framing) in enumerate(zip(pictures, framings, strict=True)):
            named = dict(zip(out_of_distribution.NAMES, measures[number], strict=True))
            evidence = found.evidence(number, named)
            if not self.weights.measures_radii:
                evidence = evidence._replace(zoom=0.0, misfit=0.0)
            trust = reliability(framing, evidence)
            if again and (better := framing.corrected(evidence.zoom)):
                outcomes.append(better)
            elif reason := refusal.reason(framing, evidence, trust, self.weights.familiar):
                outcomes.append(NotClevrScene(reason))
            else:
                outcomes.append(trust)
                rows = found.rows[number]
                own = [framing.attention(each) for each in maps[rows]] if self.classifiers else []
                for attribute, shares in self._replaced(picture, own).items():
                    found.probabilities[attribute][rows] = shares
        for picture, framing, outcome, (detections, related, reorders) in zip(
            pictures, framings, outcomes, build_scenes(found), strict=True
        ):
            if isinstance(outcome, float):
                look = partial(self._look, picture, framing)
                yield Scene(detections, related, picture, look, reorders, reliability=outcome)
            else:
                yield outcome

    @torch.inference_mode()
    def examine(self, pictures: Sequence[Picture], framings: Sequence[Framing]) -> RawOutput:
        """Run the detector and the classifier on pictures whose canvases have one size.

        The batch goes to the device as one array of bytes, and comes back as three arrays.
        """
        pixels = self._upload(pictures, framings)
        shown = None
        if any(framing.cropped for framing in framings):
            shown = torch.tensor([framing.placed for framing in framings], device=self.device)
        votes = self.weights.detector.survey(pixels)
        owner, centre, support, attention = propose(votes)
        output = self.weights.classifier(crop(pixels, owner, attention))
        columns = [owner, support, output.whole, output.tipped, centre, output.centre]
        columns += [output.spread.exp(), output.radii.mean(1), _probabilities(output)]
        measures = out_of_distribution.measure(pixels, votes, shown).tolist()
        rows = torch.column_stack(columns).cpu().double().numpy()
        tables = np.split(rows[:, 1:], np.searchsorted(rows[:, 0], np.arange(1, len(pictures))))
        return RawOutput(tables, attention.cpu().numpy(), measures)

    @torch.inference_mode()
    def _look(self, picture: Picture, framing: Framing, drawn: Map) -> Beliefs:
        """Classify an attention map that is not the detector's."""
        attention = torch.tensor(framing.cells(drawn)[None], device=self.device)
        if not attention.any():
            raise HpsError("the attention map covers only the picture's margins")
        owner = torch.zeros(1, dtype=torch.long, device=self.device)
        pixels = self._upload([picture], [framing])
        output = self.weights.classifier(crop(pixels, owner, attention))
        probabilities = by_attribute(_probabilities(output).cpu().double().numpy())
        replaced = self._replaced(picture, [Attention(framing.size, drawn)])
        return beliefs_of({**probabilities, **replaced})[0]

    def _upload(self, pictures: Sequence[Picture], framings: Sequence[Framing]) -> Tensor:
        width, height = framings[0].canvas
        pinned = self.device.type == "cuda"
        batch = torch.empty(
            len(pictures), height, width, 3, dtype=torch.uint8, device="cpu", pin_memory=pinned
        )
        for canvas, picture, framing in zip(batch.numpy(), pictures, framings, strict=True):
            framing.paint(picture, canvas)
        return batch.to(self.device, non_blocking=pinned)

    @torch.inference_mode()
    def _replaced(self, picture: Picture, attention: list[Attention]) -> dict[str, Floats]:
        """What the user's own classifiers say."""
        if not self.classifiers or not attention:
            return {}
        maps = np.stack([np.asarray(each) for each in attention])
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


class _Content(NamedTuple):
    box: Box
    level: int
    palette: bool
    thumbnail: Picture


def _content(picture: Picture) -> _Content | NotClevrScene:
    try:
        box = find_content(picture)
    except NotClevrScene as error:
        return error.with_traceback(None)
    if reason := refusal.of_size(box, picture.shape):
        return NotClevrScene(reason)
    image = Image.fromarray(picture)
    small, palette = thumbnail(image, box), image.getcolors(256) is not None
    level = median_gray(small)
    return _Content(box, level, palette, np.asarray(correct_exposure(small, level)))


def _batches(framings: Mapping[int, Framing]) -> list[list[int]]:
    """The keys, in groups whose canvases have one size."""
    alike: dict[tuple[int, int], list[int]] = {}
    for index, framing in framings.items():
        alike.setdefault(framing.canvas, []).append(index)
    return [each[at : at + BATCH] for each in alike.values() for at in range(0, len(each), BATCH)]


def _probabilities(output: ClassifierOutput) -> Tensor:
    return torch.cat([x.softmax(1) for x in output.logits.values()], dim=1)
