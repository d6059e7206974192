"""Fragments. Each of these gives an earlier question's network with one part changed, and the
executor goes on to run it. The objects that the question referred to stay as they were bound."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from hps.core.network import Call, Network, Variable
from hps.core.objects import Attribute, Direction, Object, Objects
from hps.core.plan import Operation, Run
from hps.core.primitive import Failure, NoReferent, primitive
from hps.memory import Memory

Pins = tuple[tuple[Variable, tuple[int, ...]], ...]
"""Variables, each with the numbers of the objects that it may stand for."""

_ABOUT_IT = """
    ?memory = get-memory(); ?topic = get-last-topic(?memory); ?context = get-context()
    ?found = find-in-context(?topic, ?context); ?object = unique(?found)
    ?answer = query(?object, {})
"""


@primitive
def get_objects(context: Objects, numbers: tuple[int, ...]) -> Objects:
    """Objects by their number: references that an earlier turn resolved."""
    return Objects([thing for thing in context if thing.index in numbers])


@primitive
def get_candidates(context: Objects, memory: Memory) -> Objects:
    """The objects that a pending question asked to choose from, or else all."""
    return memory.pending.candidates if memory.pending else context


@primitive
def swap_attribute(memory: Memory, attribute: Attribute) -> Network:
    """ "And its colour?": the last question about another attribute, or that attribute of "it"."""
    run = _last_question(memory)
    asking = _taking(run, Attribute, Object) if run else None
    if not run or not asking:
        return _about_it(attribute)
    pins = () if memory.pending else _pins(run, run.plan.last)
    return _edited(run.plan.network, pins, _with(asking, Attribute, attribute))


@primitive
def swap_direction(memory: Memory, direction: Direction) -> Network:
    """ "And to its left?": the last question in another direction from the same object."""
    run = _last_question(memory)
    relating = _taking(run, Direction, Object) if run else None
    if not run or not relating:
        raise Failure("That continues a question about a direction, and the last turn was not one.")
    pins = () if memory.pending else _pins(run, relating)
    return _edited(run.plan.network, pins, _with(relating, Direction, direction))


@primitive
def swap_object(memory: Memory, objects: Objects) -> Network:
    """ "And that cube?": the last question about another object. "The big one": the pending one."""
    if pending := memory.pending:
        chosen = [thing for thing in objects if thing in pending.possible]
        if not chosen:
            raise NoReferent("That is none of the objects that I asked about.")
        pins = ((pending.variable, _numbers(chosen)),) if pending.variable else ()
        return _edited(pending.run.plan.network, pins)
    run = _last_question(memory)
    about = _taking(run, Object) if run else None
    if not run or not about:
        raise Failure("That continues a question about an object, and the last turn was not one.")
    if not objects:
        raise NoReferent
    variable = run.plan.sources(about, Object)[0].call.output
    return _edited(run.plan.network, ((variable, _numbers(objects)),))


def _last_question(memory: Memory) -> Run | None:
    if memory.pending:
        return memory.pending.run
    return memory.last.run if memory.last and memory.last.utterance_type != "observation" else None


def _taking(run: Run, *types: Any) -> Operation | None:
    """The step nearest to the result that has an input of each type."""
    for operation in reversed(run.plan.operations):
        if all(wanted in operation.primitive.parameters.values() for wanted in types):
            return operation
    return None


def _pins(run: Run, operation: Operation) -> Pins:
    """The objects that were bound nearest above a step."""
    pins: Pins = ()
    for source in run.plan.sources(operation, Object, Objects):
        value = run.values[source.output]
        if isinstance(value, Object):
            pins += ((source.call.output, (value.index,)),)
        else:
            pins += _pins(run, source)
    return pins


def _numbers(objects: Iterable[Object]) -> tuple[int, ...]:
    return tuple(sorted(thing.index for thing in objects))


def _with(operation: Operation, wanted: Any, constant: str) -> Call:
    call, types = operation.call, operation.primitive.parameters.values()
    inputs = (constant if t is wanted else x for t, x in zip(types, call.inputs, strict=True))
    return Call(call.output, call.primitive, tuple(inputs))


@lru_cache(8192)
def _edited(network: Network, pins: Pins, *calls: Call) -> Network:
    contexts = (call.output for call in network if call.primitive == "get-context")
    context = next(contexts, Variable("context"))
    pinned = [Call(context, "get-context")]
    for variable, numbers in pins:
        resolved = Variable(f"resolved-{variable.name}")
        pinned += [
            Call(resolved, "get-objects", (context, numbers)),
            Call(variable, "unique", (resolved,)),
        ]
    return network.with_calls(*pinned, *calls)


@lru_cache(64)
def _about_it(attribute: str) -> Network:
    return Network.parse(_ABOUT_IT.format(attribute))
