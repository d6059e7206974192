"""The dialogs of a benchmark, whatever file they came from."""

from __future__ import annotations

from typing import NamedTuple

OWN_SPLIT = "hps"
"""Marks the data that hps generates, in place of "train" or "val"."""


class Round(NamedTuple):
    question: str
    answer: str | int | None
    """None in a test split."""
    family: str
    distance: str
    """How many turns back the question refers: a number, "none", "all" or "unknown"."""


class Dialog(NamedTuple):
    caption: str | None
    """None for a question that stands alone, or where the data set has no captions."""
    rounds: list[Round]


class PictureDialogs(NamedTuple):
    picture: str
    split: str
    dialogs: list[Dialog]
