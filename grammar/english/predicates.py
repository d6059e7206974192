"""The meanings of the rules in predicates.lark."""

from __future__ import annotations

from dataclasses import replace

from hps.core.errors import NotUnderstood
from hps.grammar.engine.chart import Unlikely
from hps.grammar.english import comparisons, costs, nouns
from hps.grammar.english.comparisons import IDENTICAL, are_peers
from hps.grammar.english.nouns import Except, Partitive, Plural, clash
from hps.grammar.english.places import Meaning
from hps.grammar.semantics.descriptions import GROUP, PRONOUN, Description, Feature, Modifier
from hps.grammar.semantics.modifiers import (
    Among,
    Both,
    Either,
    Extreme,
    Has,
    Linked,
    Made,
    Mutual,
    Not,
    Ranked,
    Related,
    Vague,
)
from hps.grammar.semantics.terms import CONTEXT, MEMORY, call
from hps.scene.world import World

# Combining


def both(world: World, first: Modifier, second: Modifier) -> Meaning:
    if _continues_anchor(world, first, second):
        return None
    if isinstance(first, Has) and isinstance(second, Has):
        return nouns.and_value(world, first, second)
    if _is_end(first) and _is_end(second):  # the things on the far left and the far right
        return Either((first, second), offered=False)
    kinds = [m for m in (first, second) if isinstance(m, Among) and m.group.plural]
    if clash(world, first.features(), second.features()) or len(kinds) == 2:
        return Either((first, *_parts(second, Either)), offered=False)
    return Both((first, *_parts(second, Both)))


def placed_twice(first: Modifier, second: Modifier) -> Meaning:
    regional = isinstance(first, Vague) and first.label and isinstance(second, Related)
    return Unlikely(Both((first, second)), costs.REGION_AND_RELATION) if regional else None


def stacked(world: World, first: Has, second: Modifier) -> Meaning:
    return None if clash(world, first.values, second.features()) else both(world, first, second)


def either(world: World, first: Modifier, second: Modifier) -> Meaning:
    if _continues_anchor(world, first, second):
        return None
    if isinstance(first, Related) and isinstance(second, Mutual) and not second.differs:
        second = replace(second.likeness, anchor=first.anchor, label="same")  # or the same size
        return Unlikely(Either((first, second)), costs.EITHER_DEGREE)
    return Either((first, *_parts(second, Either)))


def just_either(first: Modifier, second: Modifier) -> Meaning:
    return Either((first, *_parts(second, Either)), offered=False)


def listed(first: Modifier, rest: Modifier) -> Meaning:
    return replace(rest, parts=(first, *rest.parts)) if isinstance(rest, Both | Either) else None


def neither(first: Modifier, second: Modifier) -> Modifier:
    return Not(Either((first, second)))


def negated(denied: Modifier) -> Modifier:
    if isinstance(denied, Related) and are_peers(denied.anchor) and denied.relation == IDENTICAL:
        return comparisons.odd()
    if isinstance(denied, Mutual) and denied.likeness.relation == IDENTICAL and denied.closed:
        return comparisons.odd()
    return Not(denied)


def as_before() -> Meaning:
    """ "The one that is": what the last predicate said."""
    return Unlikely(
        Among(Description("pronoun", plural=True, among=call("get-verdict", MEMORY, 1))),
        costs.AS_SAID_BEFORE,
    )


def not_as_before() -> Meaning:
    return Unlikely(
        Among(Description("pronoun", plural=True, among=call("get-verdict", MEMORY, 0))),
        costs.AS_SAID_BEFORE,
    )


def absent() -> None:
    raise NotUnderstood("I can tell only what is in the picture.")


def of_several(predicate: Modifier) -> Modifier:
    return Plural(predicate)


def detached(modifier: Modifier) -> Modifier:
    return modifier.modifier if isinstance(modifier, Plural) else modifier


def excepting(left_out: Description) -> Modifier:
    return Except(Among(left_out))


def partitive_of(group: Description) -> Meaning:
    return Partitive(group) if group.plural else None


# Qualities


def class_of(world: World, kind: Description) -> Meaning:
    if kind.determiner in ("no", "every", "most", "half", "several") or kind.bound:
        return None
    if kind.determiner == "pronoun" or (
        kind.head != "noun" and not kind.modifiers and not kind.features and kind.among == CONTEXT
    ):
        return Unlikely(Among(kind), costs.PRONOUN_AS_PREDICATE) if kind.definite else None
    bare = world.open and kind.determiner == "bare" and kind.head == "noun"
    cost = costs.BARE_NOUN if bare else costs.KIND_AS_PREDICATE
    if not (kind.definite or kind.modifiers or kind.other or kind.among != CONTEXT):
        return Unlikely(Has(kind.features), cost)
    return Unlikely(Among(kind), costs.OBJECT_AS_PREDICATE if kind.definite else cost)


def so_like(quality: Modifier, model: Description) -> Meaning:
    if are_peers(model):  # in "not shiny like the others", they are only a foil
        return Unlikely(quality, costs.LIKE_A_MODEL)
    return Unlikely(Both((quality, Except(Among(model)))), costs.LIKE_A_MODEL)


def so_unlike(quality: Modifier, model: Description) -> Meaning:
    return Unlikely(quality, costs.LIKE_A_MODEL) if are_peers(model) else None


def in_value(world: World, value: Modifier) -> Meaning:
    """ "In red". Where things can be in other things, that would speak of clothes."""
    return None if world.relation("in") else value


def labelled(world: World, attribute: str, feature: Feature) -> Meaning:
    feature = nouns.rekeyed(world, feature, attribute)
    return Unlikely(Has((feature,)), costs.LABELLED_VALUE) if attribute == feature[0] else None


def made_of(attribute: str, material: Modifier) -> Meaning:
    return Made(material.values) if isinstance(material, Has) else material


def made_like(world: World, attribute: str, model: Description) -> Meaning:
    if model.definite:
        return comparisons.like((attribute,), model) if attribute == world.noun else None
    plain = model.determiner in ("a", "bare") and model.head == "noun" and not model.modifiers
    return Has(model.features) if plain and [*model.given] == [attribute] else None


def surrounded_by(things: Description) -> Meaning:
    """ "With a cube behind it": the relation is turned round, and "it" is the owner."""
    last = things.modifiers[-1] if things.modifiers else None
    if not isinstance(last, Related) or last.anchor not in (PRONOUN, GROUP):
        return None
    anchor = replace(things, modifiers=things.modifiers[:-1])
    return Unlikely(Related(call("converse", last.relation), anchor), costs.TURNED_RELATION)


def _continues_anchor(world: World, first: Modifier, second: Modifier) -> bool:
    """In "wearing a hat and a scarf", the scarf is worn too."""
    names = isinstance(second, Among) or world.noun in dict(second.features())
    return isinstance(first, Linked) and names


def _parts(modifier: Modifier, kind: type[Both] | type[Either]) -> tuple[Modifier, ...]:
    return (
        modifier.parts
        if isinstance(modifier, Both | Either) and type(modifier) is kind
        else (modifier,)
    )


def _is_end(modifier: Modifier) -> bool:
    ranked = isinstance(modifier, Ranked) and modifier.direction
    return bool(ranked) or (isinstance(modifier, Vague) and isinstance(modifier.passing, Extreme))
