"""The meanings of the rules in clauses.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from hps.core.errors import NotUnderstood
from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import comparisons, costs, nouns, phrases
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
from hps.grammar.semantics.terms import CONTEXT, IT, THEM, TOPIC, Term, call, spelt_out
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
    if sought.determiner == "bare" and not sought.plural and _is_numeral(sought):
        return None  # "are there 3?" asks how many, not for a 3
    return Unlikely(Existence(sought), costs.THERE_IS_THE * sought.definite)


def _is_numeral(phrase: Description) -> bool:
    return any(value.isdecimal() for _, value in phrase.features)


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


def coordinated(first: Clause, word: str, second: Clause) -> Unlikely | None:
    """Any two clauses, joined by "and" or "or". A pronoun in the second is the first's subject."""
    subject = first.subject if isinstance(first, Predication) and first.subject.single else None
    if word == "or" and subject and isinstance(first, Predication):
        if isinstance(second, Predication) and second.subject in (PRONOUN, subject):
            return Unlikely(Predication(subject, Either((first.predicate, second.predicate))), 0)
        if first.predicate.order > 2:  # "is the cube bigger or is the ball bigger" asks which
            return None
    joins = "conjoin" if word == "and" else "disjoin"
    if any(isinstance(c, Existence) and c.sought.other for c in (first, second)):
        return None  # are there more cubes or are there more balls
    earlier, later = first.truth, second.truth
    if {earlier.primitive, later.primitive} & {"conjoin", "disjoin"} - {joins}:
        return None  # which of "and" and "or" binds more closely is unclear
    if subject:
        later = later.replacing(IT, subject.one())
    elif {TOPIC, THEM} & later.parts() - earlier.parts():
        return None
    about = first.subject.objects() if isinstance(first, Predication) else CONTEXT
    return Unlikely(Claim(call(joins, earlier, later), about), costs.JOINED_CLAUSES)


def gapped(
    first: Clause, word: str, subject: Description, floating: str | None, predicate: Modifier
) -> Unlikely | None:
    """The second clause leaves out the first one's "is"."""
    second = unwrapped(predicating(subject, floating, predicate))
    if not second or subject.determiner == "bare" or isinstance(first, Existence):
        return None
    both = coordinated(first, word, second)
    return both and both._replace(cost=both.cost + costs.GAPPED_ALTERNATIVE * (word == "or"))


def all_but_one(subject: Description, predicate: Modifier) -> Unlikely | None:
    if not subject.plural and subject.determiner != "every":
        return None
    exception = Not(predicate).narrow(subject.members(), Scope(mutual=True))
    return Unlikely(Claim(call("equal", call("count", exception), 1), exception), costs.ALL_BUT_ONE)


def possessing(subject: Description, possession: Modifier) -> Clause | Unlikely | None:
    return predicating(subject, None, possession)


def existing_at(world: World, owner: Description, sought: Description) -> Clause | None:
    if world.possession and not sought.modifiers:
        return None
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


def named(world: World, value: Modifier) -> Identity | None:
    if not isinstance(value, Has | Either | Not):
        return None
    return lambda attributes: value if attributes[1:] else _of_attribute(world, value, *attributes)


def _of_attribute(world: World, modifier: Modifier, attribute: str) -> Modifier:
    """In "is its background blue", a word that attributes share is the background's."""
    match modifier:
        case Has(features):
            return Has(tuple(nouns.rekeyed(world, each, attribute) for each in features))
        case Not(denied):
            return Not(_of_attribute(world, denied, attribute))
        case Either(parts):
            return replace(modifier, parts=tuple(_of_attribute(world, p, attribute) for p in parts))
    return modifier


def equating(held: Property, identity: Identity) -> Clause | Unlikely | None:
    return predicating(held.owner, None, unwrapped(identity(held.attributes)))


def equating_all(attributes: Attributes, identity: Identity) -> Clause | Unlikely | None:
    """The objects in question are those under discussion."""
    return equating(Property(attributes, GROUP), identity) if attributes.plural else None


def matching(held: Property, standard: Description) -> Clause | Unlikely | None:
    return equating(held, sameness(standard))
