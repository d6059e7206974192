"""What a turn leaves in the memory, read off the types of its steps.

No primitive writes to the memory, so a plug-in's own take part without further code.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from hps.core.plan import Operation, Plan, Run
from hps.core.primitive import Fact, Teller
from hps.memory.memory import NOTHING, Memory, Observation
from hps.scene.objects import Object, Objects, Value

_Telling = tuple[int, Operation, Teller]
"""The slot of some objects, a step which describes them, and its `tells`."""


class _Roles(NamedTuple):
    topic: int | None
    """The slot of the objects that the turn comes to."""
    individuals: list[int]
    """The slots that hold one object."""
    tellers: list[_Telling]
    stated: bool


def record(memory: Memory, run: Run, revealed: str | None = None) -> Memory:
    """`memory` after a run that succeeded. `revealed` takes the place of a value that it gave."""
    plan, values = run.plan, run.values
    if revealed is not None and run.result is not None and plan.last.primitive.result is Value:
        values = [*values[:-1], revealed]
    source, individuals, tellers, stated = plan.notes.get(_Roles) or _roles(plan)
    topic = NOTHING if source is None else values[source]
    if type(topic) is not Objects:
        topic = Objects((topic,) if type(topic) is Object else topic or ())
    bound, anchors = [], NOTHING
    for slot in individuals:
        if thing := values[slot]:
            bound.append(thing)
            if thing not in topic and thing not in anchors:
                anchors = Objects((*anchors, thing))

    involved = topic + anchors
    facts = _told(tellers, values, involved) if tellers else []
    if before := run.before:
        earlier = before.plan.notes.get(_Roles) or _roles(before.plan)
        if earlier.tellers:
            facts = _told(earlier.tellers, before.values, involved) + facts
    if stated:
        return memory.extended("observation", topic, anchors, involved, facts, run)
    return memory.extended(plan.last.primitive.name, topic, anchors, bound, facts, run)


def _told(tellers: list[_Telling], values: list[Any], involved: Sequence[Object]) -> list[Fact]:
    facts = []
    for holder, operation, tells in tellers:
        held, output = values[holder], values[operation.output]
        if held is not None and output is not None:
            for fact in tells(output, *operation.arguments(values)):
                thing = fact[0]
                if thing in involved and (thing is held if type(held) is Object else thing in held):
                    facts.append(fact)
    return facts


def _roles(plan: Plan) -> _Roles:
    topic = _topic(plan)
    individuals = [op for op in plan.operations if op.primitive.result is Object]
    described = [
        (holder, operation)
        for holder in dict.fromkeys([*individuals, *([topic] if topic else [])])
        for operation in _describing(plan, holder)
    ]
    if topic and topic is not plan.last:
        described.append((topic, plan.last))
    tellers = [
        (holder.output, op, op.primitive.tells) for holder, op in described if op.primitive.tells
    ]
    slots, stated = [op.output for op in individuals], plan.last.primitive.result is Observation
    roles = plan.notes[_Roles] = _Roles(topic.output if topic else None, slots, tellers, stated)
    return roles


def _topic(plan: Plan) -> Operation | None:
    """The step nearest to the result that gives objects."""
    nearest: dict[Operation, Operation | None] = {}
    for operation in plan.operations:
        own = operation.primitive.result in (Object, Objects, Observation)
        fed = filter(None, map(nearest.get, operation.feeding))
        nearest[operation] = operation if own else next(fed, None)
    return nearest[plan.last]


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
