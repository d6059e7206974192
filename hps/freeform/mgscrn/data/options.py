"""Candidate answers for dialogs that come without any."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from hps.core.errors import DataError
from hps.freeform.mgscrn.data.visdial import Dialog, Round

OPTIONS = 100


def commonest_answers(dialogs: Iterable[Dialog]) -> list[str]:
    """Every answer that was given, the commonest first."""
    counts = Counter(r.answer for dialog in dialogs for r in dialog.rounds if r.answer)
    return sorted(counts, key=lambda answer: (-counts[answer], answer))


class Sampler:
    """Draws options much as VisDial did: the right answer, the popular answers (30 in 100), answers
    to questions that begin alike (up to 50), and random ones."""

    def __init__(self, dialogs: Sequence[Dialog], count: int = 0) -> None:
        self.answers = commonest_answers(dialogs)
        self.count = count or min(OPTIONS, len(self.answers))
        alike = defaultdict[str, dict[str, None]](dict)
        for each in (each for dialog in dialogs for each in dialog.rounds):
            if each.answer:
                alike[_opening(each.question)][each.answer] = None
        self._alike = {opening: list(answers) for opening, answers in alike.items()}

    def draw(self, question: str, answer: str, rng: Random) -> list[str]:
        """The right answer comes first."""
        if len(self.answers) < max(self.count, 2):
            raise DataError(
                f"{len(self.answers)} different answers are too few to draw options from"
            )
        if self.count == len(self.answers):
            return list(dict.fromkeys([answer, *self.answers]))[: self.count]
        alike = self._alike.get(_opening(question), [])
        drawn = [
            answer,
            *self.answers[: self.count * 3 // 10],
            *rng.sample(alike, min(len(alike), self.count // 2)),
            *rng.sample(self.answers, self.count),
        ]
        return list(dict.fromkeys(drawn))[: self.count]

    def complete(self, dialogs: Iterable[Dialog], seed: int = 0) -> list[Dialog]:
        """The dialogs, with shuffled options for each answered round that had none."""
        rng, pool = Random(seed), dict[str, int]()

        def completed(dialog: Dialog, number: int) -> Round:
            each, texts = dialog.rounds[number], dialog.options(number)
            if not texts and each.answer is not None:
                texts = rng.sample(self.draw(each.question, each.answer, rng), self.count)
                each = each._replace(truth=texts.index(each.answer))
            places = array("I", [pool.setdefault(text, len(pool)) for text in texts])
            return each._replace(options=places or None)

        done = [d._replace(rounds=[completed(d, n) for n in range(len(d.rounds))]) for d in dialogs]
        answers = list(pool)
        return [dialog._replace(pool=answers) for dialog in done]


def _opening(question: str) -> str:
    return " ".join(question.lower().split()[:3])
