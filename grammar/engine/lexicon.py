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
from hps.scene.morphology import NUMBERS
from hps.scene.world import WordSense, World

CLASSES = (
    *("VALUE", "NOUN", "NOUNS", "STRANGE", "STRANGES", "ATTRIBUTE", "ATTRIBUTES", "MADE"),
    *("NUMBER", "ORDINAL", "SCALE", "EQUATIVE", "DEGREE", "COMPARATIVE"),
    *("RELATION", "SIDE", "EXTREME", "SUPERLATIVE", "DIRECTION", "REGION", "FURTHER"),
    *("LINK", "VERB", "COMPOUND", "PERSON"),
)
"""The terminals whose words have a meaning of their own."""

CACHED = 4096
_NUMERIC = ("NUMBER", "ORDINAL")
_DIRECTED = ("RELATION", "SIDE", "EXTREME", "SUPERLATIVE", "DIRECTION", "REGION", "FURTHER")
_CONTENT = ("VALUE", "NOUN", "NOUNS")
_EMPTY = ("-", "well", "too", "is")
"""The meanings that say nothing of the scene."""
_BESIDE_OWN = ("NOUN()", "NOUNS()", "do")
"""Those that a phrase keeps even if it is one of the world's own, as "shape" or "can" may be."""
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
    shape: int | str
    constants: tuple[str, ...]
    """The attributes, values and directions that it names, but for the attribute of nouns."""


FILLER = LexicalEntry(((),), -1, ())
Span = tuple[int, int, LexicalEntry]
"""An entry, with the words at which it starts and before which it ends."""


class Lexicon:
    def __init__(
        self, world: World, shared: str, keywords: Mapping[str, str], added: Mapping[str, str]
    ) -> None:
        """`shared` is the lexicon of every world. `keywords` maps the grammar's quoted words to its
        terminals, and `added` maps further phrases to known ones."""
        self._world, own = world, [*world.vocabulary(), *_number_words()]
        self._constants = _interchangeable(world)
        reserved = {word for phrase, _ in own for word in split(phrase)}
        reserved |= {phrase.casefold() for phrase in (*world.words, *added)}
        # A variant that the world's lexicon gives itself, as "his = his", undoes the shared one.
        variants = {**read_lexicon(shared)[0], **read_lexicon(world.lexicon)[0]}
        self.variants = {word: usual for word, usual in variants.items() if word not in reserved}
        self._senses: dict[Words, list[Sense]] = {}
        for phrase, sense in own:
            self._add(self.words(phrase), (Symbol(*sense),))
        self._own = {self.words(phrase) for phrase, (terminal, _) in own if terminal != "NUMBER"}
        named = (p for p, (terminal, meaning) in own if terminal in _CONTENT and meaning)
        self._content = {*map(self.words, named), *(self.words(r)[:1] for r in world.relations)}
        for keyword, terminal in keywords.items():
            self._add(self.words(keyword), (Symbol(terminal, keyword),))
        self._base = {words: senses[-1] for words, senses in self._senses.items()}
        self._read(shared, borrowed=True)
        self.skipped = self._read(world.lexicon, world.borrows_lexicon)
        """The meanings in the world's lexicon that the world does not have."""
        self._index()
        self._unlisted = lru_cache(CACHED)(self._look_up)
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
                end, entry = start + 1, self._unlisted(ahead[start])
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
            if None not in self._trie.get(words[at], ()) and (entry := self._unlisted(words[at])):
                yield at, at + 1, entry

    def is_open(self, word: str) -> bool:
        """Whether it is a word of the world's open vocabulary."""
        listed = None in self._trie.get(word, ())
        return not listed and not word.isdecimal() and self._unlisted(word) is not None

    @property
    def terminals(self) -> set[str]:
        """Those that some phrase stands for."""
        return {s.terminal for senses in self._senses.values() for sense in senses for s in sense}

    def _look_up(self, word: str) -> LexicalEntry | None:
        """The entry of a numeral, or of a word of an open vocabulary. It has a shape of its own."""
        senses = _numeral(word) or [(Symbol(*sense),) for sense in self._world.senses(word)]
        return LexicalEntry(tuple(senses), word, ()) if senses else None

    def _add(self, words: Words, sense: Sense) -> None:
        senses = self._senses.setdefault(words, [])
        if sense not in senses:
            senses.append(sense)

    def _read(self, lexicon: str, borrowed: bool) -> list[str]:
        """Add the lines whose meanings the world has, and give the other meanings."""
        skipped = []
        for meaning, phrases in read_lexicon(lexicon)[1]:
            try:
                sense = self._resolve(meaning)
            except KeyError:
                sense = None
            if sense is None or not all(map(self._exists, sense)):
                skipped.append(meaning)
                continue
            for words in phrases:
                if not (borrowed and self._is_taken(words, meaning)):
                    self._add(self.usual(words), sense)
        return skipped

    def _exists(self, symbol: Symbol) -> bool:
        """Whether the world has the direction, the attribute or the value that a symbol names."""
        world, parts = self._world, _parts(symbol.meaning)
        if symbol.terminal in _DIRECTED:
            return symbol.meaning in (*world.geometry.directions, "middle")
        if symbol.terminal in ("VALUE", "NOUN", "NOUNS", "MADE") and symbol.meaning:
            return parts[0] in world.schema and (not parts[1:] or world.is_value(*parts))
        return True

    def _is_taken(self, words: Words, meaning: str) -> bool:
        """Whether a world's own word leaves no room for this meaning of a phrase. In a world of
        standing things, "standing" and "is stood" cannot be passed over."""
        if meaning in _BESIDE_OWN or meaning.startswith("DIRECTION"):
            return False
        return words in self._own or (meaning in _EMPTY and words[-1:] in self._content)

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
                parts = [
                    *map(int if terminal in _NUMERIC else str, filter(None, given.split(", ")))
                ]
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
        listed = dict.fromkeys([*self._senses[words], *_numeral(" ".join(words))])
        node, senses = self._trie, tuple(sorted(listed, key=_terminals))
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


def _numeral(word: str) -> list[Sense]:
    return [(Symbol("NUMBER", int(word)),)] if word.isdecimal() and len(word) <= 6 else []


def _terminals(sense: Sense) -> list[str]:
    return [symbol.terminal for symbol in sense]


def _parts(meaning: Any) -> tuple[Any, ...]:
    return meaning if type(meaning) is tuple else (meaning,)


def _number_words() -> list[tuple[str, WordSense]]:
    return [(word, ("NUMBER", number)) for number, word in enumerate(NUMBERS)]


def _interchangeable(world: World) -> set[str]:
    """The constants that make no difference to a parse. There are none where meanings must look
    at the words: in an open vocabulary, or where attributes share a value."""
    values = [value for each in world.schema.values() for value in each]
    if world.open or len(set(values)) < len(values):
        return set()
    named = {*values, *world.geometry.directions, *world.schema} - {world.noun}
    return {constant for constant in named if not constant.isdecimal()}
