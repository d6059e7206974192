"""Parsing: from words to phrases, from phrases to a meaning, and from that to a network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from importlib.resources import files
from operator import itemgetter
from typing import NamedTuple

from hps.core.errors import NetworkError, NotUnderstood
from hps.core.network import Network
from hps.grammar import rules
from hps.grammar.constructions import Construction
from hps.grammar.engine.chart import Chart, Rules
from hps.grammar.engine.lattice import GUARDS, guarded, lattice
from hps.grammar.engine.lexicon import CLASSES, FILLER, Lexicon, Span
from hps.grammar.engine.spelling import Speller, spellings
from hps.grammar.engine.tokens import Words, split
from hps.grammar.english import costs
from hps.grammar.english.smalltalk import STOPS, asides, courtesies, frames, similes, social_words
from hps.grammar.semantics.terms import NeedsWords, Term, flatten
from hps.scene.world import World

CACHED = 16_384
MOST_WORDS = 100
"""CLEVR's longest question has 43."""
MOST_RELATIONS = 12
"""How many relations and conjunctions one utterance may have. CLEVR's have at most 5."""
_JOINING = ("RELATION", "SIDE", "AMONG", "SAME", "AND", "OR", "BETWEEN", "WHICH", "LINK")
_ENTRY = itemgetter(2)
_TOO_MUCH = "That sentence has too many parts for me. Try it in several turns."


class Parse(NamedTuple):
    network: Network
    corrections: tuple[tuple[str, str], ...] = ()
    """Each misspelt word, with what it was read as."""
    aside: str = ""
    """Any sentence that was passed over, as being about something else."""


