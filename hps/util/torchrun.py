"""What torchrun tells the processes that it starts."""

from __future__ import annotations

import os
from datetime import timedelta

PATIENCE = timedelta(days=1)
"""How long to wait for another process. If that one fails, torchrun ends this one."""


def launched_rank() -> int | None:
    """This process's rank, if torchrun started it."""
    return int(os.environ["RANK"]) if "TORCHELASTIC_RUN_ID" in os.environ else None


def local_world_size() -> int:
    """How many of the processes run on this machine."""
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))


def device_of_rank(wanted: str) -> str:
    """A GPU of this process's own, unless a particular device was named."""
    import torch

    if wanted in ("auto", "cuda") and torch.cuda.is_available():
        return f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"
    return wanted
