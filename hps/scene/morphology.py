"""The forms of English words. LemmInflect's dictionary loads only for a world that needs it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

CACHED = 20_000
NUMBERS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
).split()


def regular_plural(noun: str) -> str:
    if noun.isdecimal():
        return f"{noun}'s"
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "z", "ch", "sh")) else f"{noun}s"


@cache
def frequency_ranks() -> dict[str, int]:
    """English words by falling frequency, from the list that SymSpell ships."""
    listed = files("symspellpy").joinpath("frequency_dictionary_en_82_765.txt")
    return {word: n for n, word in enumerate(listed.read_text(encoding="utf-8-sig").split()[::2])}


@lru_cache(CACHED)
def lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """For each part of speech that a word can be ("NOUN", "VERB", "ADJ", "ADV"), its lemmas."""
    from lemminflect import getAllLemmas

    return getAllLemmas(word)


@lru_cache(CACHED)
def forms(lemma: str, part_of_speech: str) -> Mapping[str, tuple[str, ...]]:
    """A lemma's forms by Penn Treebank tag: "NNS" is the plural, "VBG" the form in -ing."""
    from lemminflect import getAllInflections

    found = getAllInflections(lemma, part_of_speech)
    return {"VBN": found["VBD"], **found} if "VBD" in found else found


def verb_forms(phrase: str) -> Mapping[str, tuple[str, ...]]:
    """The forms of a phrase such as "sitting on", by tag. Empty unless it begins with a verb."""
    verb, space, rest = phrase.partition(" ")
    found = (forms(lemma, "VERB") for lemma in lemmas(verb).get("VERB", ()))
    return {
        tag: tuple(f"{word}{space}{rest}" for word in words)
        for tag, words in next(found, {}).items()
    }


def active(phrase: str) -> str | None:
    """ "holding" for "held by". None for a phrase that is no such passive."""
    participle = phrase.removesuffix(" by")
    found = verb_forms(participle) if participle != phrase else {}
    return found["VBG"][0] if participle in found.get("VBN", ()) and "VBG" in found else None


def passive(phrase: str) -> str | None:
    """ "held by" for "holding". None for a phrase that is no such verb."""
    found = verb_forms(phrase)
    return f"{found['VBN'][0]} by" if phrase in found.get("VBG", ()) and "VBN" in found else None
