"""From the phrases that the lexicon found to the lattice of terminals that the parser walks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from hps.grammar.engine.chart import Edge, Lattice
from hps.grammar.engine.lexicon import Span, renamed
from hps.grammar.engine.tokens import Words

GUARDS = frozenset(
    ["not", "non", "isn't", "isnt", "aren't", "arent", "most", "least", "more", "less", "no"]
)
"""No word is passed over after these: "not visible" is not "not"."""
_HARMLESS = (",", "also", "even", "please")


def lattice(words: Words, spans: Iterable[Span], names: Mapping[str, str]) -> Lattice:
    """Place n is before word n. Further places lie inside phrases that stand for several
    terminals. `names` replaces constants."""
    edges: list[dict[str, list[Edge]]] = [{} for _ in range(len(words) + 1)]
    skips: dict[int, list[int]] = {}
    for start, end, entry in spans:
        for sense in renamed(entry.senses, names) if entry.constants else entry.senses:
            if not sense and not guarded(words, start):
                skips.setdefault(start, []).append(end)
            at = start
            for number, (terminal, meaning) in enumerate(sense, 1):
                following = end if number == len(sense) else len(edges)
                if following == len(edges):
                    edges.append({})
                edges[at].setdefault(terminal, []).append((following, meaning))
                at = following
    ends = {len(words)}
    for start in sorted(skips, reverse=True):
        for end in skips[start]:
            if end in ends:
                ends.add(start)
            for terminal, choices in edges[end].items():
                own = edges[start].get(terminal, [])
                edges[start][terminal] = own + [edge for edge in choices if edge not in own]
    return Lattice(edges, frozenset(ends))


def guarded(words: Words, start: int) -> bool:
    return start > 0 and words[start - 1] in GUARDS and words[start] not in _HARMLESS
