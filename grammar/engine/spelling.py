"""Guessing what a misspelt word was meant to be."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice, product

from hps.scene.morphology import frequency_ranks

COMMON = 30_000
"""A word among this many of the commonest in English was meant as typed: "wall" is not "ball"."""
COMMON_IF_SHORT = 10_000
"""Likewise for words of three letters or fewer, the rarer of which are mostly abbreviations."""
MOST_SPELLINGS = 4
"""How many spellings of an utterance are tried."""
SLIPS = {
    "spear": "sphere",
    "spears": "spheres",
    "cubs": "cubes",
    "cub": "cube",
    "lager": "larger",
    "matter": "matte",
    "mate": "matte",
    "medal": "metal",
    "read": "red",
    "blew": "blue",
}
"""Real words that, in talk about shapes, are only ever slips."""
CONFUSIONS = {
    "then": "than",
    "that": "than",
    "may": "many",
    "there": "their",
    "their": "there",
    "an": "and",
    "in": "is",
    "of": "is",
    "if": "of",
    "man": "many",
    "pictures": "pictured",
    "what": "that",
}
"""Known words that are typed for others. One is tried if the sentence makes no sense as it is."""
OPENING_CONFUSIONS = {"it": "is", "there": "their"}
"""Likewise for the first word."""
VOWELS = frozenset("aeiouy")


class Speller:
    def __init__(self, vocabulary: Collection[str], preferred: Collection[str]) -> None:
        """Of two words that are equally close to a slip, one in `preferred` is the likelier."""
        self._vocabulary, self._preferred = vocabulary, preferred

    def guesses(self, word: str) -> list[str]:
        """The known words, or pairs of them, that `word` may be a slip for; the likeliest first."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        if (meant := SLIPS.get(word) or CONFUSIONS.get(word)) in self._vocabulary:
            return [str(meant)]
        if (short := re.sub(r"(.)\1\1+", r"\1", word)) in self._vocabulary:  # hiii
            return [short]
        rank = frequency_ranks().get(word, COMMON)
        if not word.isalpha() or len(word) < 2 or rank < (COMMON if word[3:] else COMMON_IF_SHORT):
            return []
        reach = 1 if len(word) < 6 else 2
        close = extract(word, self._vocabulary, scorer=OSA.distance, score_cutoff=reach, limit=None)
        costs = {
            known: slips + _oddness(word, known) for known, slips, _ in close if known.isalpha()
        }
        for cut in range(1, len(word)):
            halves = word[:cut], word[cut:]
            if all(half in self._vocabulary and (half[1:] or half == "a") for half in halves):
                costs[" ".join(halves)] = 1.45
        plausible = [known for known, cost in costs.items() if cost < 2.5]
        plausible.sort(
            key=lambda w: (
                costs[w],
                w not in self._preferred,
                min(frequency_ranks().get(w, COMMON), COMMON),
                w,
            )
        )
        return [known for known in plausible if costs[known] < costs[plausible[0]] + 0.5]


def spellings(typed: Sequence[str], guesses: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """Ways to spell an utterance, likeliest first, given the guesses for its unknown words."""
    choices = (dict(zip(guesses, each, strict=True)) for each in product(*guesses.values()))
    spelt = [
        [choice.get(word, word) for word in typed] for choice in islice(choices, MOST_SPELLINGS)
    ]
    yield from spelt
    last = max((at for at, word in enumerate(typed) if word.isalnum()), default=0)
    reach = {"in": 3, "of": 3, "their": last + 1}  # "what color in the cube", "are their"
    confused = [
        at
        for at, word in enumerate(spelt[0])
        if word in CONFUSIONS and 0 < at < reach.get(word, last)
    ]
    if first := OPENING_CONFUSIONS.get(spelt[0][0] if typed else ""):
        yield [first, *spelt[0][1:]]
    for at in confused[-MOST_SPELLINGS:]:
        yield [*spelt[0][:at], CONFUSIONS[spelt[0][at]], *spelt[0][at + 1 :]]


def _oddness(typed: str, known: str) -> float:
    """People swap, drop and double letters, and confuse vowels, more than they do anything else."""
    if set(typed) == set(known) and sorted(typed) == sorted(known):
        return 0.0
    start = 0.3 * (typed[0] != known[0]) + 0.15 * (typed[-1] == "s" != known[-1])
    if set(typed) <= set(known) and (len(typed) < len(known) or set(typed) == set(known)):
        return start + 0.1
    return start + (0.2 if set(typed) ^ set(known) <= VOWELS else 0.4)
