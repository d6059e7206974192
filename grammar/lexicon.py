"""The words: each phrase with the sequences of terminals that it may stand for."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

from hps.core.errors import NotUnderstood, PluginError
from hps.core.schema import DIRECTIONS
from hps.core.world import World

LONGEST = 1000
"""The most characters in an utterance. CLEVR's longest question has about 200."""
NUMBERS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
).split()

CLASSES = (
    *("VALUE", "NOUN", "NOUNS", "STRANGE", "STRANGES", "ATTRIBUTE", "ATTRIBUTES", "NUMBER"),
    *("ORDINAL", "MADE", "SCALE", "DEGREE", "COMPARATIVE", "RELATION", "SIDE", "EXTREME"),
    *("SUPERLATIVE", "DIRECTION", "REGION", "FURTHER"),
)
"""The terminals whose words have a meaning of their own."""

_WORD = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=\w)")
_SLASH = re.compile(r"(?<=[^\W\d])/(?=\w)")
_MARKS = str.maketrans(
    dict.fromkeys("\u2019\u2018`\u00b4", "'")
    | dict.fromkeys('"\u201c\u201d\u201e()\ufeff\u200b', " ")
    | dict.fromkeys(";!\u2026\u3002", ".")
    | dict.fromkeys(":\u2013\u2014\uff0c", ",")
    | {"\uff1f": "?"}
)
_CHOICE = re.compile(r"\[(.*?)\]|\((.*?)\)|(\S+)")
_CLASS = re.compile(r"([A-Z]+)\((.*?)\)")

Words = tuple[str, ...]


class Symbol(NamedTuple):
    """A terminal of the grammar, with its meaning if it is of an open class."""

    terminal: str
    meaning: Any = None


Reading = tuple[Symbol, ...]


class Entry(NamedTuple):
    """What a phrase may stand for. Phrases that differ only in `constants` have one `shape`."""

    readings: tuple[Reading, ...]
    shape: int
    constants: tuple[str, ...]
    """The values and directions that it names."""


Span = tuple[int, int, Entry]
"""An entry, with the words at which it starts and before which it ends."""


