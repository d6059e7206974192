"""A trained model with all that it needs to read text and pictures, in one safetensors file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from hps.core.errors import DataError, HpsError
from hps.core.files import StrPath, replacing
from hps.datasets.regions import Origin
from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.model import Mgscrn
from hps.freeform.mgscrn.vocabulary import Vocabulary

FORMAT = 1
NAME = "mgscrn.safetensors"
"""What a checkpoint is called in a training folder."""


def write_tensors(path: StrPath, kind: str, tensors: Mapping[str, Tensor], **about: Any) -> None:
    plain = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(plain, {kind: json.dumps({"format": FORMAT, **about})}))


def read_tensors(path: StrPath, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not Path(path).is_file():
        raise DataError(f"{path}: No such file")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()[kind])
            if about["format"] != FORMAT:
                raise DataError(f"{path}: has format {about['format']}; this hps reads {FORMAT}")
            return {name: file.get_tensor(name) for name in file.keys()}, about  # noqa: SIM118
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"{path}: not a file that `hps visdial train` wrote") from error


@dataclass
class Checkpoint:
    model: Mgscrn
    vocabulary: Vocabulary
    origin: Origin
    """What made the picture features that it was trained on."""
    answers: list[str]
    """The commonest answers of its training data, to choose from when no candidates are given."""
    recipe: dict[str, Any] = field(default_factory=dict)
    """How it was trained."""

    def save(self, path: StrPath) -> None:
        write_tensors(
            path,
            "hps-mgscrn",
            self.model.state_dict(),
            config=asdict(self.model.config),
            vocabulary=self.vocabulary.words,
            origin=asdict(self.origin),
            answers=self.answers,
            recipe=self.recipe,
        )

    @staticmethod
    def load(path: StrPath, device: torch.device | str = "cpu") -> Checkpoint:
        """From a file, or from the folder of a training run."""
        path = Path(path, NAME) if Path(path).is_dir() else path
        tensors, about = read_tensors(path, "hps-mgscrn")
        try:
            vocabulary, origin = Vocabulary(about["vocabulary"]), Origin(**about["origin"])
            with torch.device("meta"):  # so that nothing is allocated, or drawn at random
                model = Mgscrn(Config(**about["config"]), len(vocabulary), origin.size)
            model.load_state_dict(tensors, assign=True)
            answers = [str(answer) for answer in about["answers"]]
            return Checkpoint(
                model.to(device, torch.float32).eval(), vocabulary, origin, answers, about["recipe"]
            )
        except (HpsError, LookupError, TypeError, RuntimeError) as error:
            raise DataError(f"{path}: a damaged checkpoint: {str(error)[:200]}") from error

    def require(self, origin: Origin, name: object) -> None:
        """Raise unless the features of `name` are of the kind that the model knows."""
        if origin != self.origin:
            raise DataError(
                f"{name}: the checkpoint was trained on {self.origin}, and cannot use {origin}"
            )
