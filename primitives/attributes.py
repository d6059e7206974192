"""Looking at the scene: its objects and their attributes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, cast

from hps.core.primitive import Fact, Role, primitive
from hps.primitives.wording import indefinite, listing
from hps.scene.objects import Attribute, Object, Objects, Value
from hps.scene.relations import Values
from hps.scene.scene import Scene

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep


def _explain_context(step: WordedStep) -> str:
    count = len(step.output)
    return f"I look at the scene and find {count} object{'s' * (count != 1)}"


@primitive(kind="subsymbolic", describes="", explains=_explain_context)
def get_context(*, scene: Scene) -> Objects:
    """All the objects in the scene."""
    return scene.objects


def _each_has(kept: Objects, _: Objects, attribute: str, value: str) -> Iterable[Fact]:
    return [(thing, attribute, value) for thing in kept]


def _describe_filter(step: WordedStep) -> str:
    _, attribute, value = step.given
    values = step.phrase.values.setdefault(attribute, [value])
    if value not in values and attribute in step.scene.world.multiple:
        values.insert(0, value)
    return "" if value in values else f"{step.that_are} also {value}"


@primitive(kind="subsymbolic", tells=_each_has, role=Role.ADJECTIVE, describes=_describe_filter)
def filter_(objects: Objects, attribute: Attribute, value: Value) -> Objects:
    """The objects that have a value."""
    return Objects([thing for thing in objects if value in thing.beliefs[attribute].held])


def _it_has(value: str | Values, thing: Object, attribute: str) -> Iterable[Fact]:
    return [(thing, attribute, value if isinstance(value, str) else value[0])]


def _reply_query(step: WordedStep) -> str:
    meant = dict.fromkeys(filter(None, (each.given[0] for each in step.agreeing)))
    return having(step, [*meant], step.given[1], step.answer)


def _explain_query(step: WordedStep) -> str:
    thing, attribute = step.given
    belief = thing.beliefs[attribute]
    certainty = "" if thing.scene.certain else f" (probability {belief[belief.best]:.3f})"
    seen = listing([step.output] if isinstance(step.output, str) else step.output)
    return f"I look at the {attribute} of {step.name(thing, attribute)}: {seen}{certainty}"


@primitive(
    kind="subsymbolic",
    tells=_it_has,
    plural="query-all",
    replies=_reply_query,
    explains=_explain_query,
)
def query(thing: Object, attribute: Attribute) -> Value:
    """An object's value of an attribute, or the list of them if it has several."""
    values = thing.values(attribute)
    return cast(Value, Values(values) if values[1:] else values[0])


def _each_shares(kept: Objects, _: Objects, anchor: Object, attribute: str) -> Iterable[Fact]:
    value = anchor[attribute]
    return [(thing, attribute, value) for thing in kept if thing.has(attribute, value)]


def _describe_same(step: WordedStep) -> str:
    _, anchor, attribute = step.given
    return f"of the same {attribute} as {step.name(anchor, attribute)}"


@primitive(kind="subsymbolic", tells=_each_shares, describes=_describe_same)
def same(objects: Objects, anchor: Object, attribute: Attribute) -> Objects:
    """The objects, other than the anchor, that have its value of an attribute."""
    values = set(anchor.values(attribute))
    return Objects(
        [
            o
            for o in objects
            if o is not anchor and not values.isdisjoint(o.beliefs[attribute].stated)
        ]
    )


def having(step: WordedStep, things: Sequence[Object], attribute: str, value: str) -> str:
    """Such as "the cube is red" or "the red thing is a cube"."""
    world, subjects = step.scene.world, listing(step.name(o, attribute) for o in things)
    several = bool(things[1:])
    if attribute == world.noun:
        value = (
            world.plural(value)
            if several
            else value
            if world.is_plural(value)
            else indefinite(value)
        )
    elif world.is_plural(things[0].beliefs[world.noun].best):
        several = True
    return f"{subjects} {'are' if several else 'is'} {value}"


def variety(things: Sequence[Object], attribute: str) -> str:
    """Such as "blue and red", or "cubes and spheres"."""
    world = things[0].scene.world
    values = sorted({value for thing in things for value in thing.values(attribute)})
    return listing(dict.fromkeys(map(world.plural, values) if attribute == world.noun else values))
