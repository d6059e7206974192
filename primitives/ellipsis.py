"""Fragments. Each of these gives an earlier question's network with one part changed, and the
executor goes on to run it. The objects that the question referred to stay as they were bound."""

from __future__ import annotations

from functools import lru_cache

from hps.core.network import Call, Network, Variable
from hps.core.plan import Operation, Plan, Run
from hps.core.primitive import Failure, NoReferent, Role, primitive
from hps.memory import Memory
from hps.primitives.editing import (
    Pin,
    about_topic,
    anchoring,
    edited,
    fresh,
    last_link,
    last_question,
    pin,
    pins_above,
    taking,
    with_constant,
)
from hps.primitives.groups import get_others
from hps.primitives.space import extreme
from hps.primitives.wording import (
    among_them,
    recalling,
)
from hps.scene.objects import Attribute, Direction, Object, Objects, Value
from hps.scene.scene import Scene


@primitive(
    role=Role.RECALLS, describes=among_them, explains=recalling("From the earlier question I keep")
)
def get_objects(context: Objects, numbers: tuple[int, ...]) -> Objects:
    """Objects by their number: references that an earlier turn resolved."""
    return Objects([thing for thing in context if thing.index in numbers])


@primitive(role=Role.NARROWS_BY_MEMORY, describes="", explains="")
def get_candidates(context: Objects, memory: Memory) -> Objects:
    """The objects that a pending question asked to choose from, or else all."""
    return memory.pending.candidates if memory.pending else context


@primitive(
    role=Role.RECALLS, describes=among_them, explains=recalling("Of those that I offered, that is")
)
def get_offered(memory: Memory, place: int, *, scene: Scene) -> Objects:
    """ "The second one": an object by its place in the agent's question. -1 is the last.

    If the agent asked nothing, it is the one that has not had its turn.
    """
    if not memory.pending or not memory.pending.offered:
        if place != 1 and len(rest := get_others(scene.objects, memory, 1)) == 1:
            return Objects(rest)
        if place == -1 and memory.last and len(memory.last.topic) == 1:
            return memory.last.topic
        raise Failure("I have not offered a choice. Please describe the object.")
    return Objects(memory.pending.candidates[place - (place > 0) :][:1])


@primitive
def swap_attribute(memory: Memory, attribute: Attribute) -> Network:
    """ "And its colour?": the last question about another attribute, or that attribute of "it"."""
    run = last_question(memory)
    asking = _asking(run.plan) if run else []
    found = memory.last and memory.last.utterance_type == "exist" and len(memory.last.topic) == 1
    if not run or not asking or (found and not memory.pending):
        if memory.last and len(memory.last.topic) > 1 and not memory.last.anchors:
            return about_topic("group", f'query-all(?found, "{attribute}")')
        return about_topic("topic", f'query(?object, "{attribute}")')
    calls = [with_constant(operation, Attribute, attribute) for operation in asking]
    return edited(run.plan.network, pins_above(memory, run, run.plan.last), *calls)


@primitive
def swap_direction(memory: Memory, direction: Direction) -> Network:
    """ "And to its left?": the last question in another direction from the same object.

    "Left" also answers the agent's question about which object was meant.
    """
    if (pending := memory.pending) and pending.offered and not taking(pending.run, Direction):
        return swap_object(memory, extreme(pending.candidates, direction))
    run, relating, pins = _relating(memory)
    return edited(run.plan.network, pins, with_constant(relating, Direction, direction))


@primitive
def swap_place(memory: Memory, anchor: Object, direction: Direction) -> Network:
    """ "And behind the cube?": the last question in a direction from another object.

    If that had no direction, this asks whether "it" lies there.
    """
    asked = last_question(memory)
    if asked and last_link(asked) and not taking(asked, Direction):
        return swap_relation(memory, Objects([anchor]), f"?lying = lying({direction})")
    if not asked or not taking(asked, Direction):
        whether = about_topic("topic", "is-among(?object, ?context)")
        (result, _, (it, context)), there = whether.calls[-1], Variable("there")
        relate = Call(there, "relate", (context, Variable("anchor"), direction))
        pinned = Pin.of(Variable("anchor"), True, [anchor])
        return edited(whether, (pinned,), relate, Call(result, "is-among", (it, there)))
    run, relating, pins = _relating(memory)
    if not (anchors := run.plan.sources(relating, Object)):
        raise Failure("That continues a question about an object's side, and the last was not one.")
    pins += (pin(anchors[0], [anchor]),)
    return edited(run.plan.network, pins, with_constant(relating, Direction, direction))


@primitive
def swap_distance(memory: Memory, objects: Objects, far: int) -> Network:
    """ "And the furthest?": the last question about the nearest, turned round (1) or back (0).

    If it measured no distance, it is asked of `objects`.
    """
    run = last_question(memory)
    steps = {op.primitive.name: op.call for op in run.plan.operations} if run else {}
    if not run or memory.pending or not {"near", "best"} <= steps.keys():
        return swap_object(memory, objects)
    near, best = steps["near"], steps["best"]
    turned = Call(fresh(run.plan.network, "measure"), "reverse", (near.output,))
    inputs = best.inputs[0], turned.output if far else near.output, best.inputs[2]
    picking = next(op for op in run.plan.operations if op.call == best)
    pins = pins_above(memory, run, picking)
    return edited(run.plan.network, pins, turned, Call(best.output, "best", inputs))


