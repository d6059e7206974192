"""The weights file: the three networks and their sizes, as safetensors."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from hps.core.errors import DataError
from hps.util.checkpoints import TensorFile, grown
from hps.util.files import StrPath
from hps.worlds.clevr.perception.classifier import Classifier, ClassifierSizes
from hps.worlds.clevr.perception.detector import Detector, DetectorSizes
from hps.worlds.clevr.perception.framing_net import FramingNet, FramingSizes
from hps.worlds.clevr.perception.out_of_distribution import MEASURES, Ranges

SHIPPED = Path(__file__).with_name("clevr.safetensors")
FILE = TensorFile("hps-perception", 2, "a weights file that `hps train` wrote")
WIDEST = 1024
MALFORMED = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)
NEVER = -20.0
"""The logit that a head of format 1 gives for what it was not taught: a mark, a tipped object."""


@dataclass
class Weights:
    detector: Detector
    classifier: Classifier
    framing: FramingNet
    familiar: Ranges
    recipe: dict[str, object]
    """How they were trained."""
    measures_radii: bool = True
    """Those of format 1 do not."""

    def networks(self) -> nn.ModuleDict:
        names = ("detector", "classifier", "framing")
        return nn.ModuleDict({name: getattr(self, name) for name in names})

    def save(self, path: StrPath) -> None:
        networks = self.networks()
        sizes = {name: asdict(getattr(self, name).sizes) for name in networks}
        FILE.write_weights(path, networks, **sizes, familiar=self.familiar, recipe=self.recipe)

    @staticmethod
    def load(path: StrPath) -> Weights:
        tensors, about = FILE.read(path)
        try:
            _check(about, tensors)
            if about["format"] == 1:
                _upgrade(about, tensors)
            with torch.random.fork_rng(devices=[]):  # building layers draws random numbers
                weights = Weights(
                    Detector(DetectorSizes(**about["detector"])),
                    Classifier(ClassifierSizes(**about["classifier"])),
                    FramingNet(FramingSizes(**about["framing"])),
                    {
                        name: [float(about["familiar"][name][i]) for i in (0, 1)]
                        for name in MEASURES
                    },
                    about["recipe"],
                    about["format"] > 1,
                )
            weights.networks().load_state_dict(tensors)
        except MALFORMED as error:
            raise DataError(f"{path}: not {FILE.what}, or a damaged one") from error
        return weights


def _upgrade(about: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    """Format 1 lacks the last outputs of both heads, and takes the shipped framing network."""
    for network, added in (("detector", 1), ("classifier", 3)):
        for part in ("weight", "bias"):
            head = tensors[name := f"{network}.head.{part}"]
            tensors[name] = grown(head, len(head) + added)
        tensors[f"{network}.head.bias"][-1] = NEVER
    shipped, sizes = FILE.read(SHIPPED)
    tensors |= {name: value for name, value in shipped.items() if name.startswith("framing.")}
    about["framing"] = sizes["framing"]


def _check(about: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    """Keep a small file from describing a vast network, and a damaged one from seeing nonsense."""
    detector, numbers = about["detector"], sum(tensor.numel() for tensor in tensors.values())
    sizes = (detector, about["classifier"], about.get("framing", {}))
    if max(size for each in sizes for size in each.values()) > WIDEST:
        raise ValueError("a size is out of range")
    if 18 * detector["blocks"] * detector["coarse"] ** 2 > numbers:
        raise ValueError("the blocks need more weights than there are")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ValueError("a weight is not a number")
