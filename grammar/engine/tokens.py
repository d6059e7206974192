"""Splitting utterances into words, and reading the lexicon files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from hps.core.errors import DataError, NotUnderstood

LONGEST = 1000
"""The most characters in an utterance. CLEVR's longest question has about 200."""

_WORD = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=\w)")
_UNUSUAL = re.compile(r"[^a-z0-9 ?.,]")
_SLASH = re.compile(r"(?<=[^\W\d])/(?=\w)")
_MARKS = str.maketrans(
    dict.fromkeys("\u2019\u2018`\u00b4", "'")
    | dict.fromkeys('"\u201c\u201d\u201e()\ufeff\u200b', " ")
    | dict.fromkeys(";!\u2026\u3002", ".")
    | dict.fromkeys(":\u2013\u2014\uff0c", ",")
    | {"\uff1f": "?"}
)
_CHOICE = re.compile(r"\[(.*?)\]|\((.*?)\)|(\S+)")

Words = tuple[str, ...]


def split(utterance: str) -> list[str]:
    """The words and punctuation marks of an utterance, in lower case."""
    if len(utterance) > LONGEST:
        raise NotUnderstood(f"That is longer than the {LONGEST:,} characters that I take at once.")
    text = utterance.casefold()
    if "-" in text or "/" in text:
        text = _SLASH.sub(" or ", _HYPHEN.sub(" ", text)).rstrip("/ ")
    if _UNUSUAL.search(text):
        return [word for word in _WORD.findall(text.translate(_MARKS)) if word != "'"]
    return text.replace("?", " ? ").replace(".", " . ").replace(",", " , ").split()


@lru_cache(16)
def read_lexicon(text: str) -> tuple[dict[str, str], list[tuple[str, list[Words]]]]:
    """A lexicon's variant spellings, and each of its meanings with its phrases."""
    variants: dict[str, str] = {}
    meanings = []
    for line in re.sub(r"\n +", " ", text).splitlines():
        if match := re.match(r"(\w+) = (.*)", line):
            variants |= dict.fromkeys(match[2].split("; "), match[1])
        elif line and not line.startswith("#"):
            meaning, colon, phrases = line.partition(": ")
            if not colon:
                raise DataError(f'a lexicon\'s line is "meaning: phrase; phrase", unlike {line!r}')
            meanings.append((meaning, [w for each in phrases.split("; ") for w in _spelled(each)]))
    return variants, meanings


def _spelled(pattern: str) -> Iterator[Words]:
    """The phrases that a pattern such as "[to] the left/right" stands for."""
    places: list[Sequence[Words]] = []
    for optional, required, word in _CHOICE.findall(pattern):
        options = word.split("/") if word else (required or f"|{optional}").split("|")
        places.append([tuple(option.split()) for option in options])
    return (sum(each, ()) for each in product(*places))
