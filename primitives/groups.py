"""Resolving "them", "both", "the red one" and "the other two" among the groups in the memory."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from hps.core.primitive import Failure, NoReferent, Role, Strained, primitive
from hps.memory import Entry, Memory, Topic
from hps.primitives.wording import (
    among_them,
    before_noun,
    recalling,
    there_are,
)
from hps.scene.objects import Object, Objects
from hps.scene.scene import Scene

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep


def _open_groups(memory: Memory) -> Iterator[tuple[Objects, set[Object]]]:
    """The groups that the talk has not left, innermost first, each with the members that later
    turns were about."""
    since: set[Object] = set()
    picked: set[Object] = set()
    for entry in memory.recent():
        if len(entry.topic) > 1 and since.issubset(entry.topic):
            gone = picked.intersection(entry.topic) if picked else since.copy()
            yield entry.topic, gone or _named_in(entry, memory)
        since.update(entry.topic)
        if len(entry.topic) == 1:
            picked.update(entry.topic + entry.anchors)
        if entry.offered and since.issubset(entry.offered):
            yield entry.offered, since.copy()


def _named_in(entry: Entry, memory: Memory) -> set[Object]:
    """The one member that a group's own turn singled out, as "is it the only ball?" does."""
    named = {o for o in entry.topic if memory.singled_out.get(o) == entry.timestep}
    return named if len(named) == 1 else set()


def _latest(memory: Memory, number: int) -> Objects:
    """The objects that the latest turns were about, one at a time."""
    found: dict[Object, None] = {}
    for entry in memory.recent():
        if len(entry.topic) > 1 or len(found) >= number:
            break
        found.update(dict.fromkeys(entry.topic + entry.anchors))
    return Objects(found)


@primitive(explains=recalling("The group that we talked about is"))
def get_last_group(memory: Memory, *, scene: Scene) -> Topic | Strained[Topic]:
    """What "them" means: the last turn's objects, or else the latest group. At first, all."""
    last = memory.last
    if not last or not memory.mentioned:
        return Topic(scene.objects)
    if len(last.topic) > 1:
        return Topic(last.topic)
    if last.topic and last.anchors and last.utterance_type not in ("exist", "count"):
        return Strained(Topic(last.topic + last.anchors))
    for group, _ in _open_groups(memory):
        return Strained(Topic(group))
    if last.topic and last.utterance_type in ("exist", "count"):
        return Topic(last.topic)
    for group in (_latest(memory, 2), *(entry.topic for entry in memory.recent())):
        if len(group) > 1:
            return Strained(Topic(group))
    raise NoReferent("We have not talked about any group of objects yet.")


def _why_no_group(step: WordedStep) -> str:
    objects, _, number = step.given
    if len(objects) <= number:
        return ""
    return f"{there_are(step.source(0).quantity())}, and I cannot tell which {number} you mean"


@primitive(describes="", explains=recalling("The group of that size is"), fails=_why_no_group)
def pick_group(objects: Objects, memory: Memory, number: int) -> Objects:
    """ "Both", "the three cubes": the latest group of that size among the objects, or them all."""
    offered = memory.pending.candidates if memory.pending else ()
    recent = [entry.topic for entry in memory.recent()]
    for group in (offered, _latest(memory, number), *recent, objects):
        members = Objects([thing for thing in objects if thing in group])
        if len(members) == number:
            return members
    raise NoReferent


@primitive(describes="", explains=recalling("Of those, the group under discussion has"))
def prefer_group(objects: Objects, memory: Memory) -> Objects:
    """ "The red one": those of the objects in the group under discussion, or all if none is."""
    offered = [memory.pending.candidates] if memory.pending and memory.pending.offered else []
    for group in chain(offered, (group for group, _ in _open_groups(memory))):
        if members := Objects([thing for thing in objects if thing in group]):
            return members
    return _contrasting(objects, memory) or objects


def _contrasting(objects: Objects, memory: Memory) -> Objects:
    """After "the large sphere", "the small one" is a sphere."""
    if not memory.last or len(memory.last.topic) != 1 or len(objects) < 2:
        return Objects()
    (last,), steps = memory.last.topic, memory.last.network
    named = {str(call.inputs[1]) for call in steps if call.primitive == "filter"}
    shared = {
        a for a in named if all(o.shares(a, objects[0]) and not o.shares(a, last) for o in objects)
    }
    if not shared or not (kept := named - shared):
        return Objects()
    noun = kept & {last.scene.world.noun}
    alike = ([o for o in objects if all(o.shares(a, last) for a in each)] for each in (kept, noun))
    return Objects(next((each for each in alike if 0 < len(each) < len(objects)), ()))


@primitive(
    role=Role.RECALLS, describes=among_them, explains=recalling("The things under discussion are")
)
def get_focus(context: Objects, memory: Memory, asked: str) -> Objects:
    """The unspoken subject of "how many are red?": the group under discussion, or else all.

    A group that was picked by the attribute `asked` is widened: "red cubes" become "cubes".
    """
    if memory.last:
        run = memory.last.run
        for operation in run.plan.operations:
            if operation.primitive.name == "get-focus":
                return Objects(run.values[operation.output] or context)
    for group, _ in _open_groups(memory):
        said = [set(memory.said.get(thing, {}).items()) for thing in group]
        shared = dict(set.intersection(*said))
        if shared.pop(asked, None):
            return Objects([o for o in context if all(o.has(*each) for each in shared.items())])
        return Objects(group)
    return context


@primitive(
    describes=before_noun("other"),
    explains=recalling("Leaving out those that we have talked about gives"),
)
def get_others(objects: Objects, memory: Memory, number: int) -> Objects:
    """ "The other one", "the others": what remains of the group under discussion, or else of all.

    Of several such sets, one with `number` objects is preferred.
    """
    last = set(next((entry.topic for entry in memory.recent() if entry.topic), ()))
    groups = [(set(group), picked) for group, picked in _open_groups(memory) if picked]
    if len(last) == 1 and number:  # after "the red cube", "the other one" is the other cube
        (thing,), noun = last, next(iter(last)).scene.world.noun
        kin = {o for o in objects if o.has(noun, memory.said.get(thing, {}).get(noun, ""))}
        if len(kin - last) == number:
            groups.append((kin, last))
    groups.append((set(objects), last | set(memory.singled_out)))
    remaining = [
        Objects([thing for thing in objects if thing in group and thing not in gone])
        for group, picked in groups
        for gone in ((picked, last) if number else (picked,))
    ]
    remaining.append(Objects([thing for thing in objects if thing not in last]))
    fitting = [each for each in remaining if len(each) == number]
    return next(filter(None, fitting + remaining), Objects())


@primitive(
    role=Role.RECALLS, describes=among_them, explains=recalling("Of the last group, that leaves")
)
def get_verdict(memory: Memory, holding: int) -> Objects:
    """ "How many aren't?": those of the last subject that fit its predicate (1) or do not (0)."""
    if memory.last:
        plan, values = memory.last.run.plan, memory.last.run.values
        for operation in reversed(plan.operations):
            name, sets = operation.primitive.name, plan.sources(operation, Objects)
            if name in ("all-of", "most-of", "half-of", "exclude", "filter", "relate", "same"):
                holders = values[(sets[1] if len(sets) > 1 else operation).output]
                subject = values[sets[0].output]
                return Objects([thing for thing in subject if (thing in holders) == holding])
    raise Failure("That continues a question about a group, and the last turn was not one.")
