"""A network laid out to run, and the record of one way through it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from hps.core.network import Call, Network, Variable
from hps.core.primitive import SUPPLIED, Failure, Primitive, Strained
from hps.scene.relations import Measure, Relation
from hps.scene.trace import Step

TANGLED = 500
"""A step of greater extent is not followed back to be put into words or rewritten."""


class Operation:
    """A call with its primitive, and the slots of its inputs and output."""

    __slots__ = ("apply", "branches", "call", "extent", "feeding", "inputs", "output", "primitive")

    def __init__(self, call: Call, primitive: Primitive, inputs: list[int], output: int) -> None:
        self.call, self.primitive, self.inputs, self.output = call, primitive, inputs, output
        self.branches = primitive.branches
        self.feeding: list[Operation] = []
        """The operations that give its inputs."""
        self.extent = 1
        """How many steps lead up to it, counting each as often as it is used."""
        self.apply = applier(primitive.function, tuple(inputs), primitive.supplied)


@lru_cache(4096)
def applier(
    function: Callable[..., Any], slots: tuple[int, ...], supplied: tuple[str, ...] = ()
) -> Callable[[Sequence[Any]], Any]:
    """What calls a function on the values in some slots. Plans share these, which keeps them in
    the processor's cache."""
    named = (f"{name}=values[{SUPPLIED.index(name)}]" for name in supplied)
    return _caller(", ".join([*(f"values[{slot}]" for slot in slots), *named]))(function)


@lru_cache(4096)
def _caller(arguments: str) -> Callable[[Callable[..., Any]], Callable[[Sequence[Any]], Any]]:
    # Only slot numbers and the names in SUPPLIED go into this text.
    return eval(f"lambda function: lambda values: function({arguments})")


class Plan:
    """A checked network's operations in order. Values live in a list of slots: first the scene
    and the memory, then the constants and outputs."""

    def __init__(self, network: Network, primitives: Mapping[str, Primitive]) -> None:
        self.network = network
        self.blank: list[Any] = [None] * len(SUPPLIED)
        self.operations: list[Operation] = []
        self.binders: dict[int, Operation] = {}
        """The operation that fills each slot. Constants have none."""
        self.notes: dict[Any, Any] = {}
        """For whatever others work out about a plan, so that it is kept as long as the plan is."""
        slots: dict[Variable, int] = {}
        for call in network:
            inputs = [slots[x] if isinstance(x, Variable) else self._slot(x) for x in call.inputs]
            slots[call.output] = output = self._slot(None)
            operation = Operation(call, primitives[call.primitive], inputs, output)
            operation.feeding = [self.binders[slot] for slot in inputs if slot in self.binders]
            operation.extent += sum(source.extent for source in operation.feeding)
            self.binders[output] = operation
            self.operations.append(operation)
        self.last = self.operations[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self.network, {op.call.primitive: op.primitive for op in self.operations})

    def start(self, scene: object, memory: object, before: Run | None) -> Run:
        values = self.blank.copy()
        values[0], values[1] = scene, memory
        return Run(self, values, before.weight if before else 1.0, before)

    def _slot(self, value: Any) -> int:
        self.blank.append(value)
        return len(self.blank) - 1

    def sources(self, operation: Operation, *types: Any) -> list[Operation]:
        """The operations that feed `operation` a value of one of these types."""
        return [source for source in operation.feeding if source.primitive.result in types]


class Run:
    """One way through a plan: all of it, or up to the operation that `failed`.

    `before` is the run of the fragment that expanded into this one's network.
    """

    __slots__ = ("before", "failed", "failure", "plan", "values", "weight")

    def __init__(self, plan: Plan, values: list[Any], weight: float, before: Run | None) -> None:
        self.plan, self.values, self.weight, self.before = plan, values, weight, before
        self.failed: Operation | None = None
        self.failure: Failure | None = None

    @property
    def result(self) -> Any:
        return self.values[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        """Relations and measures hold closures, so their steps run again instead."""
        closed = [n for n, value in enumerate(self.values) if isinstance(value, Relation | Measure)]
        values = [None if n in closed else value for n, value in enumerate(self.values)]
        failed = self.failed and self.failed.output
        state = self.plan, values, self.weight, self.before, closed, failed, self.failure
        return _unpickled, state

    def stopped(self, operation: Operation, failure: Failure) -> Run:
        self.failed, self.failure = operation, failure
        return self

    def trace(self) -> list[Step]:
        steps = self.before.trace() if self.before else []
        for operation in self.plan.operations:
            primitive, output = operation.primitive, self.values[operation.output]
            given = (self.values[slot] for slot in operation.inputs)
            inputs = dict(zip(primitive.parameters, given, strict=True))
            failure = self.failure if operation is self.failed else None
            call = operation.call
            sources = tuple(str(x) if isinstance(x, Variable) else None for x in call.inputs)
            name, kind = primitive.name, primitive.kind
            steps.append(Step(name, kind, inputs, output, str(call.output), failure, sources))
            if failure:
                break
        return steps


def _unpickled(
    plan: Plan,
    values: list[Any],
    weight: float,
    before: Run | None,
    closed: list[int],
    failed: int | None,
    failure: Failure | None,
) -> Run:
    for slot in closed:
        value = plan.binders[slot].apply(values)
        values[slot] = value.value if type(value) is Strained else value
    run = Run(plan, values, weight, before)
    return run.stopped(plan.binders[failed], failure) if failed and failure else run
