"""Reading the .lark files, and joining each rule to its meaning."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from importlib import import_module
from importlib.resources import files
from typing import Any

from lark import Lark
from lark.exceptions import LarkError

from hps.core.errors import HpsError, PluginError
from hps.grammar.engine.chart import Rules, Unlikely
from hps.grammar.engine.lexicon import CLASSES
from hps.grammar.english import costs
from hps.grammar.semantics.terms import NeedsWords, Term
from hps.scene.world import World

FILES = (
    *("nouns", "phrases", "places", "comparisons", "predicates", "clauses", "amounts"),
    *("counting", "frequencies", "questions", "fragments", "discourse"),
)


def refuse_blanks(*_: object) -> None:
    """A plug-in's construction must see the words themselves."""
    raise NeedsWords


def preferred(meaning: Callable[..., Term]) -> Callable[..., Unlikely]:
    """A plug-in's construction wins where a built-in one fits the same words."""

    def build(*parts: object) -> Unlikely:
        try:
            term = meaning(*parts)
        except HpsError:
            raise
        except Exception as error:
            raise PluginError(f"in the meaning of a construction: {error!r}") from error
        if not isinstance(term, Term | None):
            raise PluginError(f"a construction's meaning is an hps.call(...), not {term!r}")
        return Unlikely(term, -2)

    return build


def rules_of(world: World, patterns: tuple[str, ...], added: Sequence[Callable[..., Any]]) -> Rules:
    """The rules with their meanings in a world. `added` has the meaning of each pattern."""
    own = {f"added_{n}": each for n, each in enumerate(added)}

    def meaning(name):
        f = next(
            vars(m)[name]
            for m in (import_module(f"hps.grammar.english.{x}") for x in FILES)
            if inspect.isfunction(vars(m).get(name))
        )
        return partial(f, world) if "world" in inspect.signature(f).parameters else f

    return Rules(load(patterns).rules, lambda name: own.get(name) or meaning(name), costs.RULES)


def keywords_of(patterns: tuple[str, ...]) -> dict[str, str]:
    """The terminal of each quoted word."""
    return {t.pattern.value: t.name for t in load(patterns).terminals if t.name not in CLASSES}


@lru_cache(16)
def load(patterns: tuple[str, ...]) -> Lark:
    rules = [f"{name}: /{name}/" for name in CLASSES]
    rules += [
        files("hps.grammar.english").joinpath(f"{name}.lark").read_text("utf-8") for name in FILES
    ]
    rules += [f"%extend move: {pattern} -> added_{n}" for n, pattern in enumerate(patterns)]
    try:
        return Lark(
            "\n".join(rules), parser=None, lexer="basic", start=["start", "values", "owner"]
        )
    except LarkError as error:
        raise PluginError(f"cannot add these constructions: {error}") from error
