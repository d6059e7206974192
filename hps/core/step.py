"""One step of a trace."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from hps.core.primitive import Failure, Kind


@dataclass(frozen=True)
class Step:
    """One primitive as it ran. `failure` says why it gave no output, if it gave none."""

    primitive: str
    kind: Kind
    inputs: dict[str, Any]
    output: Any
    variable: str = ""
    failure: Failure | None = None
    sources: tuple[str | None, ...] = ()
    """For each input, the variable that it came from, or None for a constant."""
