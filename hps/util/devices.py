"""Choosing where, and in what precision, the networks run."""

from __future__ import annotations

import torch

from hps.core.errors import HpsError


def choose_device(name: str = "auto") -> torch.device:
    """CUDA, MPS or the CPU for "auto"; otherwise the device named, if it is there."""
    if name == "auto":
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise HpsError(f"device {name!r} is not available: {cause}") from error


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16, rather than emulating it."""
    if device.type == "cuda":
        with torch.cuda.device(device):  # the question is put to the current GPU
            return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def memory_format(device: torch.device) -> torch.memory_format:
    """Channels last is the faster, but on MPS batch norm has given wrong gradients in it."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last
