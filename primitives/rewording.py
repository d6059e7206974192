"""The fragment that changes the values in the last question: "and spheres?", "blue ones?"."""

from __future__ import annotations

from collections.abc import Sequence

from hps.core.network import Argument, Call, Network, Variable
from hps.core.plan import Operation, Run
from hps.core.primitive import Failure, Role, primitive
from hps.memory import Memory
from hps.primitives.editing import (
    Pin,
    about_topic,
    edited,
    fresh,
    is_link,
    last_question,
    pins_above,
    with_constant,
)
from hps.primitives.ellipsis import swap_group, swap_object
from hps.primitives.groups import prefer_group
from hps.scene.objects import Object, Objects, Value
from hps.scene.relations import Feature, Values
from hps.scene.scene import Scene

Features = list[tuple[str, str]]
"""Attributes and their values."""

_EXIST = Network(
    [
        Call(Variable("context"), "get-context"),
        Call(Variable("result"), "exist", (Variable("context"),)),
    ]
)


@primitive
def swap_kind(memory: Memory, values: Values, form: str, *, scene: Scene) -> Network:
    """ "And spheres?", "blue ones?", "shiny?": the last question with other values in it.

    `form` is "noun", "class" (a cube), "one" or "adjective"; in the singular, "single-noun" or
    "single-one". A fragment without a noun keeps the question's own.
    """
    plural, form = not form.startswith("single-"), form.removeprefix("single-")
    wanted = [_feature(value, scene) for value in values]
    fitting = Objects([o for o in scene.objects if all(o.has(*each) for each in wanted)])
    if memory.pending and (memory.pending.offered or form != "adjective"):
        return swap_object(memory, fitting)
    run = last_question(memory)
    if run and form == "adjective" and (described := _redescribed(memory, run, wanted)):
        return described
    stated = memory.last and memory.last.utterance_type == "observation" and form == "noun"
    if not run and form in ("noun", "class") and (stated or not memory.last):
        return _narrowed(_EXIST, _EXIST.calls[-1], 0, Variable("context"), wanted)
    deciding = _deciding(run) if run else None
    if not run or not deciding:
        if form in ("adjective", "class"):
            whether = about_topic("topic", "is-among(?object, ?context)")
            return _narrowed(whether, whether.calls[-1], 1, Variable("context"), wanted)
        return _about(memory, fitting, form, plural)

    sets = run.plan.sources(deciding, Objects)
    quantifies = Role.QUANTIFIES in deciding.primitive.role
    if quantifies and form == "class" and is_link(run, link := sets[-1]):  # wearing a hat? a tie?
        network = edited(run.plan.network, pins_above(memory, run, run.plan.last, free=link))
        anchors = Call(link.call.output, "to-any", link.call.inputs[:3])
        return _narrowed(network, anchors, 1, _context(network), wanted)
    filters = _filters(run, sets[-1], sets[0] if len(sets) > 1 else None)
    same = _on_attributes(filters, wanted)
    if quantifies and (form == "one" or (form == "noun" and not same)):
        return _about(memory, fitting, form, plural)
    network = edited(run.plan.network, pins_above(memory, run, run.plan.last))
    calls = [] if _starts_afresh(filters, form, scene) else _revalued(same, wanted)
    if calls and all(op.call in network.calls for op in same):
        return network.with_calls(*calls)
    if quantifies:
        return _narrowed(network, deciding.call, 1, _context(network), wanted)
    network, call = _stripped(network, deciding, filters, form, scene)
    return _narrowed(network, call, 0, call.variables[0], wanted)


@primitive
def swap_description(memory: Memory, objects: Objects, form: str, *, scene: Scene) -> Network:
    """ "And heavy ones?", where a plug-in says what is heavy: the last question about such objects.

    `form` is "noun", "one" or "adjective". A fragment without a noun keeps the question's own.
    """
    run = last_question(memory)
    if (memory.pending and memory.pending.offered) or not run or not (deciding := _deciding(run)):
        if form == "adjective" and not memory.pending:
            whether = about_topic("topic", "is-among(?object, ?such); ?such = presuppose(?context)")
            return edited(whether, (Pin.of(Variable("such"), False, objects),))
        return _about(memory, objects, form, plural=len(objects) > 1)
    quantifies = Role.QUANTIFIES in deciding.primitive.role
    if quantifies and form != "adjective":
        return _about(memory, objects, form, plural=len(objects) > 1)
    network, call = edited(run.plan.network, pins_above(memory, run, run.plan.last)), deciding.call
    such, both = fresh(network, "such"), fresh(network, "both")
    if not quantifies:
        filters = _filters(run, run.plan.sources(deciding, Objects)[0], None)
        network, call = _stripped(network, deciding, filters, form, scene)
    meeting = Call(both, "intersect", (call.inputs[0], such))
    inputs = (call.inputs[0], such) if quantifies else (both, *call.inputs[1:])
    pinned = Pin.of(such, False, objects)
    return edited(network, (pinned,), meeting, Call(call.output, call.primitive, inputs))


def _feature(value: str, scene: Scene) -> tuple[str, str]:
    """A value with its attribute. One that does not know its own must have only one."""
    attributes = [value.attribute] if type(value) is Feature else scene.world.attributes_of(value)
    if len(attributes) != 1:
        raise Failure(f'I cannot tell of which attribute "{value}" is a value.')
    return attributes[0], str(value)


def _context(network: Network) -> Variable:
    return next(call.output for call in network if call.primitive == "get-context")


