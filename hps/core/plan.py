"""A network laid out to run, and the record of one way through it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from hps.core.network import Call, Network, Variable
from hps.core.primitive import Closure, Failure, Primitive, Strained

TANGLED = 500
"""A step of greater extent is not followed back to be put into words or rewritten."""


class Operation:
    """A call with its primitive, and the slots of its inputs and output."""

    __slots__ = ("arguments", "call", "extent", "feeding", "inputs", "output", "primitive")

    def __init__(self, call: Call, primitive: Primitive, inputs: list[int], output: int) -> None:
        self.call, self.primitive, self.inputs, self.output = call, primitive, inputs, output
        self.arguments = getter(tuple(inputs))
        """From a run's values to this operation's inputs."""
        self.feeding: list[Operation] = []
        """The operations that give its inputs."""
        self.extent = 1
        """How many steps lead up to it, counting each as often as it is used."""

    def apply(self, run: Run) -> Any:
        function, supplied = self.primitive.function, self.primitive.supplied
        if supplied:
            context = {}
            for name in supplied:
                context[name] = getattr(run, name)
            return function(*self.arguments(run.values), **context)
        return function(*self.arguments(run.values))


@lru_cache(4096)
def getter(slots: tuple[int, ...]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    """What picks the values in some slots, always as a sequence."""
    if len(slots) > 1:
        return itemgetter(*slots)
    return itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))


class Plan:
    """A checked network's operations in order. A run keeps each constant and each output in a
    slot of its list of values."""

    def __init__(self, network: Network, primitives: Mapping[str, Primitive]) -> None:
        self.network = network
        self.blank: list[Any] = []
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

    def start(self, scene: Any, memory: Any, before: Run | None = None) -> Run:
        return Run(self, scene, memory, self.blank.copy(), before.weight if before else 1.0, before)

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

    __slots__ = ("before", "failed", "failure", "memory", "plan", "scene", "values", "weight")

    def __init__(
        self,
        plan: Plan,
        scene: Any,
        memory: Any,
        values: list[Any],
        weight: float,
        before: Run | None,
    ) -> None:
        self.plan, self.scene, self.memory = plan, scene, memory
        self.values, self.weight, self.before = values, weight, before
        self.failed: Operation | None = None
        self.failure: Failure | None = None

    @property
    def result(self) -> Any:
        return self.values[-1]

    def given(self, operation: Operation) -> Sequence[Any]:
        """The inputs that an operation had."""
        return operation.arguments(self.values)

    def branch(self) -> Run:
        """A copy, to go on with another binding."""
        return Run(self.plan, self.scene, self.memory, self.values.copy(), self.weight, self.before)

    def stopped(self, operation: Operation, failure: Failure) -> Run:
        self.failed, self.failure = operation, failure
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A closure cannot be pickled, so the step that gave one runs again instead."""
        closures = [slot for slot, value in enumerate(self.values) if isinstance(value, Closure)]
        values = [None if slot in closures else value for slot, value in enumerate(self.values)]
        fields = self.plan, self.scene, self.memory, values, self.weight, self.before
        return _unpickled, (fields, closures, self.failed and self.failed.output, self.failure)


def _unpickled(
    fields: tuple[Any, ...], closures: list[int], failed: int | None, failure: Failure | None
) -> Run:
    run = Run(*fields)
    for slot in closures:
        value = run.plan.binders[slot].apply(run)
        run.values[slot] = value.value if type(value) is Strained else value
    return run.stopped(run.plan.binders[failed], failure) if failure and failed is not None else run
