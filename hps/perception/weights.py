"""The weights file: both networks and their sizes, as safetensors."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from hps.core.errors import DataError
from hps.core.files import StrPath, replacing
from hps.perception.classifier import Classifier, ClassifierSizes
from hps.perception.detector import Detector, DetectorSizes
from hps.perception.familiarity import MEASURES, Ranges

SHIPPED = Path(__file__).with_name("clevr.safetensors")
FORMAT = 1
WIDEST = 1024
MALFORMED = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)


@dataclass
class Weights:
    detector: Detector
    classifier: Classifier
    familiar: Ranges
    recipe: dict[str, object]
    """How they were trained."""

    def _networks(self) -> nn.Module:
        return nn.ModuleDict({"detector": self.detector, "classifier": self.classifier})

    def save(self, path: StrPath) -> None:
        about = {
            "format": FORMAT,
            "detector": asdict(self.detector.sizes),
            "classifier": asdict(self.classifier.sizes),
            "familiar": self.familiar,
            "recipe": self.recipe,
        }
        tensors = {
            name: (value.half() if value.ndim > 1 else value).cpu().contiguous()
            for name, value in self._networks().state_dict().items()
        }
        with replacing(path) as draft:
            draft.write_bytes(save(tensors, {"hps-perception": json.dumps(about)}))

    @staticmethod
    def load(path: StrPath) -> Weights:
        try:
            with safe_open(path, "pt") as file:
                about = json.loads(file.metadata()["hps-perception"])
                if about["format"] != FORMAT:
                    raise DataError(
                        f"{path}: these weights have format {about['format']};"
                        f" this hps reads format {FORMAT}"
                    )
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            _check(about, tensors)
            with torch.random.fork_rng(devices=[]):  # building layers draws random numbers
                weights = Weights(
                    Detector(DetectorSizes(**about["detector"])),
                    Classifier(ClassifierSizes(**about["classifier"])),
                    {
                        name: [float(about["familiar"][name][i]) for i in (0, 1)]
                        for name in MEASURES
                    },
                    about["recipe"],
                )
            weights._networks().load_state_dict(tensors)
        except OSError as error:
            cause = "No such file or directory" if isinstance(error, FileNotFoundError) else error
            raise DataError(f"{path}: {cause}") from error
        except (SafetensorError, *MALFORMED) as error:
            raise DataError(
                f"{path}: not a weights file that `hps train` wrote, or a damaged one"
            ) from error
        return weights


def _check(about: dict[str, Any], tensors: dict[str, torch.Tensor]) -> None:
    """Keep a small file from describing a vast network, and a damaged one from seeing nonsense."""
    detector, numbers = about["detector"], sum(tensor.numel() for tensor in tensors.values())
    if max(*detector.values(), *about["classifier"].values()) > WIDEST:
        raise ValueError("a size is out of range")
    if 18 * detector["blocks"] * detector["coarse"] ** 2 > numbers:
        raise ValueError("the blocks need more weights than there are")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ValueError("a weight is not a number")
