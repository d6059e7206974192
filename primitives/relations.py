"""Relations as values, and what it is to stand in one to any, all or some of a set.

No object stands in a relation to itself, so "larger than all things" means all the others.
"""

from __future__ import annotations

from itertools import combinations, permutations

from hps.core.primitive import NoReferent, primitive
from hps.memory import Memory
from hps.primitives.floor import distance
from hps.scene.objects import Attribute, Direction, Object, Objects
from hps.scene.relations import Measure, Relation
from hps.worlds.clevr.constants import PLACES

NEAR = 2.0
"""Centres closer than this are next to each other. A large cube is 1.4 wide."""


@primitive(kind="subsymbolic")
def lying(direction: Direction) -> Relation:
    """The relation of lying in a direction from the anchor."""
    return Relation(PLACES[direction], lambda a, b: a in b.scene.related(b, direction))


@primitive(kind="subsymbolic")
def beside() -> Relation:
    """The relation of standing close to the anchor, or of being its nearest neighbour."""

    def holds(thing: Object, anchor: Object) -> bool:
        others = (distance(o, anchor) for o in anchor.scene.objects if o is not anchor)
        return distance(thing, anchor) <= max(NEAR, min(others))

    return Relation("next to", holds)


@primitive(kind="subsymbolic")
def sharing(attribute: Attribute) -> Relation:
    """The relation of having the anchor's value of an attribute."""
    return Relation(f"of the same {attribute} as", lambda a, b: a[attribute] == b[attribute])


@primitive(kind="subsymbolic")
def matching() -> Relation:
    """The relation of having all of the anchor's values."""
    return Relation("identical to", lambda a, b: a.label == b.label)


@primitive
def surpassing(measure: Measure) -> Relation:
    """The relation of ranking above the anchor."""

    def holds(thing: Object, anchor: Object) -> bool:
        own, other = measure.key(thing), measure.key(anchor)
        return own is not None and other is not None and own > other

    return Relation(f"{measure.comparative} than", holds)


@primitive
def jointly(first: Relation, second: Relation) -> Relation:
    """The relation that holds where both do."""
    words = f"{first.words} and {second.words}".replace(" as and of the same ", " and ")
    return Relation(words, lambda a, b: first.holds(a, b) and second.holds(a, b))


@primitive
def failing(relation: Relation) -> Relation:
    """The relation that holds where this one does not."""
    return Relation(f"not {relation.words}", lambda a, b: not relation.holds(a, b))


@primitive
def converse(relation: Relation) -> Relation:
    """The relation of having the anchor in this relation to oneself."""
    return Relation(f"having {relation.words} it", lambda a, b: relation.holds(b, a))


def _partners(thing: Object, anchors: Objects, relation: Relation) -> list[bool]:
    return [relation.holds(thing, anchor) for anchor in anchors if anchor is not thing]


@primitive
def to_any(objects: Objects, anchors: Objects, relation: Relation) -> Objects:
    """The objects that stand in a relation to at least one of the anchors."""
    return Objects([o for o in objects if any(_partners(o, anchors, relation))])


@primitive
def to_all(objects: Objects, anchors: Objects, relation: Relation) -> Objects:
    """The objects that stand in a relation to every one of the anchors."""
    return Objects([o for o in objects if set(_partners(o, anchors, relation)) == {True}])


@primitive
def to_some(
    objects: Objects, anchors: Objects, relation: Relation, least: int, most: int
) -> Objects:
    """The objects that stand in a relation to a number of the anchors, within two bounds."""
    return Objects([o for o in objects if least <= sum(_partners(o, anchors, relation)) <= most])


@primitive
def alike(objects: Objects, memory: Memory, relation: Relation) -> Objects:
    """ "The same color", with no "as": as the last turn's one object, or else as one another."""
    last = memory.last
    return to_any(objects, last.topic if last and len(last.topic) == 1 else objects, relation)


@primitive
def unlike(objects: Objects, memory: Memory, relation: Relation) -> Objects:
    """ "A different color", with no "from": from that of the last turn's objects, if they share
    one, or else from one another."""
    if not (models := models_of(memory, relation)):
        return to_all(objects, objects, failing(relation))
    return to_all(Objects([o for o in objects if o not in models]), models, failing(relation))


def models_of(memory: Memory, relation: Relation) -> Objects:
    """The last turn's objects, if they are all alike in a way."""
    models = memory.last.topic if memory.last else Objects()
    return models if all(relation.holds(a, b) for a, b in combinations(models, 2)) else Objects()


@primitive
def mutually(objects: Objects, relation: Relation) -> bool:
    """Whether every two of the objects stand in a relation."""
    if len(objects) < 2:
        raise NoReferent
    return all(relation.holds(a, b) for a, b in permutations(objects, 2))
