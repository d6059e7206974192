"""What a turn leaves in the memory, read off the types of its steps.

No primitive writes to the memory, so a plug-in's own take part without further code.
"""

from __future__ import annotations

from typing import NamedTuple

from hps.core.objects import Object, Objects, Value
from hps.core.plan import Operation, Plan, Run
from hps.core.primitive import Fact, Teller
from hps.memory.memory import NOTHING, Memory, Observation


class _Layout(NamedTuple):
    topic: Operation | None
    individuals: list[int]
    """The slots that hold one object."""
    tellers: list[tuple[int, Operation, Teller]]
    """A slot, and a step that describes the objects in it."""


def record(memory: Memory, run: Run, revealed: str | None = None) -> Memory:
    """`memory` after a run that succeeded. `revealed` takes the place of a value that it gave."""
    plan, values = run.plan, run.values
    if revealed is not None and run.result is not None and plan.last.primitive.result is Value:
        values = [*values[:-1], revealed]
    source, individuals, tellers = _layout(plan)
    topic = _members(values[source.output]) if source else NOTHING
    bound = [values[slot] for slot in individuals if values[slot] is not None]
    anchors = Objects([thing for thing in dict.fromkeys(bound) if thing not in topic])

    facts: list[Fact] = []
    steps = [(values, tellers)]
    if run.before:
        steps.insert(0, (run.before.values, _layout(run.before.plan).tellers))
    for slots, describing in steps:
        for holder, operation, tells in describing:
            if slots[holder] is not None and slots[operation.output] is not None:
                held = _members(slots[holder])
                told = tells(slots[operation.output], *[slots[i] for i in operation.inputs])
                facts += [f for f in told if f[0] in held and (f[0] in bound or f[0] in topic)]

    if plan.last.primitive.result is Observation:
        return memory.extended("observation", topic, anchors, topic + anchors, facts, run)
    return memory.extended(plan.last.primitive.name, topic, anchors, bound, facts, run)


def _members(value: Object | Objects | None) -> Objects:
    if value is None:
        return NOTHING
    return Objects([value] if isinstance(value, Object) else value)


def _layout(plan: Plan) -> _Layout:
    layout: _Layout | None = plan.notes.get(_Layout)
    if layout is None:
        topic = _topic(plan, plan.last)
        individuals = [op for op in plan.operations if op.primitive.result is Object]
        tellers = [
            (holder.output, operation, operation.primitive.tells)
            for holder in dict.fromkeys([*individuals, *([topic] if topic else [])])
            for operation in _describing(plan, holder)
            if operation.primitive.tells
        ]
        if topic and topic is not plan.last and plan.last.primitive.tells:
            tellers.append((topic.output, plan.last, plan.last.primitive.tells))
        layout = plan.notes[_Layout] = _Layout(topic, [op.output for op in individuals], tellers)
    return layout


def _topic(plan: Plan, operation: Operation) -> Operation | None:
    """The step nearest to the result that gives objects."""
    if operation.primitive.result in (Object, Objects, Observation):
        return operation
    inputs = (plan.binders[slot] for slot in operation.inputs if slot in plan.binders)
    return next(filter(None, (_topic(plan, source) for source in inputs)), None)


def _describing(plan: Plan, holder: Operation) -> list[Operation]:
    """The steps that narrow a set down to `holder`'s objects. An anchor's steps are its own."""
    found: dict[Operation, None] = {}
    wanted = [holder]
    while wanted:
        operation = wanted.pop()
        if operation not in found and not operation.primitive.vague:
            found[operation] = None
            wanted += plan.sources(operation, Objects)
    return list(reversed(found))
