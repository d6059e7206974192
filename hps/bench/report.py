"""The score of a benchmark run."""

from __future__ import annotations

import json
import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hps.bench.tally import Tally
from hps.util.files import StrPath, replacing

FORMAT = 1
Z = 1.959964
"""For a 95% interval."""


@dataclass(repr=False)
class Report(Tally):
    """Read the figures as attributes, or all at once from `to_dict`."""

    setting: dict[str, Any] = field(default_factory=dict)
    """What was run: the data, the input, the history and the conventions."""
    seconds: float = 0.0
    resumed: int = 0
    """How many of the pictures an earlier, interrupted run had done."""

    @property
    def accuracy(self) -> float:
        """NaN for a test split, which has no answers to score."""
        return self.right / self.questions if self.questions else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% Wilson interval whose sample size allows for errors that cluster by picture.

        With no error to measure the clustering by, each picture counts as one trial.
        """
        p, n, right, asked = self.accuracy, float(self.pictures), self.right, self.questions
        rr, ra, aa = self.moments
        if spread := rr * asked**2 - 2 * ra * right * asked + aa * right**2:
            n = min(p * (1 - p) / (spread / asked**4 * n / (n - 1)), asked)
        middle = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
        half = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
        return max(min(middle - half, p), 0.0), min(max(middle + half, p), 1.0)

    @property
    def nffr(self) -> float:
        """The normalised first failure round, averaged over dialogs: 1 if none fails."""
        return self.first_failures / self.dialogs

    @property
    def causes(self) -> dict[str, int]:
        return dict(Counter(error.cause or "unknown" for error in self.errors).most_common())

    def by(self, grouping: str) -> dict[str, dict[str, float]]:
        """Scores by "family" or "confidence" (the upper edge of a band); for dialogs also by
        "round" or "distance", and for lone questions by kind of "answer" or by "status"."""
        groups = self.groups[grouping]
        return {
            key: {"questions": count, "accuracy": right / count, "confidence": confidence / count}
            for key in sorted(groups, key=lambda key: key.zfill(6) if key.isdecimal() else key)
            for count, right, confidence in [groups[key]]
        }

    def per_second(self, count: int) -> float:
        """The speed, over the share of the work that this run did itself."""
        return count * (1 - self.resumed / self.pictures) / self.seconds if self.seconds else 0.0

    def summary(self) -> dict[str, str]:
        """The main figures in words, each under its label."""
        setting, (low, high), dialogs = self.setting, self.interval, "round" in self.groups
        how = [f"from {setting['input']}", f"{setting['conventions']} conventions"]
        if dialogs:
            how.insert(1, f"{setting['history']} history")
        how += [f"plug-in {name}" for name in setting["plugins"]]
        causes = [f"{count:,} {cause}" for cause, count in self.causes.items()]
        lines = {
            "Data": setting["data"],
            "Setting": ", ".join(how),
            "Accuracy": f"{self.accuracy:.3%} of {self.questions:,} questions"
            f" (95% interval by picture: {low:.3%} to {high:.3%})",
            "NFFR": dialogs and f"{self.nffr:.4f}",
            "Errors": ", ".join(causes).replace("unknown", "of unknown cause without --scenes")
            or "none",
            "Speed": self.resumed < self.pictures
            and f"{self.per_second(self.questions):,.0f} questions a second"
            f" ({self.per_second(self.pictures):,.1f} pictures)",
            "Resumed": self.resumed and f"{self.resumed:,} pictures were done by an earlier run",
            "Scenes": self.misread is not None
            and f"{self.pictures - len(self.misread):,} of {self.pictures:,} seen exactly right",
            "Unread": self.unreadable
            and f"{len(self.unreadable):,} of {self.pictures:,} pictures, counted as wrong",
        }
        return {label: line for label, line in lines.items() if line}

    def to_dict(self) -> dict[str, Any]:
        exact = None if self.misread is None else 1 - len(self.misread) / self.pictures
        return {
            "format": FORMAT,
            **self.setting,
            "accuracy": self.accuracy,
            "interval": list(self.interval),
            **({"nffr": self.nffr, "dialogs": self.dialogs} if "round" in self.groups else {}),
            "questions": self.questions,
            "pictures": self.pictures,
            "scenes_exact": exact,
            "seconds": self.seconds,
            "questions_per_second": self.per_second(self.questions),
            "pictures_per_second": self.per_second(self.pictures),
            **{f"by_{grouping}": self.by(grouping) for grouping in self.groups},
            "causes": self.causes,
            "unreadable": self.unreadable,
            "errors": [{**vars(error)} for error in self.errors],
            "misread": self.misread,
        }

    def save(self, path: StrPath) -> None:
        with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
            json.dump(self.to_dict(), file, indent=1)
            file.write("\n")

    def __repr__(self) -> str:
        return f"<Report: {self.accuracy:.3%} of {self.questions:,} questions>"
