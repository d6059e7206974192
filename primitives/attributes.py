"""Looking at the scene: its objects, and their attributes through `scene.classify`."""

from __future__ import annotations

from collections.abc import Iterable

from hps.core.primitive import Fact, primitive
from hps.scene.objects import Attribute, Object, Objects, Value
from hps.scene.scene import Scene


def _each_has(kept: Objects, _: Objects, attribute: str, value: str) -> Iterable[Fact]:
    return [(thing, attribute, value) for thing in kept]


def _it_has(value: str, thing: Object, attribute: str) -> Iterable[Fact]:
    return [(thing, attribute, value)]


def _each_shares(kept: Objects, _: Objects, anchor: Object, attribute: str) -> Iterable[Fact]:
    return [(thing, attribute, anchor[attribute]) for thing in kept]


@primitive(kind="subsymbolic")
def get_context(*, scene: Scene) -> Objects:
    """All the objects in the scene."""
    return scene.objects


@primitive(kind="subsymbolic", tells=_each_has)
def filter_(objects: Objects, attribute: Attribute, value: Value) -> Objects:
    """The objects that have a value."""
    return Objects([thing for thing in objects if thing.values[attribute] == value])


@primitive(kind="subsymbolic", tells=_it_has)
def query(thing: Object, attribute: Attribute) -> Value:
    """An object's value of an attribute."""
    return thing.values[attribute]


@primitive(kind="subsymbolic", tells=_each_shares)
def same(objects: Objects, anchor: Object, attribute: Attribute) -> Objects:
    """The objects, other than the anchor, that have its value of an attribute."""
    value = anchor[attribute]
    return Objects(
        [thing for thing in objects if thing is not anchor and thing.values[attribute] == value]
    )
