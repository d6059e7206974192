"""The values that a set of objects has: which, how many, and how often."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from hps.core.primitive import Fact, Failure, NoReferent, primitive
from hps.scene.objects import Attribute, Objects, Value
from hps.scene.relations import Relation, Values
from hps.scene.scene import Scene


def _each_has(_: object, objects: Objects, attribute: str) -> Iterable[Fact]:
    return [(thing, attribute, thing[attribute]) for thing in objects]


def _each_has_it(kept: Objects, _: Objects, __: Objects, attribute: str) -> Iterable[Fact]:
    return _each_has(None, kept, attribute)


@primitive(kind="subsymbolic", tells=_each_has)
def query_all(objects: Objects, attribute: Attribute) -> Values:
    """The list of the values that the objects have."""
    if not objects:
        raise NoReferent
    return Values(sorted({thing[attribute] for thing in objects}))


@primitive(kind="subsymbolic", tells=_each_has)
def query_shared(objects: Objects, attribute: Attribute) -> Value | Values:
    """The value that the objects share or, if they differ, the list of their values."""
    return _one_or_all(query_all(objects, attribute))


@primitive(kind="subsymbolic", tells=_each_has_it)
def valued_as(objects: Objects, models: Objects, attribute: Attribute) -> Objects:
    """ "That color": the objects that have the one value that the models have."""
    values = query_all(models, attribute)
    if len(values) > 1:
        raise Failure(f"Which {attribute} do you mean: {' or '.join(values)}?")
    return Objects([thing for thing in objects if thing[attribute] == values[0]])


@primitive(kind="subsymbolic")
def identify(objects: Objects, rivals: Objects) -> Value | Values:
    """ "Which one?": the objects' value of the first attribute that tells them from the rivals."""
    if not objects:
        raise NoReferent
    scene = objects[0].scene
    order = sorted(scene.schema, key=lambda a: (a != scene.world.noun, a != "color"))
    others = [thing for thing in rivals if thing not in objects]
    telling = (a for a in order if {o[a] for o in objects}.isdisjoint(o[a] for o in others))
    if not others:  # then they are told from one another
        telling = (a for a in order if len({thing[a] for thing in objects}) == len(objects))
    return query_shared(objects, next(telling, order[0]))


@primitive(kind="subsymbolic")
def query_absent(objects: Objects, attribute: Attribute, *, scene: Scene) -> Value | Values:
    """The value of an attribute that none of the objects has, the list of them, or "none"."""
    present = {thing[attribute] for thing in objects}
    return _one_or_all(Values([v for v in scene.schema[attribute] if v not in present] or ["none"]))


@primitive(kind="subsymbolic")
def in_common(objects: Objects, known: str) -> Value | Values:
    """The values that all the objects have, but for those of the attributes listed as known."""
    if not objects:
        raise NoReferent
    found = (query_all(objects, a) for a in objects[0].scene.schema if a not in known.split(", "))
    return _one_or_all(Values(values[0] for values in found if len(values) == 1))


@primitive(kind="subsymbolic")
def count_values(objects: Objects, attribute: Attribute) -> int:
    """How many different values of an attribute the objects have."""
    return len({thing[attribute] for thing in objects})


@primitive
def count_pairs(objects: Objects, relation: Relation) -> int:
    """How many separate pairs of related objects can be made."""
    free, pairs = list(objects), 0
    while free:
        thing = free.pop()
        if partner := next((o for o in free if relation.holds(thing, o)), None):
            free.remove(partner)
            pairs += 1
    return pairs


@primitive(kind="subsymbolic")
def commonest(objects: Objects, attribute: Attribute) -> Objects:
    """The objects whose value of an attribute is the most frequent among them."""
    often = Counter(thing[attribute] for thing in objects)
    return Objects([o for o in objects if often[o[attribute]] == max(often.values())])


@primitive(kind="subsymbolic")
def rarest(objects: Objects, attribute: Attribute) -> Objects:
    """The objects whose value of an attribute is the least frequent among them."""
    often = Counter(thing[attribute] for thing in objects)
    return Objects([o for o in objects if often[o[attribute]] == min(often.values())])


@primitive(kind="subsymbolic")
def half_having(objects: Objects, attribute: Attribute) -> Objects:
    """The objects whose value of an attribute just half of them have."""
    often = Counter(thing[attribute] for thing in objects)
    return Objects([thing for thing in objects if 2 * often[thing[attribute]] == len(objects)])


@primitive(kind="subsymbolic")
def odd_one(objects: Objects) -> Objects:
    """The odd one out: the object that most often differs where all the others agree or, failing
    that, those with no identical twin where others have one."""
    oddness: Counter[int] = Counter()
    for attribute in objects[0].scene.schema if len(objects) > 2 else ():
        often = Counter(thing[attribute] for thing in objects)
        if len(often) == 2:
            oddness.update(o.index for o in objects if often[o[attribute]] == 1)
    if oddness:
        return Objects([o for o in objects if oddness[o.index] == max(oddness.values())])
    twins = Counter(thing.label for thing in objects)
    single = Objects([thing for thing in objects if twins[thing.label] == 1])
    return single if len(single) < len(objects) else Objects()


@primitive
def name_value(value: Value | Values) -> Values:
    """A list of values that begins with this one, or with these."""
    return add_value(Values(), value)


@primitive
def add_value(values: Values, value: Value | Values) -> Values:
    """The list with more values."""
    return Values([*values, *([value] if isinstance(value, str) else value)])


def _one_or_all(values: Values) -> Value | Values:
    return Value(values[0]) if len(values) == 1 else values