class Lexicon:
    def __init__(
        self,
        world: World,
        keywords: Mapping[str, str],
        added: Mapping[str, str],
        literal: Collection[str] = (),
    ) -> None:
        """`keywords` maps the grammar's quoted words to its terminals, and `added` maps further
        phrases to known ones. A keyword in `literal` is kept even where a phrase would hide it."""
        self._constants = {*world.attribute_of, *DIRECTIONS}
        own = list(_open_classes(world))
        reserved = {word for phrase, _ in own for word in split(phrase)}
        variants = {**_read("lexicon.txt")[0], **_read("clevr.txt")[0]}
        self.variants = {word: usual for word, usual in variants.items() if word not in reserved}
        self.skipped: list[str] = []
        """The meanings in clevr.txt that this world does not have."""
        self._readings: dict[Words, list[Reading]] = {}
        for phrase, symbol in [*((k, Symbol(t, k)) for k, t in keywords.items()), *own]:
            self._add(self.words(phrase), (symbol,))
        self._base = {words: readings[0] for words, readings in self._readings.items()}
        values = {word for value in world.attribute_of for word in split(value.replace("_", " "))}
        for meaning, phrases in _read("lexicon.txt")[1]:
            reading = self._resolve(meaning)
            for words in filter(values.isdisjoint, phrases):  # a world may have "standing" things
                self._add(self.usual(words), reading)
        self._add_lay_words(world, {self.words(phrase) for phrase, _ in own})
        self._index()
        for phrase, known in {**world.words, **added}.items():
            self._define(phrase, known, world)
        self.literal = {word for phrase in literal for word in self.words(phrase)}

    def words(self, text: str) -> Words:
        return self.usual(split(text))

    def usual(self, words: Sequence[str]) -> Words:
        """The words in their usual spelling."""
        return tuple(map(self.variants.get, words, words))

    @property
    def vocabulary(self) -> set[str]:
        return {word for words in self._readings for word in words} | set(self.variants)

    def longest(self, words: Words) -> list[Span] | None:
        """The longest phrase at each place in turn, or None if some word begins none."""
        spans: list[Span] = []
        at, count = 0, len(words)
        while at < count:
            node, end, span = self._trie, at, None
            while end < count and (child := node.get(words[end])):
                node, end = child, end + 1
                if None in node:
                    span = at, end, node[None]
            if not (span := span or self._numeral(words, at)):
                return None
            spans.append(span)
            at = span[1]
        return spans

    def every(self, words: Words) -> Iterator[Span]:
        """All the phrases among the words, however they overlap."""
        for at in range(len(words)):
            node = self._trie
            for end in range(at, len(words)):
                if not (node := node.get(words[end], {})):
                    break
                if None in node:
                    yield at, end + 1, node[None]
            if numeral := self._numeral(words, at):
                yield numeral

    def _numeral(self, words: Words, at: int) -> Span | None:
        if not words[at].isdecimal() or len(words[at]) > 6:
            return None
        number = int(words[at])
        return at, at + 1, Entry(((Symbol("NUMBER", number),),), -1 - number, ())

    def _add(self, words: Words, reading: Reading) -> None:
        readings = self._readings.setdefault(words, [])
        if reading not in readings:
            readings.append(reading)

    def _add_lay_words(self, world: World, own: set[Words]) -> None:
        known = {*world.schema, *world.attribute_of}
        for meaning, phrases in _read("clevr.txt")[1]:
            named = [x for name, x in _CLASS.findall(meaning) if not name.startswith("STRANGE")]
            try:
                reading = self._resolve(meaning)
            except KeyError:
                reading = ()
            if not reading or not known >= {w for x in named for w in x.split(", ") if w}:
                self.skipped.append(meaning)
                continue
            shared = reading[0].terminal in ("SCALE", "NOUN", "NOUNS") and meaning[0].isupper()
            for words in phrases:
                if shared or words not in own:
                    self._add(self.usual(words), reading)

    def _resolve(self, meaning: str) -> Reading:
        """The symbols of a meaning in a lexicon file."""
        symbols: list[Symbol] = []
        for text, terminal, given in re.findall(r"([^A-Z]+)|" + _CLASS.pattern, meaning):
            words = tuple(text.split()) if meaning != "-" else ()
            while words:
                length = max(
                    (n for n in range(1, len(words) + 1) if words[:n] in self._base), default=1
                )
                symbols += self._base[words[:length]]
                words = words[length:]
            if terminal:
                parts = [int(x) if x[-1].isdigit() else x for x in given.split(", ") if x]
                symbols.append(Symbol(terminal, tuple(parts) if parts[1:] else (*parts, None)[0]))
        return tuple(symbols)

    def _define(self, phrase: str, known: str, world: World) -> None:
        """Give a phrase the meaning of a known one, in place of its own. A noun gets a plural."""
        words, spans = self.words(phrase), self.longest(self.words(known))
        if not words or spans is None:
            unknown = [word for word in split(known) if word not in self.vocabulary]
            problem = f"I do not know {', '.join(unknown) or known}" if words else "it has no words"
            raise PluginError(f"cannot add {phrase!r} as {known!r}: {problem}")
        readings = [sum(each, ()) for each in product(*(entry.readings for *_, entry in spans))]
        self._readings[words] = readings
        self._insert(words)
        nouns = [r for r in readings if r and r[-1].terminal == "NOUN"]
        if nouns and (plural := self.words(world.plural(phrase))) not in self._readings:
            self._readings[plural] = [(*r[:-1], Symbol("NOUNS", r[-1].meaning)) for r in nouns]
            self._insert(plural)

    def _index(self) -> None:
        self._trie: dict[Any, Any] = {}
        self._shapes: dict[object, int] = {}
        self._entries: dict[tuple[Reading, ...], Entry] = {}
        for words in self._readings:
            self._insert(words)

    def _insert(self, words: Words) -> None:
        node, readings = self._trie, tuple(self._readings[words])
        for word in words:
            node = node.setdefault(word, {})
        if readings not in self._entries:
            named = (x for r in readings for s in r for x in _parts(s.meaning))
            constants = tuple(dict.fromkeys(x for x in named if x in self._constants))
            blank = renamed(readings, {x: f"\0{n}" for n, x in enumerate(constants)})
            shape = self._shapes.setdefault(blank, len(self._shapes))
            self._entries[readings] = Entry(readings, shape, constants)
        node[None] = self._entries[readings]


