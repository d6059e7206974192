"""Meanings as nested calls, and their flattening into a network."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from hps.core.network import Argument, Call, Constant, Network, Variable

NAMES = {
    "get-memory": "memory",
    "get-context": "context",
    "get-last-topic": "topic",
    "get-last-group": "group",
    **dict.fromkeys(("unique", "some", "if-any", "confirm"), "object"),
}
"""What to call the variable that a primitive binds, where "objects" will not do."""


class Term(NamedTuple):
    primitive: str
    inputs: tuple[Term | Constant, ...]

    def replacing(self, old: Term, new: Term) -> Term:
        if self == old:
            return new
        inputs = (x.replacing(old, new) if isinstance(x, Term) else x for x in self.inputs)
        return Term(self.primitive, tuple(inputs))


def call(primitive: str, *inputs: Term | Constant) -> Term:
    """A call of a primitive on constants and on the results of other calls."""
    return Term(primitive, inputs)


MEMORY = call("get-memory")
CONTEXT = call("get-context")
IT = call("unique", call("find-in-context", call("get-last-topic", MEMORY), CONTEXT))
THEM = call("find-in-context", call("get-last-group", MEMORY), CONTEXT)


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
            calls[term] = Call(variable, term.primitive, inputs)
        return calls[term].output

    bind(meaning)
    return Network(calls.values())
