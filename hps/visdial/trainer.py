"""The optimiser's step, and its state on disk."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch

from hps.core.errors import DataError, HpsError
from hps.freeform.mgscrn.checkpoint import read_tensors, write_tensors
from hps.freeform.mgscrn.model import Mgscrn
from hps.perception.device import has_bfloat16
from hps.visdial.lessons import Step
from hps.visdial.recipe import Recipe
from hps.visdial.team import Team

KIND = "hps-mgscrn-progress"


class Trainer:
    def __init__(self, model: Mgscrn, recipe: Recipe, team: Team) -> None:
        self.model, self.recipe, self.team = model.to(team.device).train(), recipe, team
        precision = recipe.precision
        if precision == "auto":
            half = "bfloat16" if has_bfloat16(team.device) else "float16"
            precision = half if team.device.type == "cuda" else "float32"
        self.dtype = getattr(torch, precision)
        self.scaler = torch.GradScaler(team.device.type, enabled=precision == "float16")
        self.optimiser = torch.optim.Adam(model.parameters(), fused=True)
        # All gradients and the loss lie in one tensor, which the team adds up in one exchange.
        sizes = [parameter.numel() for parameter in model.parameters()]
        self._sums = torch.zeros(sum(sizes) + 1, device=team.device)
        for parameter, room in zip(model.parameters(), self._sums[:-1].split(sizes), strict=True):
            parameter.grad = room.view_as(parameter)
        self.done = 0
        self.losses: list[list[float]] = []
        """For each epoch so far: the sum of the questions' losses, and how many there were."""

    def take(self, step: Step, per_epoch: int) -> None:
        device, gradient = self.team.device, self._sums.zero_()[:-1]
        self.scaler.scale(self._sums[-1])  # sets the scaler up in a process that has no part
        for seed, lesson in step.parts:
            torch.manual_seed(seed)
            with torch.autocast(device.type, self.dtype, enabled=self.dtype != torch.float32):
                loss = self.model.loss(*lesson)
            self.scaler.scale(loss / step.questions).backward()
            self._sums[-1] += loss.detach()
        total = self.team.add(self._sums)[-1]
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
        tensors = {f"model/{name}": value for name, value in self.model.state_dict().items()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        about = {"done": self.done, "losses": self.losses, "scaler": self.scaler.state_dict()}
        write_tensors(path, KIND, tensors, identity=identity, **about)

    def restore(self, path: Path, identity: dict[str, Any]) -> None:
        tensors, about = read_tensors(path, KIND)
        if changed := [key for key in identity if about["identity"].get(key) != identity[key]]:
            raise DataError(
                f"{path.parent}: holds a run that differs in {', '.join(changed)};"
                " resume it as it was started, or choose another folder"
            )
        groups: dict[str, dict[str, torch.Tensor]] = {}
        for name, value in tensors.items():
            group, key = name.split("/")
            groups.setdefault(group, {})[key] = value
        self.model.load_state_dict(groups.pop("model"))
        state = {int(index): values for index, values in groups.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
        if about["scaler"]:
            self.scaler.load_state_dict(about["scaler"])
        self.done, self.losses = about["done"], about["losses"]