class Grammar:
    def __init__(
        self,
        world: World,
        words: Mapping[str, str] | None = None,
        constructions: Sequence[Construction] = (),
    ) -> None:
        grammar = rules.load(constructions)
        shared = files(rules.ENGLISH).joinpath("lexicon.txt").read_text("utf-8")
        self.lexicon = Lexicon(world, shared, rules.keywords_of(grammar), words or {})
        terminals = self.lexicon.terminals
        built_in = rules.usable((r for r in grammar.rules if not rules.is_added(r)), terminals)
        usable = rules.usable(grammar.rules, terminals) if constructions else []
        self._rules = rules.compile_rules(built_in, world)
        self._extended = (
            rules.compile_rules(usable, world, constructions) if constructions else None
        )
        self._triggers = [
            {symbol.name for symbol in rule.expansion if symbol.is_term}
            for rule in filter(rules.is_added, usable)
        ]
        """For each of the plug-ins' rules, the terminals without which it cannot apply."""
        self._shapes: dict[object, Network | None] = {}
        self._filled = lru_cache(CACHED)(Network.with_constants)
        self._folded: dict[object, Network | None] = {}
        self.read = lru_cache(CACHED)(self._read)

    def parse(self, utterance: str) -> Network:
        return self.read(utterance).network

    def forget(self) -> None:
        """Empty the caches."""
        self._shapes.clear()
        self._filled.cache_clear()
        self._folded.clear()
        self.read.cache_clear()

    def _read(self, utterance: str) -> Parse:
        typed = split(utterance)
        if len(typed) > MOST_WORDS:
            raise NotUnderstood(_TOO_MUCH)
        words = self.lexicon.usual(typed)
        if (network := self._by_phrases(words)) is not None:
            return Parse(network)
        typed = [part for word in typed for part in self._unglued(word)]
        try:
            return self._respelt(typed)
        except NotUnderstood:
            words = self.lexicon.usual(typed)
            content = self._content.union(filter(self.lexicon.is_open, words))
            spans = [*asides(words, content), *similes(words, content, self._values)]
            aside = {at for span in spans for at in range(*span)}
            rest = [word for at, word in enumerate(typed) if at not in aside]
            if not aside or STOPS.issuperset(rest):
                raise
        return self._respelt(rest)._replace(aside=" ".join(typed[at] for at in sorted(aside)))

    def _respelt(self, typed: list[str]) -> Parse:
        """The parse of the words as they are or, failing that, as they may have been meant."""
        unknown = [w for w in dict.fromkeys(typed) if not self._knows(w)]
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

    def _by_phrases(self, words: Words) -> Network | None:
        """The network of the longest phrases, if they make sense. Synonyms share one entry."""
        if network := self._by_constructions(words, self.lexicon.every(words)):
            return network
        if not (spans := self.lexicon.longest(words)):
            return None
        key = tuple(map(_ENTRY, spans)) if GUARDS.isdisjoint(words) else words
        try:
            return self._folded[key]
        except KeyError:
            return _cached(self._folded, key, self._by_shape(words, spans))

    def _by_constructions(self, words: Words, spans: Iterable[Span]) -> Network | None:
        """The network of the words if a plug-in's construction fits, however they are divided."""
        if not self._extended:
            return None
        spans = list(spans)
        present = {symbol.terminal for *_, entry in spans for s in entry.senses for symbol in s}
        if not any(map(present.issuperset, self._triggers)):
            return None
        cost, meaning = _chart(self._extended, words, spans, {}).cheapest("start")
        return _network(meaning) if cost < costs.PLUGIN / 2 else None

    def _by_shape(self, words: Words, spans: list[Span]) -> Network | None:
        """Sentences that differ only in their fillers and constants share one parse, with blanks
        for the constants."""
        blanks: dict[str, int] = {}
        shape: list[object] = []
        for start, _, entry in spans:
            if entry.senses[-1]:  # a mere filler makes no difference
                shape.append(entry.shape)
            for constant in entry.constants:
                shape.append(blanks.setdefault(constant, len(blanks)))
            if guarded(words, start):
                shape.append(None)
        try:
            blank = self._shapes[key := tuple(shape)]
        except KeyError:
            names = {constant: f"\0{number}" for constant, number in blanks.items()}
            try:
                meaning = _chart(self._rules, words, spans, names).meaning("start")
            except NeedsWords:
                meaning = _chart(self._rules, words, spans, {}).meaning("start")
                return meaning and _network(meaning)
            blank = _cached(self._shapes, key, meaning and _network(meaning))
        return blank and self._filled(blank, tuple(blanks))

    def _thoroughly(self, typed: list[str]) -> Network:
        """The network of the words under any division into phrases."""
        words = self.lexicon.usual(typed)
        if network := self._by_phrases(words):
            return network
        spans = list(self.lexicon.every(words))
        spans += [
            (at, at + 1, FILLER)
            for at in range(1, len(words))
            if words[at - 1] == words[at] and words[at].isalpha() and words[at] not in GUARDS
        ]
        for passed in [[], *filter(None, ([*courtesies(words)], [*frames(words)]))]:
            spans += [(start, end, FILLER) for start, end in passed]
            chart = _chart(self._extended or self._rules, words, spans, {})
            if meaning := chart.meaning("start"):
                return _network(meaning)
        raise _refusal(chart, typed)

    def _unglued(self, word: str) -> tuple[str, ...]:
        """ "cube's" is two words, and "what's" is one that the lexicon has."""
        glued = word.endswith("'s") and word not in self._known
        return (word[:-2], "s") if glued else (word,)

    def _knows(self, word: str) -> bool:
        return word in self._known or word.isdecimal() or self.lexicon.is_open(word)

    @cached_property
    def _known(self) -> set[str]:
        return self.lexicon.vocabulary | social_words()

    @cached_property
    def _content(self) -> set[str]:
        """The words that are about the scene."""
        everyday = {"NUMBER", "ORDINAL", "DIRECTION", "RELATION"}
        return self.lexicon.words_for({*CLASSES, "ONES", "THEM"} - everyday)

    @cached_property
    def _values(self) -> set[str]:
        return self.lexicon.words_for({"VALUE"})

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._known, self._content)


def _cached(
    cache: dict[object, Network | None], key: object, network: Network | None
) -> Network | None:
    if len(cache) >= CACHED:
        cache.clear()
    cache[key] = network
    return network


def _chart(grammar: Rules, words: Words, spans: Iterable[Span], names: Mapping[str, str]) -> Chart:
    paths = lattice(words, spans, names)
    ends = {end for edges in paths.edges for t in _JOINING for end, _ in edges.get(t, ())}
    if len(ends) > MOST_RELATIONS:
        raise NotUnderstood(_TOO_MUCH)
    return Chart(grammar, paths)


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
