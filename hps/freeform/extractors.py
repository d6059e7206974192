"""From pictures to the features of their regions."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
import torch
from PIL import Image
from torch.nn import functional as F

from hps.core.errors import HpsError, NotClevrScene
from hps.freeform.hub import lacking, loading
from hps.freeform.regions import BLIND, Origin, Regions
from hps.scene.scene import Scene
from hps.util.devices import choose_device
from hps.worlds.clevr.constants import CLEVR

if TYPE_CHECKING:
    from hps.scene.scene import Picture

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
            boxes.append(np.divide(thing.box or (0,) * 4, thing.attention.size * 2).tolist())
        return Regions(np.array(rows, np.float32), np.array(boxes, np.float32))


class _Scaling(NamedTuple):
    """What a model's image processor does to the levels 0 to 255, besides resizing."""

    unit: float
    """The level that counts as 1."""
    mean: Sequence[float]
    std: Sequence[float]
    bgr: bool

    @staticmethod
    def of(processor: Any) -> _Scaling:
        if timm := getattr(processor, "data_config", None):
            return _Scaling(255, timm["mean"], timm["std"], False)
        rescales, normalises, bgr = (
            getattr(processor, f"do_{step}", False)
            for step in ("rescale", "normalize", "flip_channel_order")
        )
        unit = round(1 / processor.rescale_factor, 3) if rescales else 1
        mean, std = (processor.image_mean, processor.image_std) if normalises else ([0], [1])
        return _Scaling(unit, mean, std, bool(bgr))

    @property
    def usual(self) -> bool:
        return self.unit == 255 and self.std != [1] and not self.bgr

    def apply(self, pixels: torch.Tensor) -> torch.Tensor:
        mean, std = (
            self.unit * torch.tensor(each, dtype=torch.float32, device=pixels.device).view(-1, 1, 1)
            for each in (self.mean, self.std)
        )
        scaled = (pixels - mean) / std
        return scaled.flip(1) if self.bgr else scaled


class Pretrained:
    """A detector gives its surest detections. A backbone gives a square grid of its last layer."""

    def __init__(self, source: str, regions: int, device: str) -> None:
        self.device, self.regions = choose_device(device), regions
        with loading(source, "a detector or an image backbone", "visdial") as files:
            config = files.load("AutoConfig")
            self.detects = hasattr(config, "num_queries")
            if self.detects and not 0 < regions <= config.num_queries:
                raise ValueError(f"it gives 1 to {config.num_queries} regions, not {regions}")
            if not self.detects and not (
                0 < regions <= 196 and math.isqrt(regions) ** 2 == regions
            ):
                raise ValueError(f"its grid has 1, 4, 9 ... 196 regions, not {regions}")
            if masks := hasattr(config, "mask_ratio"):  # a masked autoencoder hides most patches
                config.mask_ratio = 0.0
            auto = "AutoModelForObjectDetection" if self.detects else "AutoModel"
            model, missing = files.model(auto, config=config, dtype=torch.float32)
            digest = hashlib.sha256()
            for name, weight in sorted(model.named_parameters()):
                if name not in missing:
                    digest.update(weight.detach().flatten()[:64].numpy().tobytes())
            # A missing weight is harmless only if no feature depends on it, as with a pooler.
            for name, weight in model.state_dict().items():
                if name in missing and weight.is_floating_point():
                    weight.fill_(math.nan)
            self.model = model.to(self.device)
            side = getattr(config, "image_size", 0)
            usual = (side, side) if isinstance(side, int) and 0 < side <= 384 else BACKBONE_SIZE
            self.size = DETECTOR_SIZE if self.detects else usual
            self._options = {}
            if masks:  # and it shuffles them by this noise
                patches = (self.size[0] // config.patch_size) ** 2
                self._options["noise"] = torch.arange(patches, device=self.device)[None].float()
            self._scaling = _Scaling.of(files.load("AutoImageProcessor"))
            if masks or not self._scaling.usual:
                digest.update(b"2")  # tells these features from those that hps 0.2 got wrong
            probe = self._probe(missing)
        name = f"{config.model_type}-{digest.hexdigest()[:8]}"
        source = os.path.abspath(source) if os.path.exists(source) else source
        self.origin = Origin(name, probe.features.shape[1], regions, source)

    def _probe(self, missing: set[str]) -> Regions:
        """The regions of a test picture, if they are sound."""
        picture = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
        with torch.random.fork_rng(devices=[]):
            (first,), (second,) = self([picture]), self([picture])
        if not all(np.isfinite(part).all() for part in first if part is not None):
            raise lacking(missing) if missing else ValueError("its features are not finite")
        if np.abs(first.features - second.features).mean() > 0.01 * np.abs(first.features).mean():
            raise ValueError("it gives other features each time that it sees a picture")
        return first

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Picture]) -> list[Regions]:
        resized = [Image.fromarray(x).resize(self.size, Image.Resampling.BICUBIC) for x in pictures]
        pixels = torch.from_numpy(np.array(resized)).to(self.device).permute(0, 3, 1, 2)
        found: list[Regions] = []
        for batch in pixels.split(1 if self.device.type == "cpu" else 16):
            options = {name: x.expand(len(batch), -1) for name, x in self._options.items()}
            output = self.model(pixel_values=self._scaling.apply(batch), **options)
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
        elif getattr(getattr(self.model, "timm_model", None), "output_fmt", "") == "NHWC":
            cells = cells.permute(0, 3, 1, 2)
        corners = torch.cartesian_prod(torch.arange(side), torch.arange(side)).flip(1)
        boxes = torch.cat([corners, corners + 1], 1) / side
        pooled = F.adaptive_avg_pool2d(cells.cpu(), side).flatten(2).mT
        return pooled, boxes.expand(len(cells), -1, -1)
