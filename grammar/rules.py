"""Reading the .lark files, and joining each rule to its meaning.

A rule's meaning is the function of its name in the modules of `english`. One whose first
parameter is `world` is given the agent's.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, lru_cache, partial
from importlib import import_module
from importlib.resources import files
from typing import Any

from lark import Lark
from lark.exceptions import LarkError
from lark.grammar import Rule

from hps.core.errors import PluginError
from hps.grammar.constructions import EXTENDS, Construction
from hps.grammar.engine.chart import Rules, Unlikely
from hps.grammar.engine.lexicon import CLASSES
from hps.grammar.english import costs
from hps.grammar.english.relations import Link
from hps.grammar.semantics.descriptions import Description
from hps.grammar.semantics.modifiers import Added
from hps.grammar.semantics.terms import CONTEXT
from hps.scene.world import World

ENGLISH = "hps.grammar.english"
FILES = (
    *("nouns", "phrases", "places", "comparisons", "predicates", "clauses", "amounts"),
    *("counting", "frequencies", "questions", "fragments", "discourse", "relations"),
)
ADDED = "added_"
"""What the names of plug-ins' rules begin with."""


def load(constructions: Sequence[Construction] = ()) -> Lark:
    return _load(
        tuple(
            f"%extend {rule}: ({each.pattern}) -> {ADDED}{number}"
            for number, each in enumerate(constructions)
            for rule in EXTENDS[each.kind]
        )
    )


@lru_cache(16)
def _load(added: tuple[str, ...]) -> Lark:
    rules = [f"{name}: /{name}/" for name in CLASSES]
    rules += [files(ENGLISH).joinpath(f"{name}.lark").read_text("utf-8") for name in FILES]
    try:
        text = "\n".join([*rules, *added])
        return Lark(text, parser=None, lexer="basic", start=["start", "values", "owner"])
    except LarkError as error:
        raise PluginError(f"cannot add these constructions: {error}") from error


def keywords_of(grammar: Lark) -> dict[str, str]:
    """The terminal of each quoted word."""
    return {t.pattern.value: t.name for t in grammar.terminals if t.name not in CLASSES}


def is_added(rule: Rule) -> bool:
    return str(rule.alias).startswith(ADDED)


def usable(rules: Iterable[Rule], terminals: Collection[str]) -> list[Rule]:
    """The rules that words of these terminals can complete."""
    kept, size = list(rules), -1
    while size != (size := len(kept)):
        known = {*terminals, *(rule.origin.name for rule in kept)}
        kept = [rule for rule in kept if all(symbol.name in known for symbol in rule.expansion)]
    return kept


def compile_rules(
    rules: Iterable[Rule], world: World, constructions: Sequence[Construction] = ()
) -> Rules:
    """The rules with their meanings in a world."""

    def meaning(name: str) -> Callable[..., Any]:
        if name.startswith(ADDED):
            return partial(_added, constructions[int(name.removeprefix(ADDED))])
        function, wants_world = _meanings()[name]
        return partial(function, world) if wants_world else function

    return Rules(rules, meaning, costs.RULES)


@cache
def _meanings() -> dict[str, tuple[Callable[..., Any], bool]]:
    modules = [import_module(f"{ENGLISH}.{name}") for name in FILES]
    return {
        name: (function, function.__code__.co_varnames[:1] == ("world",))
        for module in modules
        for name, function in vars(module).items()
        if inspect.isfunction(function) and function.__module__ == module.__name__
    }


def _added(construction: Construction, *parts: object) -> Unlikely | None:
    """The meaning of a plug-in's construction, in the form of the rules that it joins."""
    kind = construction.kind
    term = construction.term(*[CONTEXT] * (kind == "modifier"), *parts)
    if term is None:
        return None
    meaning: object = term
    if kind == "modifier":
        meaning = Added(lambda objects: construction.term(objects, *parts) or objects)
    elif kind in ("relation", "verb"):
        meaning = Link(term)
    elif kind != "sentence":
        meaning = Description("the", among=term, plural=kind.startswith("plural"))
    return Unlikely(meaning, costs.PLUGIN)
