"""A chart parser over lark's rules, for a lattice of words. It keeps the cheapest meaning of each
phrase, where lark's own parsers allow no ambiguity or take tens of milliseconds over it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lark.grammar import Rule, Terminal

from hps.core.errors import NotUnderstood

Edge = tuple[int, Any]
"""Where a terminal ends, and what it means."""
Found = dict[int, tuple[float, Any]]
"""For each place at which a phrase may end, its cost and its meaning."""


class Lattice(NamedTuple):
    """The terminals that may begin at each place. An utterance runs from 0 to one of `ends`."""

    edges: Sequence[Mapping[str, Sequence[Edge]]]
    ends: frozenset[int]


class Unlikely(NamedTuple):
    """A meaning that counts against its parse, which is then chosen only for want of a better."""

    meaning: Any
    cost: float


def unwrapped(meaning: Any) -> Any:
    return meaning.meaning if type(meaning) is Unlikely else meaning


class _Spliced(list[Any]):
    """The parts of a rule whose name begins with an underscore."""


class _Node:
    """The rules of one name that begin alike."""

    __slots__ = ("complete", "phrases", "terminals")

    def __init__(self) -> None:
        self.terminals: dict[str, _Node] = {}
        self.phrases: dict[str, _Node] = {}
        self.complete: list[tuple[float, Callable[[Sequence[Any]], Any]]] = []


class Rules:
    """A grammar laid out to parse with. `meanings` gives the function for a rule's name or alias.

    Such a function returns None for parts that do not go together, or raises `NotUnderstood` to
    say why. `costs` has that of any rule that is not free, by its name.
    """

    def __init__(
        self,
        rules: Iterable[Rule],
        meanings: Callable[[str], Callable[..., Any]],
        costs: Mapping[str, float],
    ) -> None:
        self.roots: dict[str, _Node] = {}
        for rule in rules:
            node = self.roots.setdefault(str(rule.origin.name), _Node())
            for symbol in rule.expansion:
                following = node.terminals if symbol.is_term else node.phrases
                node = following.setdefault(str(symbol.name), _Node())
            node.complete.append((costs.get(str(rule.origin.name), 0), _builder(rule, meanings)))
        self.growth = {name: root.phrases.pop(name, None) for name, root in self.roots.items()}
        """What may follow a phrase to make a longer one of the same name."""
        self.first = {name: set(root.terminals) for name, root in self.roots.items()}
        size = -1
        while size != (size := sum(map(len, self.first.values()))):
            for name, root in self.roots.items():
                self.first[name].update(*(self.first[part] for part in root.phrases))


def _sole(part: Any) -> Any:
    return part


def _builder(rule: Rule, meanings: Callable[[str], Any]) -> Callable[[Sequence[Any]], Any]:
    """What gives a rule's meaning from those of its symbols, shaped as lark shapes a tree."""
    symbols = iter(enumerate(rule.expansion))
    kept: list[int | None] = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        place, symbol = (None, None) if absent else next(symbols)
        if not (isinstance(symbol, Terminal) and symbol.filter_out):
            kept.append(place)
    name = str(rule.alias or rule.origin.name)
    inline = name.startswith("_")
    passes = rule.options.expand1 and not rule.alias
    if passes and len(kept) == 1 and (only := kept[0]) is not None:
        return lambda parts: parts[only]
    meaning = None if inline else _sole if passes else meanings(name)

    def build(parts: Sequence[Any]) -> Any:
        given = _Spliced()
        for place in kept:
            part = None if place is None else parts[place]
            given += part if type(part) is _Spliced else (part,)
        return meaning(*given) if meaning else given

    return build


class Chart:
    """The phrases of one utterance."""

    def __init__(self, rules: Rules, lattice: Lattice) -> None:
        self._rules, self._lattice = rules, lattice
        self._found: dict[tuple[str, int], Found] = {}
        self.reached = {0}
        """The places up to which the words made sense."""
        self.refusals: list[tuple[int, int, NotUnderstood]] = []
        """Phrases that have a form but no meaning, each with its start and end."""

    def meaning(self, name: str) -> Any:
        """The cheapest meaning of the whole utterance, or None."""
        return self.cheapest(name)[1]

    def cheapest(self, name: str) -> tuple[float, Any]:
        """That meaning after its cost."""
        whole = (each for end, each in self._phrases(name, 0).items() if end in self._lattice.ends)
        return min(whole, key=lambda found: found[0], default=(0, None))

    def covers(self, name: str) -> bool:
        """Whether the whole utterance is one phrase of this name."""
        return not self._lattice.ends.isdisjoint(self._phrases(name, 0))

    def _phrases(self, name: str, start: int) -> Found:
        found = self._found.get((name, start))
        if found is None:
            found = self._found[name, start] = {}
            fresh: list[int] = []
            self._walk(self._rules.roots[name], start, start, 0, (), found, fresh)
            growth = self._rules.growth[name]
            while growth and fresh:
                cost, meaning = found[end := fresh.pop(0)]
                self._walk(growth, start, end, cost, (meaning,), found, fresh)
        return found

    def _walk(
        self,
        node: _Node,
        start: int,
        at: int,
        cost: float,
        parts: tuple[Any, ...],
        found: Found,
        fresh: list[int],
    ) -> None:
        for own, build in node.complete:
            total, known = cost + own, found.get(at)
            if known is not None and known[0] <= total:
                continue
            try:
                meaning = build(parts)
            except NotUnderstood as refusal:
                self.refusals.append((start, at, refusal.with_traceback(None)))
                continue
            if type(meaning) is Unlikely:
                meaning, total = meaning.meaning, total + meaning.cost
            if meaning is not None and (known is None or total < known[0]):
                found[at] = total, meaning
                fresh.append(at)
        edges = self._lattice.edges[at]
        if node.terminals:
            for terminal, choices in edges.items():
                if following := node.terminals.get(terminal):
                    for end, meaning in choices:
                        self.reached.add(end)
                        self._walk(following, start, end, cost, (*parts, meaning), found, fresh)
        first = self._rules.first
        for name, following in node.phrases.items():
            if not first[name].isdisjoint(edges):
                for end, (more, meaning) in list(self._phrases(name, at).items()):
                    self._walk(following, start, end, cost + more, (*parts, meaning), found, fresh)
