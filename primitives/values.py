"""The values that a set of objects has: which, how many, and how often."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from hps.core.primitive import Fact, Failure, NoReferent, Role, primitive
from hps.primitives.attributes import having, variety
from hps.primitives.wording import (
    MOST_NAMED,
    listing,
)
from hps.scene.objects import Attribute, Object, Objects, Value
from hps.scene.relations import Feature, Relation, Values
from hps.scene.scene import Scene

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep


def _each_has(_: object, objects: Objects, attribute: str) -> Iterable[Fact]:
    return [(thing, attribute, thing[attribute]) for thing in objects]


def _each_has_it(kept: Objects, _: Objects, __: Objects, attribute: str) -> Iterable[Fact]:
    return _each_has(None, kept, attribute)


def _reply_values(step: WordedStep) -> str:
    (things, attribute), source, said = step.given, step.source(0), step.answer
    if source.primitive in ("commonest", "rarest"):
        extent = "most" if source.primitive == "commonest" else "least"
        verb, among = "are equally the" if " and " in said else "is the", source.source(0)
        return f"{said} {verb} {extent} common {attribute} among the {among.describe(True)}"
    if len(things) > MOST_NAMED:
        described = source.describe(True).removesuffix(" among them")
        return f"the {len(things)} {described} are {variety(things, attribute)}"
    groups: dict[str, list[Object]] = {}
    for thing in things:
        groups.setdefault(listing(thing.values(attribute)), []).append(thing)
    return "; ".join(having(step, members, attribute, value) for value, members in groups.items())


def _explain_values(step: WordedStep) -> str:
    (things, attribute), output = step.given, step.output
    seen = output if isinstance(output, str) else listing(output or ["nothing"])
    return f"I look at the {attribute} of {step.names(things, attribute)}: {seen}"


@primitive(kind="subsymbolic", tells=_each_has, replies=_reply_values, explains=_explain_values)
def query_all(objects: Objects, attribute: Attribute) -> Values:
    """The list of the values that the objects have."""
    if not objects:
        raise NoReferent
    return Values(sorted(_values_of(objects, attribute)))


@primitive(kind="subsymbolic", tells=_each_has, replies=_reply_values, explains=_explain_values)
def query_shared(objects: Objects, attribute: Attribute) -> Value | Values:
    """The value that the objects share or, if they differ, the list of their values."""
    return _one_or_all(query_all(objects, attribute))


def _describe_valued(step: WordedStep) -> str:
    _, models, attribute = step.given
    if not models:
        return step.before_noun("such")
    step.phrase.values[attribute] = [*models[0].beliefs[attribute].stated]
    return ""


@primitive(kind="subsymbolic", tells=_each_has_it, role=Role.ANCHORED, describes=_describe_valued)
def valued_as(objects: Objects, models: Objects, attribute: Attribute) -> Objects:
    """ "That color": the objects that have the one value that the models have."""
    values = query_all(models, attribute)
    if len(values) > 1:
        raise Failure(f"Which {attribute} do you mean: {' or '.join(values)}?")
    return Objects([thing for thing in objects if thing.has(attribute, values[0])])


@primitive(kind="subsymbolic", replies=lambda step: step.names(step.given[0]))
def identify(objects: Objects, rivals: Objects) -> Value | Values:
    """ "Which one?": the objects' value of the first attribute that tells them from the rivals."""
    if not objects:
        raise NoReferent
    order = _known(objects, objects[0].scene.world.naming_order())
    others = [thing for thing in rivals if thing not in objects]
    telling = (a for a in order if not any(o.shares(a, x) for o in objects for x in others))
    if not others:  # then they are told from one another
        telling = (a for a in order if len({thing[a] for thing in objects}) == len(objects))
    return query_shared(objects, next(telling, order[0]))


def _reply_absent(step: WordedStep) -> str:
    missing = f"no {step.given[1]}" if step.output == "none" else step.answer
    verb = "is" if isinstance(step.output, str) else "are"
    return f"{missing} {verb} missing among the {step.source(0).describe(True)}"


@primitive(kind="subsymbolic", replies=_reply_absent)
def query_absent(objects: Objects, attribute: Attribute, *, scene: Scene) -> Value | Values:
    """The value of an attribute that none of the objects has, the list of them, or "none"."""
    present = _values_of(objects, attribute)
    return _one_or_all(Values([v for v in scene.schema[attribute] if v not in present] or ["none"]))


def _reply_common(step: WordedStep) -> str:
    return f"{step.names(step.given[0])} have {step.answer if step.output else 'nothing'} in common"


