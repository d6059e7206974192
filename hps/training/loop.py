"""The training loop. Each batch depends on the seed and the step alone, so resuming is exact."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from hps.core.files import replacing
from hps.perception.device import has_bfloat16
from hps.training.lessons import Lesson
from hps.training.muon import Muon

SAVE_EVERY = 60.0
"""Seconds between checkpoints."""
WARM_UP = 100
COOL_DOWN = 0.5
"""The share of the steps over which the learning rate falls to nothing."""


def fit(
    lesson: Lesson,
    steps: int,
    checkpoint: Path,
    device: torch.device,
    seed: int,
    pace: float = 1.0,
) -> Iterator[int]:
    """Train up to `steps`, from `checkpoint` if it exists, and yield how many are done.

    `pace` scales the learning rates.
    """
    lesson.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    half = has_bfloat16(device)
    hidden = [p for name, p in lesson.named_parameters() if p.ndim > 1 and "head" not in name]
    rest = [p for p in lesson.parameters() if not any(p is q for q in hidden)]
    optimisers: list[torch.optim.Optimizer] = [
        Muon(hidden, 0.012, 0.02, torch.bfloat16 if half else torch.float32),
        torch.optim.AdamW(rest, 0.002, (0.9, 0.99), weight_decay=0.01, fused=True),
    ]
    done = _restore(checkpoint, lesson, optimisers) if checkpoint.exists() else 0
    saved = time.monotonic()
    yield done
    while done < steps:
        rate = pace * min((done + 1) / WARM_UP, 1, (steps - done) / (COOL_DOWN * steps))
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            loss = lesson.loss(np.random.default_rng([seed, done]))
        lesson.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(lesson.parameters(), 2.0, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * optimiser.defaults["lr"]
            optimiser.step()
        done += 1
        if done == steps or time.monotonic() - saved >= SAVE_EVERY:
            _save(checkpoint, done, lesson, optimisers)
            saved = time.monotonic()
        yield done


def _save(path: Path, done: int, lesson: Lesson, optimisers: list[torch.optim.Optimizer]) -> None:
    tensors = {f"lesson/{name}": value for name, value in lesson.state_dict().items()}
    tensors["done"] = torch.tensor(done)
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
    with replacing(path) as draft:
        save_file({name: value.cpu().contiguous() for name, value in tensors.items()}, draft)


def _restore(path: Path, lesson: Lesson, optimisers: list[torch.optim.Optimizer]) -> int:
    tensors = load_file(path)

    def under(prefix: str) -> dict[str, torch.Tensor]:
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    lesson.load_state_dict(under("lesson/"))
    for number, optimiser in enumerate(optimisers):
        whole = optimiser.state_dict()
        whole["state"] = {i: under(f"{number}/{i}/") for i in whole["param_groups"][0]["params"]}
        optimiser.load_state_dict(whole)
    return int(tensors["done"])