def _stripped(
    network: Network, deciding: Operation, filters: list[Operation], form: str, scene: Scene
) -> tuple[Network, Call]:
    """The network without the words that a fragment replaces, and its deciding call."""
    if any(call.primitive in ("exclude", "union") for call in network):
        raise Failure("I cannot tell which words that replaces. Please ask the question in full.")
    kept = () if form in ("noun", "class") else (scene.world.noun,)
    network = _without(network, [op.call for op in filters if _attribute(op) not in kept])
    return network, next(call for call in network if call.output == deciding.call.output)


def _attribute(adjective: Operation) -> str:
    """The attribute that it filters by, if it is a filter."""
    return str(adjective.call.inputs[1]) if adjective.primitive.name == "filter" else ""


@primitive
def swap_subject(memory: Memory, objects: Objects) -> Network:
    """ "Is the green one?": whether other objects are as the last turn asked, found or said."""
    run = last_question(memory)
    if run and run.plan.last.primitive.result is bool:
        return (swap_object if len(objects) == 1 else swap_group)(memory, objects)
    found = Pin.of(Variable("found"), False, objects)
    if not run and memory.last and (network := _restated(memory, memory.last.run, found)):
        return network
    if not run or run.plan.last.primitive.name != "query" or memory.pending:
        raise Failure("That continues a question about an object, and the last turn was not one.")
    whether = edited(about_topic("group", "all-of(?found, ?context)"), (found,))
    thing, attribute = run.given(run.plan.last)
    wanted = [(attribute, value) for value in thing.values(attribute)]
    return _narrowed(whether, whether.calls[-1], 1, Variable("context"), wanted)


def _restated(memory: Memory, run: Run, subjects: Pin) -> Network | None:
    """Whether what a statement said of one object holds of others."""
    for operation in run.plan.operations:
        if operation.primitive.name == "confirm":
            network, holders = run.plan.network, operation.call.inputs[1]
            subjects = subjects._replace(variable=fresh(network, "subjects"))
            asked = Call(network.target, "all-of", (subjects.variable, holders))
            return edited(network, (*pins_above(memory, run, operation), subjects), asked)
    return None


def _redescribed(memory: Memory, run: Run, wanted: Features) -> Network | None:
    """ "What size is the red cube? Blue?": other values for the object asked about."""
    failed = run.failed if run.failed and run.failed.primitive.result is Object else None
    asked = (
        run.plan.sources(run.plan.last, Object) if run.plan.last.call.primitive == "query" else []
    )
    if not (subject := failed or next(iter(asked), None)):
        return None
    same = _on_attributes(_filters(run, subject, None), wanted)
    if not (calls := _revalued(same, wanted)):
        return None
    network = edited(run.plan.network, pins_above(memory, run, subject, free=same[0]))
    return network.with_calls(*calls)


def _starts_afresh(filters: list[Operation], form: str, scene: Scene) -> bool:
    """Whether a new noun leaves the old one's adjectives behind. In an open vocabulary, those of
    one noun seldom suit another: "Is there a tennis racket? And a dog?"."""
    world = scene.world
    others = [op.call.inputs[1:] for op in filters if _attribute(op) not in ("", world.noun)]
    unlisted = any(value not in world.schema[str(attribute)] for attribute, value in others)
    return world.open and (form == "class" or (form == "noun" and unlisted))


def _on_attributes(filters: list[Operation], wanted: Features) -> list[Operation]:
    return [op for op in filters if _attribute(op) in dict(wanted)]


def _revalued(filters: list[Operation], wanted: Features) -> list[Call]:
    """The filters with the wanted values, if there is just one for each of the attributes."""
    if sorted(map(_attribute, filters)) != sorted(dict(wanted)) or len(dict(wanted)) < len(wanted):
        return []
    return [with_constant(op, Value, dict(wanted)[_attribute(op)]) for op in filters]


def _deciding(run: Run) -> Operation | None:
    """The one step that counts or quantifies, if the answer rests on one."""
    found = [
        op for op in run.plan.operations if op.primitive.role & (Role.COUNTS | Role.QUANTIFIES)
    ]
    return found[0] if len(found) == 1 else None


def _about(memory: Memory, fitting: Objects, form: str, plural: bool) -> Network:
    run = last_question(memory)
    fitting = prefer_group(fitting, memory) if form == "one" else fitting
    single = run and run.plan.last.primitive.plural and (len(fitting) == 1 or not plural)
    return (swap_object if single else swap_group)(memory, fitting)


def _filters(run: Run, operation: Operation, stop: Operation | None) -> list[Operation]:
    """The filters that describe a step's set, down to the set `stop`."""
    if operation is stop:
        return []
    sources = run.plan.sources(operation, Objects)
    below = sources[:1] if Role.ANCHORED in operation.primitive.role else sources
    own = [operation] if Role.ADJECTIVE in operation.primitive.role else []
    return list(dict.fromkeys(own + [op for each in below for op in _filters(run, each, stop)]))


def _without(network: Network, filters: Sequence[Call]) -> Network:
    bypass = {call.output: call.variables[0] for call in filters if call in network.calls}

    def source(given: Argument) -> Argument:
        return source(bypass[given]) if isinstance(given, Variable) and given in bypass else given

    return network.with_calls(
        *(Call(c.output, c.primitive, tuple(map(source, c.inputs))) for c in network)
    )


def _narrowed(
    network: Network, call: Call, place: int, objects: Variable, wanted: Features
) -> Network:
    """The network with one input of a call set to those of `objects` that have the values."""
    added: list[Call] = []
    for attribute, value in wanted:
        variable = fresh([*network, *added], attribute)
        added.append(Call(variable, "filter", (objects, attribute, value)))
        objects = added[-1].output
    inputs = (*call.inputs[:place], objects, *call.inputs[place + 1 :])
    return network.with_calls(*added, Call(call.output, call.primitive, inputs))