@primitive
def swap_object(memory: Memory, objects: Objects) -> Network:
    """ "And that cube?": the last question about another object. "The big one": the pending one."""
    if (pending := memory.pending) and pending.offered:
        chosen = [thing for thing in objects if thing in pending.possible]
        if not chosen:
            raise NoReferent("That is none of the objects that I asked about.")
        pins = (Pin.of(pending.variable, True, chosen),) if pending.variable else ()
        return edited(pending.run.plan.network, pins)
    if not objects:
        raise NoReferent
    run = last_question(memory)
    if pending and run and run.failed and run.failed.primitive.result is Object:
        return edited(run.plan.network, (pin(run.failed, objects),))
    if run and (link := anchoring(run)):
        source = run.plan.sources(link, Objects)[-1]
        if len(objects) > 1 and (single := run.plan.sources(source, Object)):
            source = single[0]  # which of them is meant is still to be settled
        return edited(run.plan.network, (*pins_above(memory, run, link), pin(source, objects)))
    about = taking(run, Object) if run else None
    if not run or not about or about.primitive.name == "alone":
        return swap_group(memory, objects)
    source = run.plan.sources(about, Object)[0]
    return edited(run.plan.network, (*pins_above(memory, run, about), pin(source, objects)))


@primitive
def swap_referent(memory: Memory, objects: Objects) -> Network:
    """ "It's the big one": the pending question about that object, or else a statement."""
    if memory.pending:
        return swap_object(memory, objects)
    stating = "observe(?it); ?it = alone(?sure); ?sure = confirm(?object, ?meant)"
    network = about_topic("topic", f"{stating}; ?meant = presuppose(?context)")
    return edited(network, (Pin.of(Variable("meant"), False, objects),))


@primitive
def swap_group(memory: Memory, objects: Objects) -> Network:
    """ "And the spheres?": the last question about other objects, all at once."""
    run = last_question(memory)
    if not objects:
        raise NoReferent
    if run and (link := anchoring(run)):
        return _reanchored(memory, run, link, objects)
    if not run or not (subjects := run.plan.sources(run.plan.last, Object, Objects)):
        raise Failure("That continues a question about an object, and the last turn was not one.")
    last, subject = run.plan.last.call, subjects[0]
    pins = (*pins_above(memory, run, run.plan.last), Pin.of(subject.call.output, False, objects))
    if last.primitive == "query-all" and len(objects) == 1:
        return edited(run.plan.network, pins, Call(last.output, "query-shared", last.inputs))
    if subject.primitive.result is Objects:
        return edited(run.plan.network, pins)
    if not (plural := run.plan.last.primitive.plural):
        raise Failure("I can ask that again of one object only.")
    return edited(run.plan.network, pins, Call(last.output, plural, last.inputs))


@primitive
def swap_relation(memory: Memory, anchors: Objects, relation: str) -> Network:
    """ "And under the chair?": the last question in another relation to other objects.

    `relation` is the text of a network that gives an `hps.Relation`.
    """
    run = last_question(memory)
    link = run and (last_link(run) or taking(run, Direction))
    if not run or not link or len(link.inputs) < 3:
        raise Failure("That continues a question about a relation, and the last turn was not one.")
    steps = Network.parse(relation)
    names = {call.output: fresh(run.plan.network, f"new-{call.output.name}") for call in steps}
    calls = [call.renamed(names) for call in steps]
    return _reanchored(memory, run, link, anchors, names[steps.target], *calls)


@primitive
def swap_link(memory: Memory, relation: str) -> Network:
    """ "And under it?": the last question in another relation to the same objects."""
    run = last_question(memory)
    link = run and (last_link(run) or taking(run, Direction))
    sources = run.plan.sources(link, Object, Objects) if run and link else []
    anchors = run.values[sources[-1].output] if run and sources else None
    if not anchors:
        raise Failure("That continues a question about a relation, and the last turn was not one.")
    return swap_relation(
        memory, Objects([anchors] if type(anchors) is Object else anchors), relation
    )


def _reanchored(
    memory: Memory,
    run: Run,
    link: Operation,
    anchors: Objects,
    relation: Variable | None = None,
    *calls: Call,
) -> Network:
    """The question with other anchors, any of which will do, and perhaps another relation."""
    group, (objects, _, old, *_) = fresh(run.plan.network, "anchors"), link.call.inputs
    pins = (*pins_above(memory, run, run.plan.last, free=link), Pin.of(group, False, anchors))
    linking = Call(link.call.output, "to-any", (objects, group, relation or old))
    return edited(run.plan.network, pins, linking, *calls)


@lru_cache(4096)
def _asking(plan: Plan) -> list[Operation]:
    """The steps about the attribute that a question asks for, rather than about a value of it."""
    found = []
    for operation in reversed(plan.operations):
        types = operation.primitive.parameters.values()
        if Attribute in types and Value not in types:
            found.append(
                (operation, dict(zip(types, operation.call.inputs, strict=True))[Attribute])
            )
    if found and plan.sources(found[0][0], Object):
        del found[1:]
    return [operation for operation, attribute in found if attribute == found[0][1]]


def _relating(memory: Memory) -> tuple[Run, Operation, tuple[Pin, ...]]:
    """The last question, its step that takes a direction, and what stays bound if that changes."""
    run = last_question(memory)
    relating = taking(run, Direction) if run else None
    if not run or not relating:
        raise Failure("That continues a question about a direction, and the last turn was not one.")
    return run, relating, pins_above(memory, run, run.plan.last, free=relating)
