"""The meanings of the rules in clauses.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from hps.core.errors import NotUnderstood
from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import comparisons, costs, phrases
from hps.grammar.english.comparisons import ONE_ANOTHER, Attributes
from hps.grammar.english.places import Meaning
from hps.grammar.semantics.claims import Claim, Clause, Existence, Predication
from hps.grammar.semantics.descriptions import (
    GROUP,
    PRONOUN,
    THE_ONE,
    Bound,
    Description,
    Modifier,
    Scope,
)
from hps.grammar.semantics.modifiers import Among, Either, Has, Not
from hps.grammar.semantics.terms import CONTEXT, IT, Term, call, spelt_out
from hps.scene.world import World

Identity = Callable[[Attributes], Meaning]
"""What is said of a property, once its attributes are known."""


class Property(NamedTuple):
    """ "The color of the cube"."""

    attributes: Attributes
    owner: Description


def subject(phrase: Description) -> Unlikely:
    """In "is the cube left of it behind the ball", the subject is as short as it can be."""
    return Unlikely(
        phrase, costs.SUBJECT_WITH_ANCHOR * any(any(m.anchors()) for m in phrase.modifiers)
    )


def existing(sought: Description) -> Clause | Unlikely | None:
    if sought.determiner == "pronoun" or (sought.head == "none" and sought.definite):
        return None
    return Unlikely(Existence(sought), costs.THERE_IS_THE * sought.definite)


def present(sought: Description) -> Unlikely | None:
    """What remains of "is a cube present", whose last word adds nothing."""
    named = sought.head == "noun" or (sought.head == "one" and sought.plural)
    fits = named and not sought.definite and sought.determiner != "every"
    return Unlikely(Existence(sought), costs.BARE_PRESENCE) if fits else None


def existing_more(nominal: Description) -> Clause | None:
    """Other ones, unless an "or" makes it a comparison."""
    anchors = [anchor for m in nominal.modifiers for anchor in m.anchors()]
    if any(isinstance(m, Either) for m in nominal.modifiers) or any(a.parts for a in anchors):
        return None
    return Existence(replace(nominal, other=True))


def counted_things(bound: Bound, nominal: Description) -> Clause | None:
    sought = phrases.numbered(bound, nominal) if nominal.head == "noun" else None
    return Existence(sought) if sought else None


def locating(place: Modifier, sought: Description) -> Clause:
    return Existence(sought.modified(place))


def every_value(world: World, attribute: str) -> Clause:
    kinds = len(world.schema[spelt_out(attribute)])
    return Claim(call("equal", call("count-values", CONTEXT, attribute), kinds))


def all_values(world: World, number: int, attribute: str) -> Clause | None:
    return (
        every_value(world, attribute) if number == len(world.schema[spelt_out(attribute)]) else None
    )


def repeating(attributes: Attributes) -> Unlikely:
    alike = unwrapped(comparisons.like(attributes, ONE_ANOTHER))
    return Unlikely(Existence(Description(plural=True).modified(alike)), costs.REPEATED_VALUES)


def only_one(nominal: Description) -> Clause:
    return Existence(
        replace(nominal, determiner="number", bound=Bound(1, 1), other=False, plural=False)
    )


def nothing_but(nominal: Description) -> Clause | None:
    if nominal.number or not nominal.plural:
        return None
    return Claim(call("all-of", CONTEXT, nominal.objects()))


def predicating(
    subject: Description, floating: str | None, predicate: Modifier
) -> Clause | Unlikely | None:
    if subject == THE_ONE:  # the start of "the one on the left"
        return None
    cost = 0.0
    if subject.determiner in ("a", "any") and any(m.order > 2 for m in subject.modifiers):
        subject = replace(subject, determiner="the")  # a leftmost thing
    if subject.determiner == "bare" and not subject.plural and not subject.definite:
        subject, cost = (
            replace(
                subject,
                determiner="any" if subject.head == "one" and not subject.features else "the",
            ),
            costs.SUBJECT_WITHOUT_ARTICLE,
        )
    if floating and subject.plural:
        if floating == "both":
            subject = (not subject.bound and phrases.both_of(subject)) or subject
        elif subject.definite or subject.determiner == "bare":
            determiner = "most" if floating == "mostly" else "every"
            subject = Description(determiner, plural=True, among=subject.members())  # type: ignore[arg-type]
    elif floating:
        if floating != "all":
            return None
        cost += costs.ALL_AFTER_ONE
    return Unlikely(Predication(subject, predicate), cost)


def floating_last(subject: Description, predicate: Modifier, word: str) -> Unlikely | None:
    clause = subject.plural and predicating(subject, word, predicate)
    return Unlikely(unwrapped(clause), costs.QUANTIFIER_LAST) if clause else None


def both_claims(*parts: Any) -> Unlikely | None:
    claims = [unwrapped(predicating(*each)) for each in (parts[:3], parts[3:])]
    if not all(claims) or parts[3].determiner == "bare":
        return None
    second = claims[1].truth
    if parts[0].single and parts[0] != PRONOUN:
        second = second.replacing(IT, parts[0].one())
    return Unlikely(
        Claim(call("conjoin", claims[0].truth, second), parts[0].objects()), costs.JOINED_CLAUSES
    )


def or_is_it(subject: Description, first: Modifier, second: Modifier) -> Clause | None:
    return Predication(subject, Either((first, second))) if subject.single else None


def all_but_one(subject: Description, predicate: Modifier) -> Unlikely | None:
    if not subject.plural and subject.determiner != "every":
        return None
    exception = Not(predicate).narrow(subject.members(), Scope(mutual=True))
    return Unlikely(Claim(call("equal", call("count", exception), 1), exception), costs.ALL_BUT_ONE)


def possessing(subject: Description, possession: Modifier) -> Clause | Unlikely | None:
    return predicating(subject, None, possession)


def existing_at(owner: Description, sought: Description) -> Clause | None:
    if sought.determiner in ("every", "most", "half") or sought.definite:
        return None
    rebound = placed(owner, sought)
    return Claim(
        rebound(Existence(sought.modified(Among(owner)) if owner.plural else sought).asked())
    )


def placed(owner: Description, sought: Description) -> Callable[[Term], Term]:
    """A group has its members. An object has things around it: "its" is then the owner's."""
    if owner.plural:
        return lambda term: term
    if not any(anchor == PRONOUN for m in sought.modifiers for anchor in m.anchors()):
        raise NotUnderstood('An object can "have" things only in a place, such as "to its left".')
    return lambda term: term.replacing(IT, owner.one())


