"""The optimiser's step, and its state on disk."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch

from hps.core.errors import DataError, HpsError
from hps.freeform.mgscrn.model import Mgscrn
from hps.freeform.mgscrn.training.batches import StepBatches
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.util.checkpoints import TensorFile, restore_training_state, training_state
from hps.util.devices import has_bfloat16
from hps.util.distributed import ProcessGroup

FILE = TensorFile("hps-mgscrn-progress", 2, "a file that `hps visdial train` wrote")


class Trainer:
    def __init__(self, model: Mgscrn, recipe: Recipe, processes: ProcessGroup) -> None:
        self.model, self.recipe, self.processes = (
            model.to(processes.device).train(),
            recipe,
            processes,
        )
        precision = recipe.precision
        if precision == "auto":
            half = "bfloat16" if has_bfloat16(processes.device) else "float16"
            precision = half if processes.device.type == "cuda" else "float32"
        self.dtype = getattr(torch, precision)
        self.scaler = torch.GradScaler(processes.device.type, enabled=precision == "float16")
        self.optimiser = torch.optim.Adam(model.parameters(), fused=True)
        # All gradients and the loss lie in one tensor, which the processes add up in one exchange.
        sizes = [parameter.numel() for parameter in model.parameters()]
        self._sums = torch.zeros(sum(sizes) + 1, device=processes.device)
        for parameter, room in zip(model.parameters(), self._sums[:-1].split(sizes), strict=True):
            parameter.grad = room.view_as(parameter)
        self.done = 0
        self.losses: list[list[float]] = []
        """For each epoch so far: the sum of the questions' losses, and how many there were."""

    def take(self, step: StepBatches, per_epoch: int) -> None:
        device, gradient = self.processes.device, self._sums.zero_()[:-1]
        self.scaler.scale(self._sums[-1])  # sets the scaler up in a process that has no part
        for seed, batch in step.parts:
            torch.manual_seed(seed)
            with torch.autocast(device.type, self.dtype, enabled=self.dtype != torch.float32):
                loss = self.model.loss(*batch)
            self.scaler.scale(loss / step.questions).backward()
            self._sums[-1] += loss.detach()
        total = self.processes.add(self._sums)[-1]
        self.scaler.unscale_(self.optimiser)
        length = gradient.norm()
        # In float16, the scaler skips a step whose gradient overflows.
        if not (total if self.scaler.is_enabled() else total + length).isfinite():
            raise HpsError(f"training diverged at step {self.done + 1}; try a lower --rate")
        gradient.mul_((self.recipe.clip / length).clamp(max=1))
        self.optimiser.param_groups[0]["lr"] = self.recipe.rate_at(self.done / per_epoch)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        if self.done % per_epoch == 0:
            self.losses.append([0.0, 0])
        self.losses[-1][0] += float(total)
        self.losses[-1][1] += step.questions
        self.done += 1

    def save(self, path: Path, identity: dict[str, Any]) -> None:
        about = {"done": self.done, "losses": self.losses, "scaler": self.scaler.state_dict()}
        tensors = training_state({"model/": self.model, "": self.optimiser})
        FILE.write(path, tensors, identity=identity, **about)

    def restore(self, path: Path, identity: dict[str, Any]) -> None:
        """Raises unless the run had this identity, as far as its format recorded that."""
        tensors, about = FILE.read(path)
        try:
            if changed := [k for k, v in about["identity"].items() if identity.get(k) != v]:
                raise DataError(
                    f"{path.parent}: holds a run that differs in {', '.join(changed)};"
                    " resume it as it was started, or choose another folder"
                )
            restore_training_state({"model/": self.model, "": self.optimiser}, tensors)
            if about["scaler"]:
                self.scaler.load_state_dict(about["scaler"])
            self.done, self.losses = about["done"], about["losses"]
        except (AttributeError, LookupError, RuntimeError, ValueError) as error:
            raise DataError(f"{path}: a damaged checkpoint") from error
