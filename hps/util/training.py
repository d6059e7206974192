"""The training loop. Each batch depends on the seed and the step alone, so resuming is exact."""

from __future__ import annotations

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hps.core.errors import DataError
from hps.util.checkpoints import TensorFile, restore_training_state, training_state
from hps.util.devices import has_bfloat16, memory_format
from hps.util.files import remove_drafts, replacing, require_empty
from hps.util.muon import Muon
from hps.util.reading import read_json

CHECKPOINT = TensorFile("hps-training", 2, "a checkpoint that `hps train` wrote", bare=True)
FOLDER_FORMAT = 2
SAVE_EVERY = 60.0
"""Seconds between checkpoints."""
WARM_UP = 100
COOL_DOWN = 0.5
"""The share of the steps over which the learning rate falls to nothing."""


class Objective(nn.Module, ABC):
    """A network together with its batches and its loss."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(next(self.parameters()).device)

    @abstractmethod
    def loss(self, rng: np.random.Generator) -> Tensor:
        """The loss on one random batch."""


def claim_folder(root: Path, recipe: Mapping[str, object]) -> None:
    """Make sure that a training folder is new, or holds the run of this very recipe."""
    marker, formats = root / "recipe.json", range(1, FOLDER_FORMAT + 1)
    if marker.exists():
        earlier = read_json(marker)
        if not isinstance(earlier, dict) or earlier.pop("format", 0) not in formats:
            raise DataError(f"{marker}: not of a training folder of format 1 to {FOLDER_FORMAT}")
        if {**recipe, **earlier} != recipe:  # format 1 has fewer settings
            raise DataError(
                f"{root}: holds another run, {earlier}; repeat its options or choose another folder"
            )
        remove_drafts(root)
    else:
        require_empty(root)
    with replacing(marker) as draft:
        draft.write_text(json.dumps({"format": FOLDER_FORMAT, **recipe}), encoding="utf-8")


def fit(
    objective: Objective,
    steps: int,
    checkpoint: Path,
    device: torch.device,
    seed: int,
    pace: float = 1.0,
) -> Iterator[int]:
    """Train up to `steps`, from `checkpoint` if it exists, and yield how many are done.

    `pace` scales the learning rates.
    """
    objective.to(device, memory_format=memory_format(device)).train()  # type: ignore[call-overload]
    half = has_bfloat16(device)
    hidden = [p for name, p in objective.named_parameters() if p.ndim > 1 and "head" not in name]
    rest = [p for p in objective.parameters() if not any(p is q for q in hidden)]
    muon = Muon(hidden, 0.012, 0.02, torch.bfloat16 if half else torch.float32)
    adam = torch.optim.AdamW(rest, 0.002, (0.9, 0.99), weight_decay=0.01, fused=True)
    parts: dict[str, Objective | torch.optim.Optimizer] = {
        "lesson/": objective,
        "0/": muon,
        "1/": adam,
    }
    done = 0
    if checkpoint.exists():
        tensors, _ = CHECKPOINT.read(checkpoint)
        try:
            restore_training_state(parts, tensors)
            done = int(tensors["done"])
        except (LookupError, RuntimeError, ValueError) as error:
            raise DataError(f"{checkpoint}: a damaged checkpoint, or another network's") from error
    saved = time.monotonic()
    yield done
    while done < steps:
        rate = pace * min((done + 1) / WARM_UP, 1, (steps - done) / (COOL_DOWN * steps))
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            loss = objective.loss(np.random.default_rng([seed, done]))
        objective.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(objective.parameters(), 2.0)
        for optimiser in (muon, adam):
            optimiser.param_groups[0]["lr"] = rate * optimiser.defaults["lr"]
            optimiser.step()
        done += 1
        if done == steps or time.monotonic() - saved >= SAVE_EVERY:
            CHECKPOINT.write(checkpoint, training_state(parts) | {"done": torch.tensor(done)})
            saved = time.monotonic()
        yield done
