"""Backends for questions that the grammar or the CLEVR perception cannot handle."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hps.core.errors import DataError, HpsError
from hps.core.protocols import FreeForm
from hps.util.files import StrPath

PHOTOS = "HuggingFaceTB/SmolVLM-500M-Instruct"
"""The model that the word "photos" stands for."""

__all__ = ["PHOTOS", "load"]


def load(spec: StrPath | Sequence[StrPath], device: str = "auto") -> FreeForm:
    """The backend that `spec` names.

    It is the word "photos"; a pretrained vision-language model's folder or hub id; or an MGSCRN
    checkpoint or training folder. Several of those, listed or joined by commas, are an ensemble.
    """
    names = split_spec(spec)
    only = names[0] if len(names) == 1 else ""
    if spec == "photos" or (only and Path(only, "config.json").is_file()) or is_hub_id(only):
        from hps.freeform.pretrained import PretrainedBackend

        return PretrainedBackend(PHOTOS if spec == "photos" else only, device)
    for name in names:
        if not os.path.exists(name):
            raise DataError(
                f"{name}: No such file or folder. A free-form backend is an MGSCRN checkpoint,"
                ' a model\'s folder or hub id, or the word "photos"'
            )
    from hps.freeform.mgscrn.backend import MgscrnBackend

    return MgscrnBackend(names, device)


def split_spec(spec: StrPath | Sequence[StrPath]) -> list[str]:
    if isinstance(spec, str) and not os.path.exists(spec):
        spec = [part.strip() for part in spec.split(",")]
    parts: Sequence[Any] = spec if isinstance(spec, list | tuple) else [spec]
    if not parts or not all(part and isinstance(part, str | os.PathLike) for part in parts):
        raise HpsError(f"a free-form backend is named by a word or by paths, not by {spec!r}")
    return [os.path.expanduser(part) for part in parts]


def is_hub_id(name: str) -> bool:
    """Whether this is "owner/model", rather than a path that may be mistyped."""
    shaped = re.fullmatch(r"(\w[\w.-]*)/\w[\w.-]*(?<!\.safetensors)", name)
    return bool(shaped and not os.path.exists(shaped[1]))
