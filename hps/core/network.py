"""Procedural-semantics networks: primitive calls joined by variables, in no particular order."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from hps.core.drawable import Drawable
from hps.core.errors import NetworkError

if TYPE_CHECKING:
    import networkx

MOST_CALLS = 200
NAME = r"[^\W\d][\w-]*"


class Variable(NamedTuple):
    name: str

    def __str__(self) -> str:
        return f"?{self.name}"


Constant = str | int | float | tuple[int, ...]
Argument = Variable | Constant


class Call(NamedTuple):
    """One step: `output = primitive(*inputs)`."""

    output: Variable
    primitive: str
    inputs: tuple[Argument, ...] = ()

    @property
    def variables(self) -> list[Variable]:
        return [given for given in self.inputs if isinstance(given, Variable)]

    def renamed(self, names: Mapping[Variable, Variable]) -> Call:
        """The call with other names for some variables."""
        inputs = (names.get(x, x) if isinstance(x, Variable) else x for x in self.inputs)
        return Call(names.get(self.output, self.output), self.primitive, tuple(inputs))

    def __str__(self) -> str:
        return f"{self.output} = {self.primitive}({', '.join(map(_written, self.inputs))})"


shared_call = lru_cache(16_384, typed=True)(Call)
"""Cached networks share their calls, or the garbage collector would pause over them."""


class Network(Drawable):
    """An immutable set of calls. Each variable is bound once, and exactly one goes unused: the
    `target`, which holds the answer. Iterating gives the calls in an order that can run."""

    __slots__ = ("_hash", "calls")

    def __init__(self, calls: Iterable[Call]) -> None:
        self._keep(_ordered(list(calls)))

    def _keep(self, ordered: tuple[Call, ...]) -> None:
        self.calls = ordered
        self._hash = hash(ordered)

    @staticmethod
    def parse(text: str) -> Network:
        """Read what `str(network)` writes."""
        from hps.core.notation import read_calls

        return Network(read_calls(text))

    @property
    def target(self) -> Variable:
        return self.calls[-1].output

    def with_calls(self, *calls: Call) -> Network:
        """A copy in which `calls` bind their variables. Steps no longer needed are left out."""
        binders = {call.output: call for call in (*self.calls, *calls)}
        needed, wanted = {}, [self.target]
        while wanted:
            variable = wanted.pop()
            if variable in binders and variable not in needed:
                needed[variable] = call = binders[variable]
                wanted += [given for given in call.inputs if type(given) is Variable]
        return _rebuilt(tuple(needed.values()))

    def with_constants(self, constants: tuple[str, ...]) -> Network:
        """A copy in which each blank, a NUL and a number, is that one of `constants`."""
        filled: dict[Argument, Argument] = {
            f"\0{number}": constant for number, constant in enumerate(constants)
        }
        calls = [
            shared_call(out, name, tuple([filled.get(x, x) for x in xs])) for out, name, xs in self
        ]
        return _in_order(tuple(calls))

    def to_networkx(self) -> networkx.DiGraph[str]:
        """A node for each call, named by its variable, and an edge along each use of one."""
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph()
        for call in self.calls:
            constants = tuple(given for given in call.inputs if not isinstance(given, Variable))
            inputs = tuple(str(x) if isinstance(x, Variable) else None for x in call.inputs)
            graph.add_node(
                str(call.output), primitive=call.primitive, constants=constants, inputs=inputs
            )
            graph.add_edges_from((str(source), str(call.output)) for source in call.variables)
        return graph

    @staticmethod
    def from_networkx(graph: networkx.DiGraph[str]) -> Network:
        """Read what `to_networkx` writes, after any edits.

        A node's `inputs` has a variable for each input, or None where the next of its `constants`
        goes. A new edge takes the place of one that is gone. Failing that, a node takes its sources
        in the order of its edges, and then its constants.
        """
        calls = []
        for node, held in graph.nodes(data=True):
            if not isinstance(held.get("primitive"), str):
                raise NetworkError(f'the node {node} has no "primitive"')
            sources, constants = [*graph.predecessors(node)], [*held.get("constants", ())]
            places = [*held.get("inputs", ())]
            named = [x for x in places if x is not None]
            gone = [x for x in dict.fromkeys(named) if x not in sources]
            new = [x for x in sources if x not in named]
            if len(gone) == len(new) and places.count(None) == len(constants):
                places = [new[gone.index(x)] if x in gone else x for x in places]
            else:
                places = [*sources, *[None] * len(constants)]
            inputs = tuple(constants.pop(0) if x is None else _variable(x) for x in places)
            calls.append(Call(_variable(node), held["primitive"], inputs))
        return Network.parse("\n".join(map(str, calls)))

    def __iter__(self) -> Iterator[Call]:
        return iter(self.calls)

    def __len__(self) -> int:
        return len(self.calls)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self.calls == other.calls

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_order, (self.calls,)  # the hash differs from one process to another

    def __str__(self) -> str:
        return "\n".join(map(str, self.calls))

    def __repr__(self) -> str:
        return f"Network.parse({'; '.join(map(str, self.calls))!r})"


@lru_cache(4096)
def _rebuilt(calls: tuple[Call, ...]) -> Network:
    return _in_order(_ordered(list(calls)))


@lru_cache(16_384)
def _in_order(calls: tuple[Call, ...]) -> Network:
    """Equal networks are one object, which caches then find at once."""
    network = Network.__new__(Network)
    network._keep(calls)
    return network


def _variable(node: object) -> Variable:
    return Variable(str(node).removeprefix("?"))


def _written(argument: Argument) -> str:
    if isinstance(argument, Variable) or (
        isinstance(argument, str) and re.fullmatch(NAME, argument)
    ):
        return str(argument)
    return json.dumps(argument, ensure_ascii=False)


def _ordered(calls: list[Call]) -> tuple[Call, ...]:
    if not 0 < len(calls) <= MOST_CALLS:
        raise NetworkError(f"a network has 1 to {MOST_CALLS} steps, and this has {len(calls)}")
    binders: dict[Variable, Call] = {}
    for call in calls:
        if binders.setdefault(call.output, call) is not call:
            raise NetworkError(f"in `{call}`: {call.output} is bound twice")
    for call in calls:
        if unbound := [variable for variable in call.variables if variable not in binders]:
            raise NetworkError(f"in `{call}`: no step binds {unbound[0]}")
    unused = binders.keys() - {given for call in calls for given in call.inputs}
    order: dict[Variable, Call] = {}  # depth first, so that the order is the network's own
    path: list[Variable] = []

    def visit(variable: Variable) -> None:
        if variable in path:
            loop = [*path[path.index(variable) :], variable]
            raise NetworkError(f"the steps form a loop: {', '.join(map(str, loop))}")
        path.append(variable)
        for source in binders[variable].variables:
            if source not in order:
                visit(source)
        order[path.pop()] = binders[variable]

    for variable in (*unused, *binders):
        if variable not in order:
            visit(variable)
    if len(unused) > 1:
        names = ", ".join(sorted(map(str, unused)))
        raise NetworkError(f"a network has one result, but no step uses {names}")
    return tuple(order.values())
