"""Resolving "it", "them", "that cube" and "other things" in the conversation memory."""

from __future__ import annotations

from itertools import islice

from hps.core.primitive import NoReferent, Role, Strained, primitive
from hps.memory import Memory, Topic
from hps.primitives.wording import (
    among_them,
    before_noun,
    recalling,
)
from hps.scene.objects import Attribute, Objects, Value
from hps.scene.scene import Scene


@primitive
def get_memory(*, memory: Memory) -> Memory:
    """The conversation memory."""
    return memory


@primitive(explains=recalling('"It" is what we talked about last:'))
def get_last_topic(memory: Memory) -> Topic | Strained[Topic]:
    """What "it" means: the last turn's object.

    If that turn found none or counted several, the object that it started from or an earlier one.
    If it only said that several exist, any of these.
    """
    if (last := memory.last) and len(last.topic) == 1:
        return Topic(last.topic)
    counted = None
    for entry in memory.recent():
        topic, anchors = entry.topic, entry.anchors
        if len(topic) == 1:
            return Strained(Topic(topic))
        if topic and entry.utterance_type != "count":
            return Strained(Topic(anchors + topic))
        if anchors:
            return Strained(Topic(anchors))
        counted = counted or topic
    if not counted:
        raise NoReferent("We have not talked about any object yet.")
    return Strained(Topic(counted))


@primitive(explains=recalling("The pronoun stands for"))
def get_last_fitting(memory: Memory, attribute: Attribute, value: Value, *, scene: Scene) -> Topic:
    """What "he" or "she" means: the last object of a kind that came up or, if none has, any."""
    for entry in memory.recent():
        for things in (entry.topic, entry.anchors):
            if fitting := [thing for thing in things if thing.has(attribute, value)]:
                return Topic(fitting)
    if not (fitting := [thing for thing in scene.objects if thing.has(attribute, value)]):
        raise NoReferent(f'I see nobody who could be "{value}".')
    return Topic(fitting)


@primitive(explains=recalling("The last turn found"))
def get_last_result(memory: Memory) -> Topic:
    """What a bare "how many?" or "which ones?" is about: the last turn's objects, if any."""
    if not memory.last:
        raise NoReferent("We have not talked about any object yet.")
    return Topic(memory.last.topic)


@primitive(explains=recalling("Before that we talked about"))
def get_earlier_topic(memory: Memory) -> Topic:
    """What "it" is compared with in "is it bigger?": the object discussed before it."""
    things = dict.fromkeys(
        thing
        for entry in memory.recent()
        if len(entry.topic) == 1
        for thing in entry.topic + entry.anchors
    )
    if len(things) < 2:
        raise NoReferent("Compared with which object?")
    return Topic([*things][1:2])


@primitive(explains=recalling("We began by talking about"))
def get_first_topic(memory: Memory) -> Topic:
    """What the first turn of the conversation was about."""
    if not memory.first:
        raise NoReferent("We have not talked about any object yet.")
    return Topic(memory.first.topic or memory.first.anchors)


@primitive(kind="subsymbolic", role=Role.RECALLS, describes=among_them, explains="")
def find_in_context(topic: Topic, context: Objects) -> Objects:
    """The perceived objects whose attention maps are those of a remembered topic."""
    maps = [thing.attention for thing in topic]
    return Objects([thing for thing in context if thing.attention in maps])


@primitive(explains=recalling("Of those, we have said this of"))
def said_to_be(objects: Objects, memory: Memory, attribute: Attribute, value: Value) -> Objects:
    """The objects to which the dialogue has attached a value."""
    said = memory.said
    return Objects([o for o in objects if o in said and said[o].get(attribute) == value])


@primitive(describes="", explains=recalling("The one that we mentioned is", always=True))
def recall(said: Objects, seen: Objects, memory: Memory) -> Objects | Strained[Objects]:
    """ "That X": the most salient object said to be X or, failing that, seen to be."""
    if len(said) == 1:
        return said

    salience = {o: (memory.singled_out.get(o, 0), memory.mentioned.get(o, 0)) for o in said or seen}
    most = max(salience.values(), default=None)
    return Strained(Objects([thing for thing in salience if salience[thing] == most]))


@primitive(
    role=Role.NARROWS_BY_MEMORY, describes="", explains=recalling("Of those, we have talked about")
)
def prefer_known(objects: Objects, memory: Memory) -> Objects:
    """ "The X": those of the objects that have been singled out, or else those whose kind was just
    listed in an answer, or else all."""
    if known := [thing for thing in objects if thing in memory.singled_out]:
        return Objects(known)
    for entry in islice(memory.recent(), 2) if objects[1:] else ():
        if entry.utterance_type in ("query-all", "query-shared"):
            named = {o for o, attribute, _ in entry.facts if attribute == o.scene.world.noun}
            kinds = {thing[thing.scene.world.noun] for thing in named}
            if len(kinds) > 1 and (listed := [thing for thing in objects if thing in named]):
                return Objects(listed)
    return objects


@primitive(
    role=Role.NARROWS_BY_MEMORY,
    describes=before_noun("other"),
    explains=recalling("Leaving out those that we have talked about gives"),
)
def exclude_known(objects: Objects, memory: Memory) -> Objects:
    """ "Other": leave out the objects singled out so far or, if there are none, the last topic."""
    known = memory.singled_out or (memory.last.topic if memory.last else ())
    return Objects([thing for thing in objects if thing not in known])