def renamed(readings: Sequence[Reading], names: Mapping[Any, str]) -> tuple[Reading, ...]:
    """The readings with other names for their constants."""

    def rename(meaning: Any) -> Any:
        return (
            tuple(map(rename, meaning)) if type(meaning) is tuple else names.get(meaning, meaning)
        )

    return tuple(tuple(Symbol(s.terminal, rename(s.meaning)) for s in r) for r in readings)


def split(utterance: str) -> list[str]:
    """The words and punctuation marks of an utterance, in lower case."""
    if len(utterance) > LONGEST:
        raise NotUnderstood(f"That is longer than the {LONGEST:,} characters that I take at once.")
    text = utterance.casefold()
    if "-" in text or "/" in text:
        text = _SLASH.sub(" or ", _HYPHEN.sub(" ", text)).rstrip("/ ")
    return [word for word in _WORD.findall(text.translate(_MARKS)) if word != "'"]


def _parts(meaning: Any) -> tuple[Any, ...]:
    return meaning if type(meaning) is tuple else (meaning,)


@cache
def _read(name: str) -> tuple[dict[str, str], list[tuple[str, list[Words]]]]:
    """A lexicon file's variant spellings, and each of its meanings with its phrases."""
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    variants: dict[str, str] = {}
    meanings = []
    for line in re.sub(r"\n +", " ", text).splitlines():
        if match := re.match(r"(\w+) = (.*)", line):
            variants |= dict.fromkeys(match[2].split("; "), match[1])
        elif line and not line.startswith("#"):
            meaning, phrases = line.split(": ")
            meanings.append((meaning, [w for each in phrases.split("; ") for w in _spelled(each)]))
    return variants, meanings


def _spelled(pattern: str) -> Iterator[Words]:
    """The phrases that a pattern such as "[to] the left/right" stands for."""
    places: list[Sequence[Words]] = []
    for optional, required, word in _CHOICE.findall(pattern):
        options = word.split("/") if word else (required or f"|{optional}").split("|")
        places.append([tuple(option.split()) for option in options])
    return (sum(each, ()) for each in product(*places))


def _open_classes(world: World) -> Iterator[tuple[str, Symbol]]:
    for attribute, values in world.schema.items():
        yield attribute.replace("_", " "), Symbol("ATTRIBUTE", attribute)
        yield world.plural(attribute).replace("_", " "), Symbol("ATTRIBUTES", attribute)
        for value in values:
            word = value.replace("_", " ")
            if attribute == world.noun:
                yield word, Symbol("NOUN", (attribute, value))
                yield world.plural(word), Symbol("NOUNS", (attribute, value))
            else:
                yield word, Symbol("VALUE", (attribute, value))
    for value, (comparative, superlative) in world.degrees.items():
        yield value, Symbol("SCALE", world.attribute_of[value])
        yield comparative, Symbol("COMPARATIVE", (world.attribute_of[value], value, comparative))
        yield superlative, Symbol("DEGREE", (world.attribute_of[value], value))
    yield "thing", Symbol("NOUN")
    yield "things", Symbol("NOUNS")
    for number, word in enumerate(NUMBERS):
        yield word, Symbol("NUMBER", number)
