"""Dialogs as a model takes them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from hps.freeform.mgscrn.data.features import Rows
from hps.freeform.mgscrn.data.visdial import Dialog
from hps.freeform.mgscrn.model import Example
from hps.freeform.mgscrn.vocabulary import Vocabulary, question_words, round_words, split

T = TypeVar("T")


class Reader:
    """Encodes each text of a data set once."""

    def __init__(self, vocabulary: Vocabulary, answer_length: int) -> None:
        encode = vocabulary.encode
        self.question = cache(lambda text: encode(question_words(text)))
        self.round = cache(lambda said, answer: encode(round_words(said, answer)))
        self.answer = cache(lambda text: encode(split(text))[:answer_length])

    def example(
        self, dialog: Dialog, numbers: Sequence[int], features: Rows, told: Dialog
    ) -> Example:
        """To answer the rounds with these numbers, counting from 0, from the history of `told`."""
        earlier = [(each.question, each.answer) for each in told.rounds[: max(numbers)]]
        return Example(
            features,
            [self.round(*each) for each in [(told.caption, ""), *earlier]],
            [self.question(dialog.rounds[number].question) for number in numbers],
            [number + 1 for number in numbers],
        )


def ahead(items: Iterable[T]) -> Iterator[T]:
    """Make each item on another thread, while the one before it is in use."""
    waiting = iter(items)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, waiting, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, waiting, None)
            yield item
