"""The processes that torchrun starts, on one machine or several. Without it, a team of one."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor
from torch import distributed as dist

from hps.core.errors import HpsError
from hps.perception.device import choose_device

PATIENCE = timedelta(hours=12)
"""How long to wait for another process. If that one fails, torchrun ends this one."""


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that writes and reports."""
        return self.rank == 0

    def add(self, tensor: Tensor) -> Tensor:
        """Replace a tensor on `device` with its sum over the team."""
        if self.size > 1:
            dist.all_reduce(tensor)
        return tensor

    def agree(self, *facts: object) -> None:
        """Wait for the others, and raise unless they have the same facts."""
        mine = zlib.crc32(repr(facts).encode())
        if int(self.add(torch.tensor(mine, device=self.device))) != mine * self.size:
            raise HpsError("the processes differ in their data or options, or share no folder")


@contextmanager
def teamed(device: str = "auto") -> Iterator[Team]:
    """Each process gets a GPU of its own, if there are any."""
    chosen = choose_device(device)
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        yield Team(chosen)
        return
    if chosen.type == "cuda":
        chosen = choose_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(chosen)
    else:
        chosen = torch.device("cpu")  # gloo does not work on MPS
    if joins := not dist.is_initialized():
        dist.init_process_group("nccl" if chosen.type == "cuda" else "gloo", timeout=PATIENCE)
    try:
        yield Team(chosen, dist.get_rank(), dist.get_world_size())
    finally:
        if joins:
            dist.destroy_process_group()
