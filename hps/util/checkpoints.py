"""Checkpoints: safetensors files with a versioned JSON record in their metadata. Imports torch."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from hps.core.errors import DataError
from hps.util.files import StrPath, replacing


class TensorFile(NamedTuple):
    """One kind of file."""

    kind: str
    """The key of its record in the metadata."""
    format: int
    """The version that is written. Earlier ones are read too."""
    what: str
    """What an error calls such a file."""
    bare: bool = False
    """Whether format 1 of this kind had no record."""

    def write(self, path: StrPath, tensors: Mapping[str, Tensor], **about: Any) -> None:
        plain = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
        with replacing(path) as draft:
            record = json.dumps({"format": self.format, **about})
            draft.write_bytes(save(plain, {self.kind: record}))

    def write_weights(self, path: StrPath, model: nn.Module, **about: Any) -> None:
        """A model's state, with its matrices in half precision."""
        tensors = {k: v.half() if v.ndim > 1 else v for k, v in model.state_dict().items()}
        self.write(path, tensors, **about)

    def read(self, path: StrPath) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """The tensors and the record. Nothing stays mapped, so Windows can replace the file."""
        if not Path(path).is_file():
            raise DataError(f"{path}: No such file")
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata()
                bare = self.bare and not metadata
                about = {"format": 1} if bare else json.loads(metadata[self.kind])
                if about["format"] not in range(1, self.format + 1):
                    raise DataError(
                        f"{path}: has format {about['format']};"
                        f" this hps reads up to format {self.format}"
                    )
                return {name: file.get_tensor(name).clone() for name in file.keys()}, about  # noqa: SIM118
        except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
            raise DataError(f"{path}: not {self.what}, or a damaged one") from error


def training_state(
    parts: Mapping[str, nn.Module | torch.optim.Optimizer],
) -> dict[str, Tensor]:
    """The tensors of models and optimisers, each under the prefix that is its key."""
    tensors: dict[str, Tensor] = {}
    for prefix, part in parts.items():
        if isinstance(part, nn.Module):
            tensors |= part.state_dict(prefix=prefix)
        else:
            for index, state in part.state_dict()["state"].items():
                tensors |= {f"{prefix}{index}/{name}": value for name, value in state.items()}
    return tensors


def restore_training_state(
    parts: Mapping[str, nn.Module | torch.optim.Optimizer], tensors: Mapping[str, Tensor]
) -> None:
    """Load what `training_state` gave. A layer that has gained outputs since gets zeros there."""

    def under(prefix: str, like: Mapping[str, Tensor] | Tensor) -> dict[str, Tensor]:
        found = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
        return {
            name: grown(value, len(like if isinstance(like, Tensor) else like[name]))
            if value.ndim
            else value
            for name, value in found.items()
        }

    for prefix, part in parts.items():
        if isinstance(part, nn.Module):
            part.load_state_dict(under(prefix, part.state_dict()))
        else:
            weights: Sequence[Tensor] = [w for group in part.param_groups for w in group["params"]]
            state = {n: under(f"{prefix}{n}/", weight) for n, weight in enumerate(weights)}
            state = {n: values for n, values in state.items() if values}
            part.load_state_dict({**part.state_dict(), "state": state})


def grown(tensor: Tensor, rows: int) -> Tensor:
    """The tensor with rows of zeros added, up to that many."""
    return torch.cat([tensor, tensor.new_zeros(rows - len(tensor), *tensor.shape[1:])])
