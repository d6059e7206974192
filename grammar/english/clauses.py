"""The meanings of the rules in clauses.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from hps.core.errors import NotUnderstood
from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english.comparisons import ONE_ANOTHER, Attributes
from hps.grammar.english.places import Meaning
from hps.grammar.english.predicates import Predicates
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

Identity = Callable[[Attributes], Meaning]
"""What is said of a property, once its attributes are known."""


class Property(NamedTuple):
    """ "The color of the cube"."""

    attributes: Attributes
    owner: Description


class Clauses(Predicates):
    def subject(self, phrase: Description) -> Unlikely:
        """In "is the cube left of it behind the ball", the subject is as short as it can be."""
        return Unlikely(phrase, 0.25 * any(any(m.anchors()) for m in phrase.modifiers))

    def floating(self, word: str) -> str:
        return word

    def existing(self, sought: Description) -> Clause | Unlikely | None:
        if sought.determiner == "pronoun" or (sought.head == "none" and sought.definite):
            return None
        return Unlikely(Existence(sought), 0.5 * sought.definite)

    def present(self, sought: Description) -> Unlikely | None:
        """What remains of "is a cube present", whose last word adds nothing."""
        named = sought.head == "noun" or (sought.head == "one" and sought.plural)
        fits = named and not sought.definite and sought.determiner != "every"
        return Unlikely(Existence(sought), 1.5) if fits else None

    def existing_more(self, nominal: Description) -> Clause | None:
        """Other ones, unless an "or" makes it a comparison."""
        anchors = [anchor for m in nominal.modifiers for anchor in m.anchors()]
        if any(isinstance(m, Either) for m in nominal.modifiers) or any(a.parts for a in anchors):
            return None
        return Existence(replace(nominal, other=True))

    def counted_things(self, bound: Bound, nominal: Description) -> Clause | None:
        sought = self.numbered(bound, nominal) if nominal.head == "noun" else None
        return Existence(sought) if sought else None

    def locating(self, place: Modifier, sought: Description) -> Clause:
        return Existence(sought.modified(place))

    def every_value(self, attribute: str) -> Clause:
        kinds = len(self.world.schema[spelt_out(attribute)])
        return Claim(call("equal", call("count-values", CONTEXT, attribute), kinds))

    def all_values(self, number: int, attribute: str) -> Clause | None:
        return (
            self.every_value(attribute)
            if number == len(self.world.schema[spelt_out(attribute)])
            else None
        )

    def repeating(self, attributes: Attributes) -> Unlikely:
        alike = unwrapped(self.like(attributes, ONE_ANOTHER))
        return Unlikely(Existence(Description(plural=True).modified(alike)), 0.1)

    def only_one(self, nominal: Description) -> Clause:
        return Existence(
            replace(nominal, determiner="number", bound=Bound(1, 1), other=False, plural=False)
        )

    def nothing_but(self, nominal: Description) -> Clause | None:
        if nominal.number or not nominal.plural:
            return None
        return Claim(call("all-of", CONTEXT, nominal.objects()))

    def predicating(
        self, subject: Description, floating: str | None, predicate: Modifier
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
                0.5,
            )
        if floating and subject.plural:
            if floating == "both":
                subject = (not subject.bound and self.both_of(subject)) or subject
            elif subject.definite or subject.determiner == "bare":
                determiner = "most" if floating == "mostly" else "every"
                subject = Description(determiner, plural=True, among=subject.members())  # type: ignore[arg-type]
        elif floating:
            if floating != "all":
                return None
            cost += 1
        return Unlikely(Predication(subject, predicate), cost)

    def floating_last(
        self, subject: Description, predicate: Modifier, word: str
    ) -> Unlikely | None:
        clause = subject.plural and self.predicating(subject, word, predicate)
        return Unlikely(unwrapped(clause), 1) if clause else None

    def both_claims(self, *parts: Any) -> Unlikely | None:
        claims = [unwrapped(self.predicating(*each)) for each in (parts[:3], parts[3:])]
        if not all(claims) or parts[3].determiner == "bare":
            return None
        second = claims[1].truth
        if parts[0].single and parts[0] != PRONOUN:
            second = second.replacing(IT, parts[0].one())
        return Unlikely(Claim(call("conjoin", claims[0].truth, second), parts[0].objects()), 0.4)

    def or_is_it(self, subject: Description, first: Modifier, second: Modifier) -> Clause | None:
        return Predication(subject, Either((first, second))) if subject.single else None

    def all_but_one(self, subject: Description, predicate: Modifier) -> Unlikely | None:
        if not subject.plural and subject.determiner != "every":
            return None
        exception = Not(predicate).narrow(subject.members(), Scope(mutual=True))
        return Unlikely(Claim(call("equal", call("count", exception), 1), exception), -0.5)

    def possessing(self, subject: Description, possession: Modifier) -> Clause | Unlikely | None:
        return self.predicating(subject, None, possession)

    def existing_at(self, owner: Description, sought: Description) -> Clause | None:
        if sought.determiner in ("every", "most", "half") or sought.definite:
            return None
        placed = self.placed(owner, sought)
        return Claim(
            placed(Existence(sought.modified(Among(owner)) if owner.plural else sought).asked())
        )

    def placed(self, owner: Description, sought: Description) -> Callable[[Term], Term]:
        """A group has its members. An object has things around it: "its" is then the owner's."""
        if owner.plural:
            return lambda term: term
        if not any(anchor == PRONOUN for m in sought.modifiers for anchor in m.anchors()):
            raise NotUnderstood(
                'An object can "have" things only in a place, such as "to its left".'
            )
        return lambda term: term.replacing(IT, owner.one())

    # Properties

    def of(self, attributes: Attributes, owner: Description, made: str = "") -> Property | None:
        return Property(attributes, owner)

    def owned(self, owner: Description, attributes: Attributes) -> Property | None:
        return self.of(attributes, owner)

    def of_it(self, attributes: Attributes) -> Property | None:
        return self.of(attributes, PRONOUN)

    def of_them(self, attributes: Attributes) -> Property | None:
        return self.of(attributes, GROUP)

    def sameness(self, standard: Description | None) -> Identity:
        return lambda attributes: self.like(attributes, standard)

    def same_in(self, attributes: Attributes, standard: Description) -> Identity:
        return lambda _: self.like(attributes, standard)

    def difference(self, standard: Description | None) -> Identity:
        return lambda attributes: self.unlike(attributes, standard)

    def named(self, value: Modifier) -> Identity | None:
        return (lambda attributes: value) if isinstance(value, Has | Either | Not) else None

    def equating(self, held: Property, identity: Identity) -> Clause | Unlikely | None:
        return self.predicating(held.owner, None, unwrapped(identity(held.attributes)))

    def equating_all(self, attributes: Attributes, identity: Identity) -> Clause | Unlikely | None:
        """The objects in question are those under discussion."""
        return self.equating(Property(attributes, GROUP), identity) if attributes.plural else None

    def matching(self, held: Property, standard: Description) -> Clause | Unlikely | None:
        return self.equating(held, self.sameness(standard))
