"""Meanings as nested calls, and their flattening into a network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce
from typing import NamedTuple

from hps.core.network import Argument, Call, Constant, Network, Variable, shared_call

NAMES = {
    "name-feature": "value",
    "get-memory": "memory",
    "get-context": "context",
    **dict.fromkeys(("get-last-topic", "get-last-fitting"), "topic"),
    "get-last-group": "group",
    **dict.fromkeys(("unique", "some", "if-any", "confirm"), "object"),
    **dict.fromkeys(("count", "count-values", "add", "subtract", "multiply"), "number"),
    **dict.fromkeys(("query", "query-all", "name-value", "add-value"), "values"),
    **dict.fromkeys(("option", "or-option"), "options"),
    **dict.fromkeys(("lying", "beside", "sharing", "matching", "surpassing"), "relation"),
    **dict.fromkeys(("related", "jointly", "failing", "converse"), "relation"),
    **dict.fromkeys(("by-degree", "toward", "toward-corner", "toward-middle"), "measure"),
    **dict.fromkeys(("directly", "near", "amid", "reverse"), "measure"),
    **dict.fromkeys(("exist", "is-among", "all-of", "most-of", "half-of", "mutually"), "claim"),
    **dict.fromkeys(("equal", "greater-than", "less-than", "within", "is-even"), "claim"),
}
"""What to call the variable that a primitive binds, where "objects" will not do."""


class Term(NamedTuple):
    primitive: str
    inputs: tuple[Term | Constant, ...]

    def replacing(self, old: Term, new: Term) -> Term:
        return self.rewritten(lambda term: new if term == old else None)

    def parts(self) -> set[Term]:
        """This term and all that are within it."""
        return {self}.union(*(x.parts() for x in self.inputs if isinstance(x, Term)))

    def rewritten(self, change: Callable[[Term], Term | None]) -> Term:
        """This term with each outermost part for which `change` gives another replaced."""
        inputs = (x.rewritten(change) if isinstance(x, Term) else x for x in self.inputs)
        return change(self) or Term(self.primitive, tuple(inputs))


def call(primitive: str, *inputs: Term | Constant) -> Term:
    """A call of a primitive on constants and on the results of other calls."""
    return Term(primitive, inputs)


MEMORY = call("get-memory")
CONTEXT = call("get-context")
TOPIC = call("find-in-context", call("get-last-topic", MEMORY), CONTEXT)
IT = call("unique", TOPIC)
THEM = call("find-in-context", call("get-last-group", MEMORY), CONTEXT)


class NeedsWords(Exception):
    """A meaning depends on which attribute, value or direction a blank stands for."""


def spelt_out(constant: str) -> str:
    """The constant, for a meaning that must look at it and not merely pass it on."""
    if constant.startswith("\0"):
        raise NeedsWords
    return constant


def joined(primitive: str, terms: Iterable[Term]) -> Term:
    """The terms, combined two at a time."""
    return reduce(lambda first, second: call(primitive, first, second), terms)


def flatten(meaning: Term) -> Network:
    """The network of a term. Equal terms become one step."""
    calls: dict[Term, Call] = {}
    used: Counter[str] = Counter()

    def bind(term: Term | Constant) -> Argument:
        if not isinstance(term, Term):
            return term
        if term not in calls:
            inputs = tuple(map(bind, term.inputs))
            name = "result" if term is meaning else NAMES.get(term.primitive, "objects")
            used[name] += 1
            variable = Variable(f"{name}-{used[name]}" if used[name] > 1 else name)
            calls[term] = shared_call(variable, term.primitive, inputs)
        return calls[term].output

    bind(meaning)
    return Network(calls.values())
