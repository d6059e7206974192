"""From pictures to the features of their regions."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import torch
from PIL import Image
from torch.nn import functional as F

from hps.core.errors import HpsError, NotClevrScene
from hps.core.scene import Scene
from hps.core.schema import CLEVR
from hps.datasets.regions import BLIND, Origin, Regions
from hps.freeform.hub import SAFELY, loading
from hps.perception.device import choose_device

if TYPE_CHECKING:
    from hps.core.scene import Picture

DETECTOR = "facebook/detr-resnet-50"
REGIONS = 36
DETECTOR_SIZE = (640, 480)
"""Pictures are stretched to one size, so that they need no padding in a batch."""
BACKBONE_SIZE = (224, 224)


class Extractor(Protocol):
    origin: Origin

    def __call__(self, pictures: Sequence[Picture]) -> Sequence[Regions | HpsError]:
        """For each RGB array: its regions, or the reason why it has none."""
        ...


def make_extractor(source: str = DETECTOR, regions: int = 0, device: str = "auto") -> Extractor:
    """`source` is "objects", or the hub id or folder of a DETR-like detector or of a backbone."""
    if source == BLIND.source:
        return Blind()
    if source == "objects":
        return ClevrObjects(device)
    return Pretrained(source, regions or REGIONS, device)


class Blind:
    origin = BLIND

    def __call__(self, pictures: Sequence[Any]) -> list[Regions]:
        return [Regions(np.ones((1, 1), np.float32)) for _ in pictures]


class ClevrObjects:
    """What our perception believes of each object, and its place on the floor.

    One more region stands for the floor itself, so that attention can settle on "no object".
    """

    origin = Origin("objects", sum(map(len, CLEVR.values())) + 3, source="objects")

    def __init__(self, device: str) -> None:
        from hps.perception import CnnPerception

        self.perception = CnnPerception(device=device)

    def __call__(self, pictures: Sequence[Picture]) -> list[Regions | HpsError]:
        return [
            self._regions(seen)
            if isinstance(seen, Scene)
            else NotClevrScene(
                f"not a CLEVR-like scene, which is all that this model sees ({seen})"
            )
            for seen in self.perception.perceive(pictures)
        ]

    def _regions(self, scene: Scene) -> Regions:
        rows, boxes = [[0.0] * (self.origin.size - 1) + [1.0]], [[0.0, 0.0, 1.0, 1.0]]
        for thing in scene.objects:
            beliefs = [scene.classify(a, thing.attention)[v] for a in CLEVR for v in CLEVR[a]]
            x, y, _ = thing.position or (0, 0, 0)
            rows.append([*beliefs, x / 2, y / 2, 0.0])
            covered = np.asarray(thing.attention)
            covered = covered >= covered.max() / 2
            (left, right), (top, bottom) = (
                (np.flatnonzero(line)[[0, -1]] + np.arange(2)) / len(line)
                for line in (covered.any(0), covered.any(1))
            )
            boxes.append([left, top, right, bottom])
        return Regions(np.array(rows, np.float32), np.array(boxes, np.float32))


class Pretrained:
    """A detector gives its surest detections. A backbone gives a square grid of its last layer."""

    def __init__(self, source: str, regions: int, device: str) -> None:
        self.device, self.regions = choose_device(device), regions
        with loading(source, "a detector or an image backbone", "visdial") as transformers:
            config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
            self.detects = hasattr(config, "num_queries")
            if self.detects and not 0 < regions <= config.num_queries:
                raise ValueError(f"it gives 1 to {config.num_queries} regions, not {regions}")
            if not self.detects and not (
                0 < regions <= 196 and math.isqrt(regions) ** 2 == regions
            ):
                raise ValueError(f"its grid has 1, 4, 9 ... 196 regions, not {regions}")
            auto = (
                transformers.AutoModelForObjectDetection if self.detects else transformers.AutoModel
            )
            model, about = auto.from_pretrained(
                source, dtype=torch.float32, output_loading_info=True, **SAFELY
            )
            digest = hashlib.sha256()
            for name, weight in sorted(model.named_parameters()):
                if name not in about["missing_keys"]:  # such as a pooler, which is left at random
                    digest.update(weight.detach().flatten()[:64].numpy().tobytes())
            self.model = model.to(self.device)
            processor = transformers.AutoImageProcessor.from_pretrained(
                source, trust_remote_code=False
            )
            scaling = getattr(processor, "data_config", None) or {
                "mean": processor.image_mean,
                "std": processor.image_std,
            }
            self.mean, self.std = (
                255 * torch.tensor(scaling[key], device=self.device).view(-1, 1, 1)
                for key in ("mean", "std")
            )
            side = getattr(config, "image_size", 0)
            usual = (side, side) if 0 < side <= 384 else BACKBONE_SIZE
            self.size = DETECTOR_SIZE if self.detects else usual
            (probe,) = self([np.zeros((8, 8, 3), np.uint8)])
        name = f"{config.model_type}-{digest.hexdigest()[:8]}"
        source = os.path.abspath(source) if os.path.exists(source) else source
        self.origin = Origin(name, probe.features.shape[1], regions, source)

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Picture]) -> list[Regions]:
        resized = [Image.fromarray(x).resize(self.size, Image.Resampling.BICUBIC) for x in pictures]
        pixels = torch.from_numpy(np.array(resized)).to(self.device).permute(0, 3, 1, 2)
        found: list[Regions] = []
        for batch in pixels.split(1 if self.device.type == "cpu" else 16):
            output = self.model(pixel_values=(batch - self.mean) / self.std)
            parts = self._detections(output) if self.detects else self._grid(output)
            found += map(Regions, *(part.cpu().numpy() for part in parts))
        return found

    def _detections(self, output: Any) -> tuple[torch.Tensor, torch.Tensor]:
        classes, logits = self.model.config.num_labels, output.logits
        chances = logits.softmax(2) if logits.shape[2] > classes else logits  # with "no object"
        best = chances[..., :classes].amax(2).topk(self.regions).indices[..., None]
        middle, sides = output.pred_boxes.take_along_dim(best, 1).chunk(2, 2)
        boxes = torch.cat([middle - sides / 2, middle + sides / 2], 2).clamp(0, 1)
        return output.last_hidden_state.take_along_dim(best, 1), boxes

    def _grid(self, output: Any) -> tuple[torch.Tensor, torch.Tensor]:
        cells, side = output.last_hidden_state, math.isqrt(self.regions)
        if cells.ndim == 3:  # a transformer's patches, after its class and register tokens
            patches = math.isqrt(cells.shape[1])
            cells = cells[:, -(patches**2) :].mT.unflatten(2, (patches, patches))
        corners = torch.cartesian_prod(torch.arange(side), torch.arange(side)).flip(1)
        boxes = torch.cat([corners, corners + 1], 1) / side
        pooled = F.adaptive_avg_pool2d(cells.cpu(), side).flatten(2).mT
        return pooled, boxes.expand(len(cells), -1, -1)
