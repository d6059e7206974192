"""The words: each phrase with the sequences of terminals that it may stand for."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from hps.core.errors import PluginError
from hps.grammar.engine.tokens import Words, read_lexicon, split
from hps.scene.world import World
from hps.worlds.clevr.constants import DIRECTIONS

NUMBERS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
).split()

CLASSES = (
    *("VALUE", "NOUN", "NOUNS", "STRANGE", "STRANGES", "ATTRIBUTE", "ATTRIBUTES", "NUMBER"),
    *(
        "ORDINAL",
        "MADE",
        "SCALE",
        "EQUATIVE",
        "DEGREE",
        "COMPARATIVE",
        "RELATION",
        "SIDE",
        "EXTREME",
    ),
    *("SUPERLATIVE", "DIRECTION", "REGION", "FURTHER"),
)
"""The terminals whose words have a meaning of their own."""

_CLASS = re.compile(r"([A-Z]+)\((.*?)\)")


class Symbol(NamedTuple):
    """A terminal of the grammar, with its meaning if it is of an open class."""

    terminal: str
    meaning: Any = None


Sense = tuple[Symbol, ...]


@dataclass(frozen=True, slots=True, eq=False)
class LexicalEntry:
    """What a phrase may stand for. Phrases that differ only in `constants` have one `shape`."""

    senses: tuple[Sense, ...]
    shape: int
    constants: tuple[str, ...]
    """The attributes, values and directions that it names, but for the attribute of nouns."""


FILLER = LexicalEntry(((),), -1, ())
Span = tuple[int, int, LexicalEntry]
"""An entry, with the words at which it starts and before which it ends."""


class Lexicon:
    def __init__(
        self,
        world: World,
        keywords: Mapping[str, str],
        added: Mapping[str, str],
    ) -> None:
        """`keywords` maps the grammar's quoted words to its terminals, and `added` maps further
        phrases to known ones."""
        self._constants = {*world.attribute_of, *DIRECTIONS, *world.schema} - {world.noun}
        own = list(_open_classes(world))
        reserved = {word for phrase, _ in own for word in split(phrase)}
        reserved |= {phrase.casefold() for phrase in (*world.words, *added)}
        variants = {**read_lexicon("lexicon.txt")[0], **read_lexicon("words.txt")[0]}
        self.variants = {word: usual for word, usual in variants.items() if word not in reserved}
        self.skipped: list[str] = []
        """The meanings in words.txt that this world does not have."""
        self._senses: dict[Words, list[Sense]] = {}
        for phrase, symbol in [*own, *((k, Symbol(t, k)) for k, t in keywords.items())]:
            self._add(self.words(phrase), (symbol,))
        self._base = {words: senses[-1] for words, senses in self._senses.items()}
        values = {word for value in world.attribute_of for word in split(value.replace("_", " "))}
        for meaning, phrases in read_lexicon("lexicon.txt")[1]:
            sense = self._resolve(meaning)
            for words in filter(values.isdisjoint, phrases):  # a world may have "standing" things
                self._add(self.usual(words), sense)
        self._add_lay_words(world, {self.words(phrase) for phrase, _ in own})
        self._index()
        for phrase, known in {**world.words, **added}.items():
            self._define(phrase, known, world)

    def words(self, text: str) -> Words:
        return self.usual(split(text))

    def usual(self, words: Sequence[str]) -> Words:
        """The words in their usual spelling."""
        return tuple(map(self.variants.get, words, words))

    @property
    def vocabulary(self) -> set[str]:
        return {word for words in self._senses for word in words} | set(self.variants)

    def words_for(self, terminals: Collection[str]) -> set[str]:
        """The single words that may stand for any of these terminals."""
        single = ((w[0], r) for w, senses in self._senses.items() if not w[1:] for r in senses)
        return {word for word, sense in single if any(s.terminal in terminals for s in sense)}

    def longest(self, words: Words) -> list[Span] | None:
        """The longest phrase at each place in turn, or None if some word begins none."""
        spans: list[Span] = []
        start, root, ahead = 0, self._trie, (*words, "")
        while word := ahead[start]:
            node, at, entry = root, start, None
            while word in node:
                node = node[word]
                at += 1
                word = ahead[at]
                if None in node:
                    end, entry = at, node[None]
            if entry is None:
                end, entry = start + 1, _numeral(ahead[start])
                if entry is None:
                    return None
            spans.append((start, end, entry))
            start = end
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
            if numeral := _numeral(words[at]):
                yield at, at + 1, numeral

    def _add(self, words: Words, sense: Sense) -> None:
        senses = self._senses.setdefault(words, [])
        if sense not in senses:
            senses.append(sense)

    def _add_lay_words(self, world: World, own: set[Words]) -> None:
        known = {*world.schema, *world.attribute_of}
        for meaning, phrases in read_lexicon("words.txt")[1]:
            named = [x for name, x in _CLASS.findall(meaning) if not name.startswith("STRANGE")]
            try:
                sense = self._resolve(meaning)
            except KeyError:
                sense = ()
            if not sense or not known >= {w for x in named for w in x.split(", ") if w}:
                self.skipped.append(meaning)
                continue
            shared = meaning in ("NOUN()", "NOUNS()")
            for words in phrases:
                if shared or words not in own:
                    self._add(self.usual(words), sense)

    def _resolve(self, meaning: str) -> Sense:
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
        senses = [sum(each, ()) for each in product(*(entry.senses for *_, entry in spans))]
        self._senses[words] = senses
        self._insert(words)
        nouns = [r for r in senses if r and r[-1].terminal == "NOUN"]
        if nouns and (plural := self.words(world.plural(phrase))) not in self._senses:
            self._senses[plural] = [(*r[:-1], Symbol("NOUNS", r[-1].meaning)) for r in nouns]
            self._insert(plural)

    def _index(self) -> None:
        self._trie: dict[Any, Any] = {}
        self._shapes: dict[object, int] = {}
        self._entries: dict[tuple[Sense, ...], LexicalEntry] = {}
        for words in self._senses:
            self._insert(words)

    def _insert(self, words: Words) -> None:
        node, senses = self._trie, tuple(sorted(self._senses[words], key=_terminals))
        for word in words:
            node = node.setdefault(word, {})
        if senses not in self._entries:
            named = (x for r in senses for s in r for x in _parts(s.meaning))
            constants = tuple(dict.fromkeys(x for x in named if x in self._constants))
            blank = renamed(senses, {x: f"\0{n}" for n, x in enumerate(constants)})
            shape = self._shapes.setdefault(blank, len(self._shapes))
            self._entries[senses] = LexicalEntry(senses, shape, constants)
        node[None] = self._entries[senses]


def renamed(senses: Sequence[Sense], names: Mapping[Any, str]) -> tuple[Sense, ...]:
    """The senses with other names for their constants."""

    def rename(meaning: Any) -> Any:
        return (
            tuple(map(rename, meaning)) if type(meaning) is tuple else names.get(meaning, meaning)
        )

    return tuple(tuple(Symbol(s.terminal, rename(s.meaning)) for s in r) for r in senses)


@lru_cache(1024)
def _numeral(word: str) -> LexicalEntry | None:
    if not word.isdecimal() or len(word) > 6:
        return None
    return LexicalEntry(((Symbol("NUMBER", int(word)),),), -2 - int(word), ())


def _terminals(sense: Sense) -> list[str]:
    return [symbol.terminal for symbol in sense]


def _parts(meaning: Any) -> tuple[Any, ...]:
    return meaning if type(meaning) is tuple else (meaning,)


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
        yield f"how {value}", Symbol("SCALE", world.attribute_of[value])
        yield f"as {value} as", Symbol("EQUATIVE", world.attribute_of[value])
        yield comparative, Symbol("COMPARATIVE", (world.attribute_of[value], value, comparative))
        yield superlative, Symbol("DEGREE", (world.attribute_of[value], value))
    yield "thing", Symbol("NOUN")
    yield "things", Symbol("NOUNS")
    for number, word in enumerate(NUMBERS):
        yield word, Symbol("NUMBER", number)
