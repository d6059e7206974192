"""Words and their numbers."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

PAD, START, END, UNKNOWN = range(4)
SPECIAL = ("<PAD>", "<S>", "</S>", "<UNK>")

Tokens = tuple[int, ...]

_WORD = re.compile(
    r"""\w+(?=n't\b) | n't\b | \bcan(?=not\b) | (?<=\w)'(?:s|re|ve|ll|d|m)\b
    | \d+(?:[.,:]\d+)+ | \w+(?:[-/]\w+)* | \S""",
    re.VERBOSE,
)
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def split(text: str) -> list[str]:
    """Lower-case words, with contractions split as in GloVe, and no closing punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_QUOTES)
    return _WORD.findall(text.lower().rstrip(" \t\r\n?.!"))


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` begins with the special ones."""
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words)}

    @classmethod
    def of(cls, texts: Iterable[str], least: int = 5) -> Vocabulary:
        """The words that occur at least `least` times, the commonest first."""
        counts: Counter[str] = Counter()
        for text, times in Counter(texts).items():
            for word in split(text):
                counts[word] += times
        kept = (word for word, count in counts.items() if count >= least and word != "?")
        return cls([*SPECIAL, "?", *sorted(kept, key=lambda word: (-counts[word], word))])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Iterable[str]) -> Tokens:
        """Never empty: a text of no words is one unknown word."""
        return tuple([self._numbers.get(word, UNKNOWN) for word in words]) or (UNKNOWN,)

    def decode(self, tokens: Iterable[int]) -> str:
        text = " ".join(self.words[token] for token in tokens)
        return re.sub(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b|[,.;:!?])", "", text)


def question_words(question: str) -> list[str]:
    return [*split(question), "?"]


def round_words(said: str, answer: str) -> list[str]:
    """An earlier round. A caption or another statement has an empty answer."""
    return [*question_words(said), *split(answer)] if answer else split(said)
