"""The words. Synonyms and fixed phrases fold into a few symbols before anything is parsed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hps.core.errors import NotUnderstood, PluginError
from hps.core.schema import Schema

LONGEST = 1000
"""The most characters in an utterance. CLEVR's longest question has about 200."""

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905

SYNONYMS = {
    # Attributes and their values.
    "color": "colour",
    "gray": "grey",
    "large": "big",
    "small": "tiny | little",
    "metal": "metallic | shiny",
    "rubber": "matte",
    "cube": "block",
    "cubes": "blocks",
    "sphere": "ball",
    "spheres": "balls",
    "thing": "object",
    "things": "objects | ones",
    # Determiners and pronouns.
    "a": "an",
    "any thing": "anything",
    "a thing": "something",
    "several": "many | multiple | a lot of | a number of",
    "exactly": "only | just",
    "other": "more",
    "that": "this | the earlier | the previous | the above | the aforementioned",
    "it": "itself | this thing | this object | this one | that one | that thing | that object",
    "them": "they | the group | this group | that group",
    "among them": "in the group | in this group | in that group",
    # Verbs.
    "is": "are | stands | stand | sits | sit",
    "do": "does",
    "have": "has | share | shares | contain | contains",
    "having": "sharing",
    "which is": "that is | that are",
    "which have": "that have | that has | that share | that shares",
    "there is": "there's | the image has | the image contains",
    "is there": "does the image have | does the image contain",
    "it is": "it's",
    # Fixed phrases.
    "what is": "what's",
    "how many": "what number of | what is the number of | what is the count of",
    "what about": "how about",
    "same": "the same | of same | of the same | similar",
    "as": "with",
    "except": "except for",
    "middle": "in the middle | in the center | in the centre | at the middle | at the center"
    " | at the centre",
    # Words that add nothing.
    "": "present | if present | sitting | in total | in the image | of the image",
}
PICTURE = ("image", "scene", "picture", "view")

PLACES = {
    "RELATION": {
        "left": "left of | to the left of | on the left of | on the left side of",
        "right": "right of | to the right of | on the right of | on the right side of",
        "front": "in front of | to the front of",
        "behind": "behind | to the back of",
    },
    "SIDE": {
        "left": "to its left | on its left",
        "right": "to its right | on its right",
        "front": "to its front",
        "behind": "to its behind | to its back",
    },
    "EXTREME": {
        "left": "at the extreme left | at the far left | on the far left",
        "right": "at the extreme right | at the far right | on the far right",
        "front": "at the extreme front | at the very front",
        "behind": "at the extreme back | at the very back",
    },
    "SUPERLATIVE": {
        "left": "leftmost",
        "right": "rightmost",
        "front": "foremost | frontmost",
        "behind": "rearmost | backmost",
        "middle": "midmost",
    },
}
ROUND = "sphere"
"""The shape that "round" gives to any noun."""

_WORD = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
_IGNORED = str.maketrans({"\u2019": "'", ",": " ", "\ufeff": " "})


class Symbol(NamedTuple):
    """A terminal of the grammar, with its meaning if it is of an open class."""

    terminal: str
    meaning: object = None


class Lexicon:
    """Maps the longest phrase at each place in an utterance to its symbols."""

    def __init__(
        self, schema: Schema, keywords: Mapping[str, str], added: Mapping[str, str]
    ) -> None:
        """`keywords` maps the grammar's quoted words to its terminals. `added` maps further
        phrases to known ones."""
        self._phrases: dict[tuple[str, ...], tuple[Symbol, ...]] = {}
        self._lengths: dict[str, list[int]] = {}
        for phrase, symbol in _open_classes(schema):
            self._add(phrase, (symbol,))
        for keyword, terminal in keywords.items():
            self._add(keyword, (Symbol(terminal),))
        meanings = {known: self.fold(known.split())[0] for known in SYNONYMS}
        for known, synonyms in SYNONYMS.items():
            for phrase in synonyms.split(" | "):
                for picture in PICTURE:
                    self._add(phrase.replace("image", picture), meanings[known])
        for phrase, known in added.items():
            try:
                self._add(phrase, self.fold(split(known))[0])
            except NotUnderstood as error:
                raise PluginError(f"cannot add {phrase!r} as {known!r}: {error}") from None

    def _add(self, phrase: str, symbols: tuple[Symbol, ...]) -> None:
        words = tuple(split(phrase))
        if not words:
            raise NotUnderstood("it has no words")
        self._phrases[words] = symbols
        self._lengths[words[0]] = sorted(
            {len(words), *self._lengths.get(words[0], ())}, reverse=True
        )

    def fold(self, words: list[str]) -> tuple[tuple[Symbol, ...], list[int]]:
        """The symbols of `words`, and the word at which each begins."""
        symbols: list[Symbol] = []
        starts: list[int] = []
        unknown = []
        at = 0
        while at < len(words):
            for length in self._lengths.get(words[at], ()):
                found = self._phrases.get(tuple(words[at : at + length]))
                if found is not None and at + length <= len(words):
                    break
            else:
                length, found = 1, ()
                if words[at].isdecimal() and len(words[at]) < 10:
                    found = (Symbol("NUMBER", int(words[at])),)
                else:
                    unknown.append(words[at])
            symbols += found
            starts += [at] * len(found)
            at += length
        if unknown:
            faults = tuple(dict.fromkeys(unknown))
            listed = ", ".join(f'"{word}"' for word in faults)
            raise NotUnderstood(f"I do not understand {listed} here.", faults)
        return tuple(symbols), starts


def split(utterance: str) -> list[str]:
    """The words of an utterance, in lower case and without closing punctuation."""
    if len(utterance) > LONGEST:
        raise NotUnderstood(f"That is longer than the {LONGEST:,} characters that I take at once.")
    text = utterance.casefold().translate(_IGNORED).strip()
    return _WORD.findall(text.strip(" .?!\u2026\"'\u201c\u201d\u2018"))


def _open_classes(schema: Schema) -> Iterator[tuple[str, Symbol]]:
    *adjectival, nominal = schema
    for attribute in schema:
        yield attribute, Symbol("ATTRIBUTE", attribute)
    for attribute in adjectival:
        for value in schema[attribute]:
            yield value, Symbol("VALUE", (attribute, value))
    yield "round", Symbol("VALUE", (nominal, ROUND))
    for noun, meaning in [
        ("thing", None),
        *((value, (nominal, value)) for value in schema[nominal]),
    ]:
        yield noun, Symbol("NOUN", meaning)
        yield f"{noun}s", Symbol("NOUNS", meaning)
    for number, word in enumerate(NUMBERS):
        yield word, Symbol("NUMBER", number)
    for terminal, places in PLACES.items():
        for direction, phrases in places.items():
            for phrase in phrases.split(" | "):
                yield phrase, Symbol(terminal, direction)
