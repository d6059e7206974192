"""Relations as values, and what it is to stand in one to any, all or some of a set.

No object stands in a relation to itself, so "larger than all things" means all the others.
"""

from __future__ import annotations

from itertools import combinations, permutations
from typing import TYPE_CHECKING

from hps.core.primitive import NoReferent, Role, primitive
from hps.memory import Memory
from hps.primitives.space import distance
from hps.scene import morphology
from hps.scene.objects import Attribute, Direction, Object, Objects, RelationName
from hps.scene.relations import Measure, Relation
from hps.scene.scene import Scene

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep


@primitive(kind="subsymbolic")
def lying(direction: Direction, *, scene: Scene) -> Relation:
    """The relation of lying in a direction from the anchor."""
    words = scene.geometry.directions[direction].relation
    return Relation(words, lambda a, b: a in scene.related(b, direction))


@primitive(kind="subsymbolic")
def related(name: RelationName, *, scene: Scene) -> Relation:
    """One of the world's named relations, such as holding the anchor."""
    converse = "of" if name == scene.world.possession else morphology.passive(name)
    converse = converse or f"with {{}} {name} it"
    return Relation(name, lambda a, b: a in scene.related(b, name), converse)


@primitive(kind="subsymbolic")
def beside() -> Relation:
    """The relation of standing close to the anchor, or of being its nearest neighbour."""

    def holds(thing: Object, anchor: Object) -> bool:
        others = (distance(o, anchor) for o in anchor.scene.objects if o is not anchor)
        return distance(thing, anchor) <= max(anchor.scene.geometry.near, min(others))

    return Relation("next to", holds)


@primitive(kind="subsymbolic")
def sharing(attribute: Attribute) -> Relation:
    """The relation of having the anchor's value of an attribute."""
    return Relation(f"of the same {attribute} as", lambda a, b: a.shares(attribute, b))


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
    words = relation.converse or f"having {relation.words} it"
    return Relation(words, lambda a, b: relation.holds(b, a))


def _partners(thing: Object, anchors: Objects, relation: Relation) -> list[bool]:
    return [relation.holds(thing, anchor) for anchor in anchors if anchor is not thing]


def _describe_quantified(step: WordedStep) -> str:
    anchors, relation, universal = step.source(1), step.given[2], step.primitive == "to-all"
    if anchors != step.source(0):
        return relation.to(anchors.anchors("all the" if universal else "any"))
    everyone = "any other" if relation.words.startswith("not") else "all the others"
    return relation.to(everyone if universal else "another")


@primitive(role=Role.ANCHORED, describes=_describe_quantified)
def to_any(objects: Objects, anchors: Objects, relation: Relation) -> Objects:
    """The objects that stand in a relation to at least one of the anchors."""
    return Objects([o for o in objects if any(_partners(o, anchors, relation))])


@primitive(role=Role.ANCHORED, describes=_describe_quantified)
def to_all(objects: Objects, anchors: Objects, relation: Relation) -> Objects:
    """The objects that stand in a relation to every one of the anchors."""
    return Objects([o for o in objects if set(_partners(o, anchors, relation)) == {True}])


def _describe_numbered(step: WordedStep) -> str:
    anchors, (relation, least, most) = step.source(1), step.given[2:]
    bound = "exactly" if least == most else "at least" if least else "at most"
    if anchors != step.source(0):
        return relation.to(f"{bound} {least or most} of {anchors.anchors()}")
    return relation.to(f"{bound} {least or most} other{'s' * (max(least, most % 998) != 1)}")


@primitive(role=Role.ANCHORED, describes=_describe_numbered)
def to_some(
    objects: Objects, anchors: Objects, relation: Relation, least: int, most: int
) -> Objects:
    """The objects that stand in a relation to a number of the anchors, within two bounds."""
    return Objects([o for o in objects if least <= sum(_partners(o, anchors, relation)) <= most])


def _describe_alike(step: WordedStep) -> str:
    _, memory, relation = step.given
    topic = [*memory.last.topic] if memory.last else []
    return relation.to(step.name(topic[0]) if len(topic) == 1 else "another")


@primitive(role=Role.NARROWS_BY_MEMORY, describes=_describe_alike)
def alike(objects: Objects, memory: Memory, relation: Relation) -> Objects:
    """ "The same color", with no "as": as the last turn's one object, or else as one another."""
    last = memory.last
    return to_any(objects, last.topic if last and len(last.topic) == 1 else objects, relation)


def _describe_unlike(step: WordedStep) -> str:
    models = models_of(*step.given[1:])
    return f"not {step.given[2].to(step.name(models[0]) if models else 'the others')}"


@primitive(role=Role.NARROWS_BY_MEMORY, describes=_describe_unlike)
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


def _find_mutual(step: WordedStep) -> str:
    (objects, relation), subjects = step.given, step.source(0).anchors()
    words = relation.words.removeprefix("not ").removesuffix(" as")
    words = f"{words} each other" if words == "next to" else words.removesuffix(" to")
    if relation.words.startswith("not "):
        return f"{'no two' if step.output else 'some'} of {subjects} are {words}"
    degree = ("not ", "") if len(objects) == 2 else ("not all ", "all ")
    return f"{subjects} are {degree[step.output]}{words}"


@primitive(finds=_find_mutual)
def mutually(objects: Objects, relation: Relation) -> bool:
    """Whether every two of the objects stand in a relation."""
    if len(objects) < 2:
        raise NoReferent
    return all(relation.holds(a, b) for a, b in permutations(objects, 2))
