"""How a benchmark reads a dialogue, where that differs from how a person does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hps.core.primitive import Primitive


@dataclass(frozen=True)
class Conventions:
    name: str
    primitives: Sequence[Primitive] = ()
    """These replace the built-in ones of the same name."""
    trusts_speaker: bool = False
    """Whether the speaker is believed even against what perception is sure of."""
    guesses: bool = False
    """Whether the likeliest of several readings answers, rather than a question back."""


DEFAULT = Conventions("default")
