"""The score of a benchmark run, tallied picture by picture."""

from __future__ import annotations

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from hps.core.files import StrPath, replacing
from hps.datasets import Round
from hps.dialogue.turn import Turn

FORMAT = 1
Z = 1.959964
"""For a 95% interval."""
CONFIDENCE_EDGES = (0.5, 0.7, 0.9, 0.99, 1.0)


@dataclass
class Mistake:
    picture: str
    dialog: int
    round: int
    question: str
    expected: str | int
    answer: object
    status: str
    confidence: float
    cause: str | None
    """"parsing", "reasoning" or "perception". None where only a true scene could tell."""


@dataclass
class Report:
    """Read the figures as attributes, or all at once from `to_dict`."""

    setting: dict[str, Any]
    """What was run: the data, the input, the history and the conventions."""
    errors: list[Mistake] = field(default_factory=list)
    misread: dict[str, list[str]] | None = None
    """What perception got wrong in each picture, if there were true scenes to compare."""
    example: list[Turn] = field(default_factory=list)
    """The opening turns of the first dialog."""
    pictures: int = 0
    seconds: float = 0.0
    _by_picture: dict[str, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))
    _groups: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    _first_failures: list[float] = field(default_factory=list)

    def add_dialog(self, picture: str, rounds: Sequence[Round], turns: Sequence[Turn]) -> None:
        marks = [turn.answer == asked.answer for asked, turn in zip(rounds, turns, strict=True)]
        self._by_picture[picture][0] += sum(marks)
        self._by_picture[picture][1] += len(marks)
        self._first_failures.append(([*marks, False].index(False) + 1) / (len(marks) + 1))
        for number, (asked, turn, right) in enumerate(zip(rounds, turns, marks, strict=True), 1):
            edge = next(edge for edge in CONFIDENCE_EDGES if turn.confidence <= edge)
            keys = {
                "family": asked.family,
                "round": number,
                "distance": asked.distance,
                "confidence": edge,
            }
            for grouping, key in keys.items():
                tally = self._groups.setdefault(grouping, {}).setdefault(str(key), [0, 0, 0.0])
                tally[:] = tally[0] + 1, tally[1] + right, tally[2] + turn.confidence

    @property
    def questions(self) -> int:
        return sum(total for _, total in self._by_picture.values())

    @property
    def accuracy(self) -> float:
        return sum(right for right, _ in self._by_picture.values()) / self.questions

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% Wilson interval whose sample size allows for errors that cluster by picture.

        With no error to measure the clustering by, each picture counts as one trial.
        """
        p, clusters = self.accuracy, list(self._by_picture.values())
        n = float(len(clusters))
        spread = sum((right - p * total) ** 2 for right, total in clusters) / self.questions**2
        if spread > 1e-18:
            n = min(p * (1 - p) / (spread * n / (n - 1)), self.questions)
        middle = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
        half = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
        return max(min(middle - half, p), 0.0), min(max(middle + half, p), 1.0)

    @property
    def nffr(self) -> float:
        """The normalised first failure round, averaged over dialogs: 1 if none fails."""
        return sum(self._first_failures) / len(self._first_failures)

    def by(self, grouping: str) -> dict[str, dict[str, float]]:
        """Scores by "family", "round", "distance" or "confidence" (the upper edge of a band)."""
        groups = self._groups[grouping]
        return {
            key: {"questions": count, "accuracy": right / count, "confidence": confidence / count}
            for key in sorted(groups, key=lambda key: key.zfill(6) if key.isdecimal() else key)
            for count, right, confidence in [groups[key]]
        }

    def to_dict(self) -> dict[str, Any]:
        exact = None if self.misread is None else 1 - len(self.misread) / self.pictures
        return {
            "format": FORMAT,
            **self.setting,
            "accuracy": self.accuracy,
            "interval": list(self.interval),
            "nffr": self.nffr,
            "questions": self.questions,
            "dialogs": len(self._first_failures),
            "pictures": self.pictures,
            "scenes_exact": exact,
            "seconds": self.seconds,
            "questions_per_second": self.questions / self.seconds,
            "pictures_per_second": self.pictures / self.seconds,
            **{f"by_{grouping}": self.by(grouping) for grouping in self._groups},
            "causes": dict(Counter(error.cause or "unknown" for error in self.errors)),
            "errors": [asdict(error) for error in self.errors],
            "misread": self.misread,
        }

    def save(self, path: StrPath) -> None:
        with replacing(path) as draft:
            draft.write_text(json.dumps(self.to_dict(), indent=1) + "\n", encoding="utf-8")

    def __repr__(self) -> str:
        return f"<Report: {self.accuracy:.3%} of {self.questions:,} questions>"
