"""The meanings of the rules in counting.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import amounts, clauses, costs
from hps.grammar.english.amounts import domain_of
from hps.grammar.english.nouns import clash
from hps.grammar.semantics.descriptions import Description, Modifier, Scope
from hps.grammar.semantics.modifiers import Among, Linked, Mutual
from hps.grammar.semantics.terms import CONTEXT, MEMORY, Term, call
from hps.scene.world import World

LAST_RESULT = call("find-in-context", call("get-last-result", MEMORY), CONTEXT)
Frequency = Callable[[Term, str], Term]
"""Those of some objects whose value of an attribute occurs so often among them."""


def count(counted: Description, *more: str | Modifier | None) -> Term | Unlikely | None:
    if counted.single or counted.bound:
        return None
    if counted.determiner in ("the", "that") and not counted.number and not counted.other:
        counted = replace(
            counted,
            determiner="bare"
            if counted.determiner == "the" and counted.head == "noun"
            else counted.determiner,
        )
    elif counted.definite and more:
        counted = Description(plural=True, among=counted.members())
    for predicate in more:
        if isinstance(predicate, Modifier):
            counted = counted.modified(predicate)
    return Unlikely(
        call("count", replace(counted, plural=True).objects()),
        costs.SINGULAR_COUNTED * (not counted.plural),
    )


def count_unspoken(predicate: Modifier) -> Term | Unlikely | None:
    counted = count(Description(plural=True, head="none"), predicate)
    if isinstance(predicate, Linked):
        return Unlikely(unwrapped(counted), costs.UNSPOKEN_SUBJECT)
    return counted


def count_at(place: Modifier, kind: Description | None) -> Term | Unlikely | None:
    located = not isinstance(place, Among)
    return count(kind or Description(plural=True), place) if located else None


def all_the(world: World, nominal: Description) -> Description | None:
    """Where objects have a number, "the number of the digit" asks for that."""
    return nominal if nominal.plural or "number" not in world.schema else None


def bare_plural(nominal: Description) -> Description | None:
    return nominal if nominal.plural and nominal.head == "noun" else None


def count_failing() -> Term:
    return call("count", call("get-verdict", MEMORY, 0))


def count_after(counted: Description) -> Unlikely | None:
    meant = count(counted)
    return Unlikely(unwrapped(meant), costs.COUNT_LAST) if meant else None


def how_many_times(world: World, more: str, first: Description, second: Description) -> Term | None:
    numbers = amounts.counts_of(world, first, second)
    return numbers and call("divide", *(numbers if more == "more" else numbers[::-1]))


def count_all() -> Term:
    return call("count", CONTEXT)


def count_last(kind: Description | None = None) -> Term:
    return call("count", replace(kind, among=LAST_RESULT).objects() if kind else LAST_RESULT)


def count_had(counted: Description, owner: Description, place: Modifier) -> Term:
    sought = counted.modified(place)
    members = sought.modified(Among(owner)) if owner.plural else sought
    return clauses.placed(owner, sought)(call("count", members.objects()))


def count_values(attribute: str, domain: Description | None) -> Term | None:
    if domain and not domain.plural:
        return None
    return call("count-values", domain_of(domain), attribute)


def count_plain_values(world: World, attribute: str, domain: Description | None) -> Unlikely | None:
    """ "How many shapes" counts objects, which people often call shapes, if it can."""
    counted = count_values(attribute, domain)
    return counted and Unlikely(counted, costs.COUNT_OF_NOUNS * (attribute == world.noun))


def count_kinds(world: World, nominal: Description) -> Unlikely | None:
    if world.noun in nominal.given:
        return None
    return Unlikely(call("count-values", nominal.objects(), world.noun), costs.COUNT_OF_KINDS)


def per(world: World, first: Description, second: Description) -> Term | None:
    return how_many_times(world, "more", first, second)


def count_values_that(attribute: str, predicate: Modifier) -> Unlikely | None:
    if isinstance(predicate, Among):
        return None
    return Unlikely(
        call("count-values", predicate.narrow(CONTEXT, Scope()), attribute), costs.COUNT_OF_VALUES
    )


def count_values_of(world: World, quality: Modifier, attribute: str) -> Unlikely | None:
    return count_plain_values(world, attribute, Description(plural=True).modified(quality))


def count_occurring(attribute: str, frequency: Frequency, domain: Description | None) -> Term:
    return call("count-values", frequency(domain_of(domain), attribute), attribute)


def count_pairs(nominal: Description, predicate: Modifier | None) -> Term | None:
    modifiers = (*nominal.modifiers, *([predicate] if predicate else ()))
    alike = [m for m in modifiers if isinstance(m, Mutual) and not m.differs]
    if len(alike) != 1:
        return None
    rest = replace(nominal, modifiers=tuple(m for m in modifiers if m is not alike[0]))
    return call("count-pairs", rest.objects(), alike[0].likeness.relation)


def how_many_more(world: World, more: str, first: Description, second: Description) -> Term | None:
    numbers = amounts.counts_of(world, first, second)
    return numbers and call("surplus", *(numbers if more == "more" else numbers[::-1]))


def how_many_rather(
    world: World, more: str, kind: Description, first: Modifier, second: Modifier
) -> Term | None:
    return how_many_more(world, more, kind.modified(first), kind.modified(second))


def count_less(world: World, first: Description, second: Description) -> Term | None:
    """Things of another kind cannot be left out of a count, so their number is taken off."""
    apart = world.noun in first.given and clash(world, first.features, second.features)
    numbers = amounts.counts_of(world, first, second) if apart else None
    return numbers and call("subtract", *numbers)


def count_more(nominal: Description) -> Term | Unlikely | None:
    return count(replace(nominal, other=True))


def bare_number(counted: Description) -> Term | None:
    return None if counted.single else call("count", counted.objects())