@primitive(kind="subsymbolic", replies=_reply_common)
def in_common(objects: Objects, known: str) -> Value | Values:
    """The values that all the objects have, but for those of the attributes listed as known."""
    if not objects:
        raise NoReferent
    first, asked = objects[0], [a for a in objects[0].scene.schema if a not in known.split(", ")]
    own = ((a, value) for a in asked for value in first.beliefs[a].stated)
    return _one_or_all(Values(value for a, value in own if all(o.has(a, value) for o in objects)))


def _find_values(step: WordedStep) -> str:
    attribute = step.given[1] if step.output == 1 else step.scene.world.plural(step.given[1])
    return f"the {step.source(0).describe(True)} come in {step.output} {attribute}"


@primitive(kind="subsymbolic", role=Role.COUNTS, finds=_find_values)
def count_values(objects: Objects, attribute: Attribute) -> int:
    """How many different values of an attribute the objects have."""
    return len(_values_of(objects, attribute))


def _find_pairs(step: WordedStep) -> str:
    pairs = "pair" if step.output == 1 else "pairs"
    return f"the {step.source(0).describe(True)} make {step.output or 'no'} such {pairs}"


@primitive(role=Role.COUNTS, finds=_find_pairs)
def count_pairs(objects: Objects, relation: Relation) -> int:
    """How many separate pairs of related objects can be made."""
    free, pairs = list(objects), 0
    while free:
        thing = free.pop()
        if partner := next((o for o in free if relation.holds(thing, o)), None):
            free.remove(partner)
            pairs += 1
    return pairs


@primitive(kind="subsymbolic", describes="of the most common {attribute}")
def commonest(objects: Objects, attribute: Attribute) -> Objects:
    """The objects whose value of an attribute is the most frequent among them."""
    return _occurring(objects, attribute, max)


@primitive(kind="subsymbolic", describes="of the least common {attribute}")
def rarest(objects: Objects, attribute: Attribute) -> Objects:
    """The objects whose value of an attribute is the least frequent among them."""
    return _occurring(objects, attribute, min)


@primitive(kind="subsymbolic", describes="of a {attribute} that half of them have")
def half_having(objects: Objects, attribute: Attribute) -> Objects:
    """The objects whose value of an attribute just half of them have."""
    return _occurring(objects, attribute, lambda _: len(objects) / 2)


@primitive(kind="subsymbolic", describes="unlike the others")
def odd_one(objects: Objects) -> Objects:
    """The odd one out: the object that most often differs where all the others agree or, failing
    that, those with no identical twin where others have one."""
    oddness: Counter[int] = Counter()
    for attribute in _known(objects, objects[0].scene.schema) if len(objects) > 2 else ():
        often = Counter(thing[attribute] for thing in objects)
        if len(often) == 2:
            oddness.update(o.index for o in objects if often[o[attribute]] == 1)
    if oddness:
        return Objects([o for o in objects if oddness[o.index] == max(oddness.values())])
    twins = Counter(thing.label for thing in objects)
    single = Objects([thing for thing in objects if twins[thing.label] == 1])
    return single if len(single) < len(objects) else Objects()


@primitive(explains="")
def name_value(value: Value | Values) -> Values:
    """A list of values that begins with this one, or with these."""
    return add_value(Values(), value)


@primitive(explains="")
def add_value(values: Values, value: Value | Values) -> Values:
    """The list with more values."""
    return Values([*values, *([value] if isinstance(value, str) else value)])


@primitive(explains="")
def name_feature(attribute: Attribute, value: Value) -> Value:
    """A value that remembers which attribute it is of, since two may share a word."""
    return Value(Feature(attribute, value))


def _values_of(objects: Objects, attribute: str) -> set[str]:
    return {value for thing in objects for value in thing.values(attribute)}


def _occurring(objects: Objects, attribute: str, times: Callable[[list[int]], float]) -> Objects:
    """The objects whose value occurs so many `times`, which is told how often each does."""
    if any(thing.values(attribute)[1:] for thing in objects):
        raise Failure(f"Some of them have more than one {attribute}, so I cannot rank by it.")
    often = Counter(thing[attribute] for thing in objects)
    return Objects([o for o in objects if often[o[attribute]] == times([*often.values()])])


def _known(objects: Objects, attributes: Iterable[str]) -> list[str]:
    """The attributes that all of the objects have."""
    return [a for a in attributes if all(thing.beliefs[a].stated for thing in objects)]


def _one_or_all(values: Values) -> Value | Values:
    return Value(values[0]) if len(values) == 1 else values
