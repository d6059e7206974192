"""The meanings of the rules in sentences.lark."""

from __future__ import annotations

from dataclasses import replace

from lark import Token, v_args

from hps.core.errors import NotUnderstood
from hps.grammar.descriptions import Description, Modifier
from hps.grammar.phrases import PRONOUN, Phrases
from hps.grammar.terms import CONTEXT, IT, MEMORY, Term, call

Property = tuple[Description, str]


@v_args(inline=True)
class Sentences(Phrases):
    # Statements

    def presenting(self, subject: Description) -> Term:
        """The statement that what a phrase describes is there."""
        if subject.determiner in ("number", "no"):
            found = call("exactly", subject.objects(stated=True), subject.number)
        elif subject.determiner == "several" or subject.plural:
            found = call("several", subject.objects(stated=True))
        else:
            found = call("alone", _indefinite(subject).one(stated=True, nearest=True))
        if subject.determiner == "every":
            raise NotUnderstood('I cannot check a statement about "all" of them.')
        if subject.determiner in ("no", "number") and not subject.anchored:
            raise NotUnderstood('To check a number I need a definite object, such as "the cube".')
        return _observed(found, subject)

    def stating(self, subject: Description, predicate: Modifier) -> Term:
        if not subject.definite:
            return self.presenting(subject.modified(predicate))
        confirmed = call("confirm", subject.one(stated=True), _holders(subject, predicate, True))
        return _observed(call("alone", confirmed), subject.modified(predicate))

    def only_one(self, nominal: Description) -> Term:
        return self.presenting(replace(nominal, determiner="number", number=1, other=False))

    # Questions

    def count(self, counted: Description, predicate: Modifier | None = None) -> Term:
        return call("count", _countable(counted.modified(predicate) if predicate else counted))

    def count_had(self, counted: Description, owner: Description, place: Modifier) -> Term:
        return call("count", _had(owner, counted.modified(place)))

    def exist(self, sought: Description) -> Term:
        return call("exist", _countable(sought))

    def exist_had(self, owner: Description, sought: Description) -> Term:
        return call("exist", _had(owner, sought))

    def whether(self, subject: Description, predicate: Modifier) -> Term:
        return call("is-among", subject.one(), _holders(subject, predicate, False))

    def query(self, asked: Property) -> Term:
        return call("query", asked[0].one(), asked[1])

    def query_of(self, attribute: Token, thing: Description) -> Term:
        return self.query(self.of(attribute, thing))

    def of_it(self, attribute: Token) -> Property:
        return self.of(attribute, PRONOUN)

    def of(self, attribute: Token, thing: Description) -> Property:
        return thing, attribute.value

    def supposing(self, supposed: Description, question: Term) -> Term:
        """In the question, "it" is the object that the condition brings up."""
        bound = question.replacing(IT, call("if-any", supposed.objects(nearest=True)))
        if supposed.determiner != "a" or bound == question:
            raise NotUnderstood('I understand "if there is a ..." before a question about "it".')
        return bound

    # Fragments

    def other_attribute(self, attribute: Token) -> Term:
        return call("swap-attribute", MEMORY, attribute.value)

    def other_direction(self, side: Token) -> Term:
        return call("swap-direction", MEMORY, side.value)

    def other_object(self, thing: Description) -> Term:
        if thing.determiner != "pronoun":
            thing = replace(thing, among=call("get-candidates", CONTEXT, MEMORY))
        return call("swap-object", MEMORY, *thing.one().inputs)


def _indefinite(subject: Description) -> Description:
    return replace(subject, determiner="a") if subject.determiner == "bare" else subject


def _observed(found: Term, subject: Description) -> Term:
    for thing in subject.introduced():
        found = call("along-with", found, thing)
    return call("observe", found)


def _holders(subject: Description, predicate: Modifier, stated: bool) -> Term:
    """The objects of which a predicate holds. "The cube is in the middle" compares cubes."""
    rivals = Description(features=subject.features if predicate.relation == "middle" else ())
    return predicate.narrow(rivals.objects(), stated)


def _countable(sought: Description) -> Term:
    """The set to count, unless counting it would answer another question than the one asked."""
    if sought.determiner in ("no", "several", "number"):
        raise NotUnderstood('I can tell whether there are any, or "how many" there are.')
    if any(modifier.relation == "middle" for modifier in sought.modifiers):
        raise NotUnderstood('"The middle" has no edge. Ask about "the thing in the middle".')
    return sought.objects()


def _had(owner: Description, sought: Description) -> Term:
    """A group has its members. An object has things around it: "its" is then the owner's."""
    if owner.plural:
        return _countable(sought.modified(Modifier("among", owner)))
    if not any(modifier.anchor == PRONOUN for modifier in sought.modifiers):
        raise NotUnderstood('An object can "have" things only in a place, such as "to its left".')
    return _countable(sought).replacing(IT, owner.one())