# Properties


def of(attributes: Attributes, owner: Description, made: str = "") -> Property | None:
    return Property(attributes, owner)


def owned(owner: Description, attributes: Attributes) -> Property | None:
    return of(attributes, owner)


def of_it(attributes: Attributes) -> Property | None:
    return of(attributes, PRONOUN)


def of_them(attributes: Attributes) -> Property | None:
    return of(attributes, GROUP)


def sameness(standard: Description | None) -> Identity:
    return lambda attributes: comparisons.like(attributes, standard)


def same_in(attributes: Attributes, standard: Description) -> Identity:
    return lambda _: comparisons.like(attributes, standard)


def difference(standard: Description | None) -> Identity:
    return lambda attributes: comparisons.unlike(attributes, standard)


def named(value: Modifier) -> Identity | None:
    return (lambda attributes: value) if isinstance(value, Has | Either | Not) else None


def equating(held: Property, identity: Identity) -> Clause | Unlikely | None:
    return predicating(held.owner, None, unwrapped(identity(held.attributes)))


def equating_all(attributes: Attributes, identity: Identity) -> Clause | Unlikely | None:
    """The objects in question are those under discussion."""
    return equating(Property(attributes, GROUP), identity) if attributes.plural else None


def matching(held: Property, standard: Description) -> Clause | Unlikely | None:
    return equating(held, sameness(standard))
