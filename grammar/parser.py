"""Parsing: the lexicon's symbols go through lark's LALR parser, which builds the meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.exceptions import LarkError
from lark.lexer import Lexer

from hps.core.errors import NetworkError, NotUnderstood, PluginError
from hps.core.network import Network
from hps.core.schema import Schema
from hps.grammar.lexicon import Lexicon, Symbol, split
from hps.grammar.sentences import Sentences
from hps.grammar.terms import Term, flatten

FILES = ("phrases.lark", "sentences.lark")
CACHED = 16_384
MOST_RELATIONS = 12
"""How many relations one utterance may nest or chain. CLEVR's questions have at most 4."""


@dataclass(frozen=True)
class Construction:
    """A new kind of sentence: a pattern in lark's notation, and a function that gives its meaning.

    `meaning` receives what the pattern's unquoted parts mean, and returns an `hps.call(...)`.
    """

    pattern: str
    meaning: Callable[..., Term]


class Grammar:
    def __init__(
        self,
        schema: Schema,
        words: Mapping[str, str] | None = None,
        constructions: Sequence[Construction] = (),
    ) -> None:
        self._lark = _build(constructions) if constructions else _standard()
        keywords = {t.pattern.value: t.name for t in self._lark.terminals}
        self._lexicon = Lexicon(schema, keywords, words or {})
        self._network = lru_cache(CACHED)(self._parse_symbols)
        self.parse = lru_cache(CACHED)(self._parse)

    def _parse(self, utterance: str) -> Network:
        words = split(utterance)
        symbols, starts = self._lexicon.fold(words)
        if not words:
            raise NotUnderstood("Say something about the picture, or ask a question.")
        try:
            return self._network(symbols)
        except UnexpectedToken as error:
            if error.token.type == "$END":
                message = f'The sentence seems unfinished after "{words[-1]}".'
                raise NotUnderstood(message, (words[-1],)) from None
            at = starts[error.token.start_pos or 0]
            place = f'after "{" ".join(words[:at])}"' if at else "at the start of a sentence"
            message = f'I do not understand "{" ".join(words[at:])}" {place}.'
            raise NotUnderstood(message, tuple(words[at:])) from None

    def _parse_symbols(self, symbols: tuple[Symbol, ...]) -> Network:
        nesting = sum(s.terminal in ("RELATION", "SIDE", "AMONG", "SAME") for s in symbols)
        if nesting <= MOST_RELATIONS:
            try:
                return flatten(self._lark.parse(symbols))  # type: ignore[arg-type]
            except NetworkError:
                pass  # it has too many steps
        raise NotUnderstood("That sentence has too many parts for me. Try it in several turns.")


class _Folded(Lexer):
    """Hands lark the symbols that the lexicon has already found."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, symbols: Sequence[Symbol]) -> Iterator[Token]:  # type: ignore[override]
        for position, (terminal, meaning) in enumerate(symbols):
            yield Token(terminal, meaning, position)


@cache
def _standard() -> Lark:
    return _build(())


def _build(constructions: Sequence[Construction]) -> Lark:
    rules = [files(__package__).joinpath(name).read_text(encoding="utf-8") for name in FILES]
    meanings = Sentences()
    for number, construction in enumerate(constructions):
        rules.append(f"%extend start: {construction.pattern} -> added_{number}")
        setattr(meanings, f"added_{number}", _applied(construction))
    try:
        return Lark("\n".join(rules), parser="lalr", lexer=_Folded, transformer=meanings)
    except LarkError as error:
        raise PluginError(f"cannot add these constructions: {error}") from error


def _applied(construction: Construction) -> Callable[[list[Any]], Term]:
    return lambda parts: construction.meaning(
        *(p.value if isinstance(p, Token) else p for p in parts)
    )
