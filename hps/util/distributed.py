"""The processes that torchrun starts, on one machine or several. Without it, just one."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor
from torch import distributed as dist

from hps.core.errors import HpsError
from hps.util.devices import choose_device
from hps.util.torchrun import PATIENCE, device_of_rank, launched_rank, local_world_size


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that writes and reports."""
        return self.rank == 0

    def add(self, tensor: Tensor) -> Tensor:
        """Replace a tensor on `device` with its sum over the processes."""
        if self.size > 1:
            shared = tensor if dist.get_backend() == "nccl" else tensor.cpu()
            dist.all_reduce(shared)
            tensor.copy_(shared)
        return tensor

    def agree(self, *facts: object) -> None:
        """Wait for the others, and raise unless they have the same facts."""
        mine = zlib.crc32(repr(facts).encode())
        if int(self.add(torch.tensor(mine, device=self.device))) != mine * self.size:
            raise HpsError("the processes differ in their data or options, or share no folder")


@contextmanager
def process_group(device: str = "auto") -> Iterator[ProcessGroup]:
    """Each process gets a GPU of its own, if there are any and `device` names none."""
    if launched_rank() is None:
        yield ProcessGroup(choose_device(device))
        return
    chosen = choose_device(device_of_rank(device))
    if chosen.type == "cuda":
        torch.cuda.set_device(chosen)
    # NCCL refuses two processes on one GPU.
    gpus = torch.cuda.device_count() if device in ("auto", "cuda") else 1
    apart = chosen.type == "cuda" and local_world_size() <= gpus
    if joins := not dist.is_initialized():
        dist.init_process_group("nccl" if apart else "gloo", timeout=PATIENCE)
    try:
        yield ProcessGroup(chosen, dist.get_rank(), dist.get_world_size())
    finally:
        if joins:
            dist.destroy_process_group()
