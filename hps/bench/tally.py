"""The counts of a run. Those of its chunks add up to those of the whole."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Mistake:
    picture: str
    dialog: int
    """Its place among the picture's dialogs or, for a lone question, in the file. From 0."""
    round: int
    question: str
    expected: str | int
    answer: object
    status: str
    confidence: float
    cause: str | None
    """"picture", "parsing", "reasoning" or "perception". None if only a true scene could tell."""


@dataclass
class Tally:
    pictures: int = 0
    dialogs: int = 0
    questions: int = 0
    right: int = 0
    moments: list[int] = field(default_factory=lambda: [0, 0, 0])
    """Sums over pictures of right times right, right times asked, and asked times asked."""
    first_failures: float = 0.0
    groups: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    """For each grouping and key: the questions, how many were right, and their total confidence."""
    errors: list[Mistake] = field(default_factory=list)
    misread: dict[str, list[str]] | None = None
    """What perception got wrong in each picture, if there were true scenes to compare."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Each picture that was missing, broken or refused, with the reason."""
    example: list[tuple[str, str]] = field(default_factory=list)
    """The first few utterances, with their replies."""

    def add_picture(self, marks: Sequence[Sequence[bool]]) -> None:
        """Count a picture, given whether each answer of each of its dialogs was right."""
        right, asked = sum(map(sum, marks)), sum(map(len, marks))
        self.pictures += 1
        self.dialogs += len(marks)
        self.questions += asked
        self.right += right
        _add_to(self.moments, (right * right, right * asked, asked * asked))
        for dialog in marks:
            self.first_failures += ([*dialog, False].index(False) + 1) / (len(dialog) + 1)

    def add_to_group(self, grouping: str, key: str, *counts: float) -> None:
        sums = self.groups.setdefault(grouping, {}).setdefault(key, [0, 0, 0.0])
        sums[:] = sums[0] + counts[0], sums[1] + counts[1], sums[2] + counts[2]

    def add(self, other: Tally) -> None:
        self.pictures += other.pictures
        self.dialogs += other.dialogs
        self.questions += other.questions
        self.right += other.right
        self.first_failures += other.first_failures
        _add_to(self.moments, other.moments)
        for grouping, groups in other.groups.items():
            for key, counts in groups.items():
                self.add_to_group(grouping, key, *counts)
        self.errors += other.errors
        if other.misread is not None:
            self.misread = self.misread or {}
            self.misread |= other.misread
        self.unreadable |= other.unreadable
        self.example = self.example or other.example


@dataclass
class Result:
    """What came of one chunk."""

    tally: Tally = field(default_factory=Tally)
    answers: list[tuple[int, str]] = field(default_factory=list)
    """If they are wanted: the agent's answers to each dialog, after its place in the file."""
    seconds: float | None = None
    """None if an earlier run did the work."""

    def to_json(self) -> str:
        return json.dumps(self, default=vars)

    @staticmethod
    def from_json(text: str | bytes) -> Result:
        content = json.loads(text)
        tally = Tally(**content["tally"])
        tally.errors = [Mistake(**error) for error in content["tally"]["errors"]]
        tally.example = [(utterance, reply) for utterance, reply in tally.example]
        return Result(tally, content["answers"], content["seconds"])


def _add_to(sums: list[int], terms: Sequence[int]) -> None:
    sums[:] = [a + b for a, b in zip(sums, terms, strict=True)]
