"""Parsing: from words to phrases, from phrases to a meaning, and from that to a network."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark
from lark.exceptions import LarkError

from hps.core.errors import NetworkError, NotUnderstood, PluginError
from hps.core.network import Network
from hps.core.world import World
from hps.grammar.chart import Chart, Rules, Unlikely
from hps.grammar.discourse import Discourse
from hps.grammar.lattice import GUARDS, guarded, lattice
from hps.grammar.lexicon import CLASSES, Lexicon, Span, Words, split
from hps.grammar.spelling import Speller, spellings
from hps.grammar.terms import Term, flatten

FILES = ("phrases", "predicates", "clauses", "numbers", "questions", "discourse")
CACHED = 16_384
MOST_WORDS = 100
"""CLEVR's longest question has 43."""
MOST_RELATIONS = 12
"""How many relations and conjunctions one utterance may have. CLEVR's have at most 5."""
_JOINING = ("RELATION", "SIDE", "AMONG", "SAME", "AND", "OR", "BETWEEN", "WHICH")
_TOO_MUCH = "That sentence has too many parts for me. Try it in several turns."


@dataclass(frozen=True)
class Construction:
    """A new kind of sentence: a pattern in lark's notation, and a function that gives its meaning.

    `meaning` receives what the pattern's unquoted parts mean, and returns an `hps.call(...)`.
    """

    pattern: str
    meaning: Callable[..., Term]


class Parse(NamedTuple):
    network: Network
    corrections: tuple[tuple[str, str], ...] = ()
    """Each misspelt word, with what it was read as."""


class Grammar:
    def __init__(
        self,
        world: World,
        words: Mapping[str, str] | None = None,
        constructions: Sequence[Construction] = (),
    ) -> None:
        self._rules, keywords = _compile(world, tuple(constructions))
        quoted = [w for each in constructions for w in re.findall(r'"(.*?)"', each.pattern)]
        self.lexicon = Lexicon(world, keywords, words or {}, quoted)
        self._world = world
        self._shapes: dict[object, Network | None] = {}
        self._filled = lru_cache(CACHED)(Network.with_constants)
        self.read = lru_cache(CACHED)(self._read)

    def parse(self, utterance: str) -> Network:
        return self.read(utterance).network

    def _read(self, utterance: str) -> Parse:
        typed = split(utterance)
        if len(typed) > MOST_WORDS:
            raise NotUnderstood(_TOO_MUCH)
        words = self.lexicon.usual(typed)
        if network := self._by_shape(words):
            return Parse(network)
        typed = [part for word in typed for part in self._unglued(word)]
        unknown = [w for w in dict.fromkeys(typed) if w not in self._known and not w.isdecimal()]
        guesses = [self._speller.guesses(word) for word in unknown[:MOST_RELATIONS]]
        if len(unknown) <= MOST_RELATIONS and all(guesses):
            refusal = None
            for spelt in spellings(typed, dict(zip(unknown, guesses, strict=True))):
                try:
                    network = self._thoroughly(" ".join(spelt).split())
                except NotUnderstood as error:
                    refusal = refusal or error
                    continue
                changed = (pair for pair in zip(typed, spelt, strict=True) if pair[0] != pair[1])
                return Parse(network, tuple(dict.fromkeys(changed)))
            if refusal and not unknown:
                raise refusal
        faults = [w for w, found in zip(unknown, guesses, strict=False) if not found] or unknown
        listed = ", ".join(f'"{word}"' for word in faults)
        raise NotUnderstood(f"I do not understand {listed} here.", tuple(faults))

    def _by_shape(self, words: Words) -> Network | None:
        """The network of the longest phrases, if they make sense. Sentences that differ only in
        their wording, values and directions share one parse, with blanks for the latter two."""
        spans = None if self.lexicon.literal else self.lexicon.longest(words)
        if not spans:
            return None
        blanks: dict[str, int] = {}
        shape: list[object] = []
        for start, _, entry in spans:
            if entry.readings != ((),):
                shape.append(entry.shape)
            for constant in entry.constants:
                shape.append(blanks.setdefault(constant, len(blanks)))
            if not GUARDS.isdisjoint(words[start - 1 : start]) and guarded(words, start):
                shape.append(None)
        try:
            blank = self._shapes[key := tuple(shape)]
        except KeyError:
            names = {constant: f"\0{number}" for constant, number in blanks.items()}
            meaning = self._chart(words, spans, names).meaning("start")
            if len(self._shapes) >= CACHED:
                self._shapes.clear()
            blank = self._shapes[key] = meaning and _network(meaning)
        return blank and self._filled(blank, tuple(blanks))

    def _thoroughly(self, typed: list[str]) -> Network:
        """The network of the words under any division into phrases."""
        words = self.lexicon.usual(typed)
        if network := self._by_shape(words):
            return network
        chart = self._chart(words, list(self.lexicon.every(words)), {})
        if meaning := chart.meaning("start"):
            return _network(meaning)
        raise _refusal(chart, typed)

    def _chart(self, words: Words, spans: Iterable[Span], names: Mapping[str, str]) -> Chart:
        paths = lattice(words, spans, names)
        ends = {end for edges in paths.edges for t in _JOINING for end, _ in edges.get(t, ())}
        if len(ends) > MOST_RELATIONS:
            raise NotUnderstood(_TOO_MUCH)
        return Chart(self._rules, paths)

    def _unglued(self, word: str) -> tuple[str, ...]:
        """ "cube's" is two words, and "what's" is one that the lexicon has."""
        glued = word.endswith("'s") and word not in self._known
        return (word[:-2], "s") if glued else (word,)

    @cached_property
    def _known(self) -> set[str]:
        return self.lexicon.vocabulary

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._known, {*self._world.attribute_of, *self._world.schema})


