"""Rewriting an earlier turn's network, with its references pinned to the objects they found."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from hps.core.network import Call, Network, Variable
from hps.core.plan import TANGLED, Operation, Run
from hps.core.primitive import Failure, Role
from hps.memory import Memory, Topic
from hps.scene.objects import Object, Objects
from hps.scene.relations import Relation

_TOPIC = """
    ?memory = get-memory(); ?topic = get-last-{}(?memory); ?context = get-context()
    ?found = find-in-context(?topic, ?context)
"""


class Pin(NamedTuple):
    """A variable for one object or for a set, and the numbers of the objects that it stands for."""

    variable: Variable
    single: bool
    numbers: tuple[int, ...]

    @staticmethod
    def of(variable: Variable, single: bool, objects: Iterable[Object]) -> Pin:
        return Pin(variable, single, tuple(sorted([thing.index for thing in objects])))


def pin(operation: Operation, objects: Iterable[Object]) -> Pin:
    return Pin.of(operation.call.output, operation.primitive.result is Object, objects)


def last_question(memory: Memory) -> Run | None:
    asked = memory.last and memory.last.utterance_type != "observation" and memory.last
    run = memory.pending.run if memory.pending else asked.run if asked else None
    return run if run and run.plan.last.extent <= TANGLED else None


def taking(run: Run, wanted: Any) -> Operation | None:
    """The step nearest to the result that has an input of a type."""
    for operation in reversed(run.plan.operations):
        if wanted in operation.primitive.parameters.values():
            return operation
    return None


def is_link(run: Run, operation: Operation) -> bool:
    """Whether a step relates one set to another: "wearing a hat", "larger than the cube"."""
    sets = run.plan.sources(operation, Objects)
    anchored = Role.ANCHORED in operation.primitive.role and len(set(sets)) == 2
    return anchored and bool(run.plan.sources(operation, Relation))


def last_link(run: Run) -> Operation | None:
    return next((op for op in reversed(run.plan.operations) if is_link(run, op)), None)


def anchoring(run: Run) -> Operation | None:
    """The link whose anchors a question is about, as "what is the man wearing?" is about the man.

    There is none if the question asks something of the objects that the link finds.
    """
    link, last = last_link(run), run.plan.last
    noun, later = run.scene.world.noun, taking(run, Object)
    identifies = last.primitive.parameters and last.call.inputs[-1] == noun
    if link is None or not (identifies or Role.COUNTS in last.primitive.role):
        return None
    outranked = later and later is not last and later.output > link.output
    return None if outranked else link


def pins_above(
    memory: Memory, run: Run, operation: Operation, free: Operation | None = None
) -> tuple[Pin, ...]:
    """The single objects, and the sets that the memory gave, nearest above a step.

    What depends on the step `free` is not pinned, nor is anything in a pending question.
    """
    pins: tuple[Pin, ...] = ()
    for slot in () if memory.pending else operation.inputs:
        if source := run.plan.binders.get(slot):
            value, settled = run.values[slot], not (free and _depends(run, source, free))
            if settled and isinstance(value, Object):
                pins += (Pin(source.call.output, True, (value.index,)),)
            elif settled and isinstance(value, Objects) and _recalls(run, source):
                pins += (pin(source, value),)
            else:
                pins += pins_above(memory, run, source, free)
    return pins


def _recalls(run: Run, operation: Operation) -> bool:
    reads = run.plan.sources(operation, Memory, Topic)
    return bool(reads) and Role.NARROWS_BY_MEMORY not in operation.primitive.role


def _depends(run: Run, operation: Operation, on: Operation) -> bool:
    sources = (run.plan.binders[slot] for slot in operation.inputs if slot in run.plan.binders)
    return operation is on or any(_depends(run, source, on) for source in sources)


@lru_cache(8192)
def with_constant(operation: Operation, wanted: Any, constant: str) -> Call:
    call, types = operation.call, operation.primitive.parameters.values()
    inputs = (constant if t is wanted else x for t, x in zip(types, call.inputs, strict=True))
    return Call(call.output, call.primitive, tuple(inputs))


def fresh(network: Iterable[Call], name: str) -> Variable:
    """A variable that the network does not have."""
    name = re.sub(r"\W", "-", name)
    taken = {call.output.name for call in network}
    names = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
    return Variable(next(each for each in names if each not in taken))


@lru_cache(8192)
def edited(network: Network, pins: tuple[Pin, ...], *calls: Call) -> Network:
    """The network with `calls` in it. A later pin of a variable takes the place of an earlier."""
    contexts = (call.output for call in network if call.primitive == "get-context")
    context = next(contexts, Variable("context"))
    pinned = [Call(context, "get-context")]
    for variable, single, numbers in pins:
        if variable == context:
            raise Failure("That question was about everything. Please ask the new one in full.")
        resolved = Variable(f"resolved-{variable.name}") if single else variable
        pinned.append(Call(resolved, "get-objects", (context, numbers)))
        if single:
            pinned.append(Call(variable, "unique", (resolved,)))
    return network.with_calls(*pinned, *calls)


@lru_cache(256)
def about_topic(kind: str, question: str) -> Network:
    """A question about the last "topic" as `?object`, or about the last "group" as `?found`."""
    single = "?object = unique(?found)" if kind == "topic" else ""
    return Network.parse(f"{_TOPIC.format(kind)} {single} ?result = {question}")
