"""Where talk about photographs differs: "it" is no person, and "they" may be one pair of shoes."""

from __future__ import annotations

from hps.core.primitive import NoReferent, Strained, primitive
from hps.memory import Entry, Memory, Topic
from hps.primitives import groups, reference
from hps.primitives.editing import is_link
from hps.scene.objects import Direction, Object, Objects
from hps.scene.scene import Scene
from hps.worlds.photos.vocabulary import normal, singular

LABELLED = {direction: f"labelled {direction}" for direction in ("left", "right", "above", "below")}
"""A scene's relations that hold just the pairs which its graph names, not all that lie so."""


def _partners(entry: Entry) -> list[Object] | None:
    """What a turn's object was found to be related to: the hat of "is he wearing a hat?".
    None if the turn asked about no relation."""
    run = entry.run
    links = [op for op in run.plan.operations if is_link(run, op)]
    if not links or run.values[links[-1].output] is None:
        return None
    _, anchors, relation, *_ = run.given(links[-1])
    return [each for each in anchors if any(relation.holds(o, each) for o in entry.topic)]


def _is_plural(thing: Object) -> bool:
    return thing.scene.world.is_plural(thing["name"])


@primitive
def get_last_topic(memory: Memory) -> Topic:
    """What "it" means: the last thing that came up and is no person."""
    for entry in memory.recent():
        partners = _partners(entry)
        several = len(entry.topic) > 1
        for things in (() if several else entry.topic, entry.anchors, partners or (), entry.topic):
            if found := [thing for thing in things if not thing.has("name", "person")]:
                return Topic(found)
        if partners is not None or not entry.topic:  # it spoke of something that is not there
            break
    if memory.last and len(memory.last.topic) == 1 and _partners(memory.last) is None:
        return Topic(memory.last.topic)  # is there a person? is it a man?
    raise NoReferent('I cannot tell what "it" is.')


@primitive
def get_last_group(memory: Memory, *, scene: Scene) -> Topic | Strained[Topic]:
    """ "They" may be one object whose name is a plural."""
    last = memory.last
    for things in (last.topic, _partners(last) or ()) if last else ():
        if len(things) > 1 or any(map(_is_plural, things)):
            return Topic(things)
    if last and not last.topic:
        raise NoReferent('I cannot tell what "they" are.')
    return groups.get_last_group(memory, scene=scene)


@primitive(kind="subsymbolic")
def next_in(objects: Objects, anchor: Object, direction: Direction) -> Objects:
    """Of the objects in a direction, those that the graph says are there, or else the nearest."""
    labelled, beyond = (anchor.scene.related(anchor, x) for x in (LABELLED[direction], direction))
    found = [thing for thing in labelled if thing in objects]
    return Objects(found or [thing for thing in beyond if thing in objects][:1])


@primitive
def prefer_known(objects: Objects, memory: Memory) -> Objects:
    """ "The meat", of a meat and a sausage, is the one that has no more particular name."""
    known = reference.prefer_known(objects, memory)
    names = {thing: singular(normal(thing["name"])) for thing in known}
    broadest = [thing for thing in known if all(o.has("name", names[thing]) for o in known)]
    return Objects(broadest) if len(broadest) == 1 and names[broadest[0]] != "person" else known


PRIMITIVES = (get_last_topic, get_last_group, next_in, prefer_known)
