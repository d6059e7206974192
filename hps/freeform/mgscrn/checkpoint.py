"""A trained model with all that it needs to read text and pictures, in one safetensors file."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from hps.core.errors import DataError, HpsError
from hps.freeform.mgscrn.config import Config
from hps.freeform.mgscrn.model import Mgscrn
from hps.freeform.mgscrn.vocabulary import Vocabulary
from hps.freeform.regions import Origin
from hps.util.checkpoints import TensorFile
from hps.util.files import StrPath

FILE = TensorFile("hps-mgscrn", 1, "a file that `hps visdial train` wrote")
NAME = "mgscrn.safetensors"
"""What a checkpoint is called in a training folder."""


def checkpoint_file(path: StrPath) -> Path:
    """The file itself, or the one in the folder of a training run."""
    return Path(path, NAME) if Path(path).is_dir() else Path(path)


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
        FILE.write(
            path,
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
        tensors, about = FILE.read(path := checkpoint_file(path))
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