def _network(meaning: Term) -> Network:
    try:
        return flatten(meaning)
    except NetworkError:
        raise NotUnderstood(_TOO_MUCH) from None


def _refusal(chart: Chart, typed: Sequence[str]) -> NotUnderstood:
    """Why an utterance has no meaning."""
    count = len(typed)
    while count and not typed[count - 1][-1].isalnum():
        count -= 1
    if not count or chart.covers("_opening"):
        return NotUnderstood("Say something about the picture, or ask a question.")
    for _, end, reason in sorted(chart.refusals, key=lambda refusal: refusal[0]):
        if count <= end <= len(typed):
            return NotUnderstood(str(reason), tuple(typed[:count]))
    at = max(place for place in chart.reached if place <= len(typed))
    if at >= count:
        return NotUnderstood(
            f'The sentence seems unfinished after "{typed[count - 1]}".', (typed[count - 1],)
        )
    place = f'after "{" ".join(typed[:at])}"' if at else "at the start of a sentence"
    message = f'I do not understand "{" ".join(typed[at:count])}" {place}.'
    return NotUnderstood(message, tuple(typed[at:count]))


def _compile(world: World, constructions: Sequence[Construction]) -> tuple[Rules, dict[str, str]]:
    """The rules with their meanings in a world, and the terminal of each quoted word."""
    meanings = Discourse(world)
    added = {f"added_{n}": _preferred(each.meaning) for n, each in enumerate(constructions)}
    lark = _load(tuple(each.pattern for each in constructions))
    rules = Rules(lark.rules, lambda name: added.get(name) or getattr(meanings, name))
    return rules, {t.pattern.value: t.name for t in lark.terminals if t.name not in CLASSES}


@lru_cache(16)
def _load(patterns: tuple[str, ...]) -> Lark:
    rules = [*(f"{name}: /{name}/" for name in CLASSES), *map(_source, FILES)]
    rules += [f"%extend move: {pattern} -> added_{n}" for n, pattern in enumerate(patterns)]
    try:
        return Lark("\n".join(rules), parser=None, lexer="basic", start=["start", "values"])
    except LarkError as error:
        raise PluginError(f"cannot add these constructions: {error}") from error


@cache
def _source(name: str) -> str:
    return files(__package__).joinpath(f"{name}.lark").read_text(encoding="utf-8")


def _preferred(meaning: Callable[..., Term]) -> Callable[..., Any]:
    """A plug-in's construction wins where a built-in one fits the same words."""
    return lambda *parts: Unlikely(meaning(*parts), -2)
