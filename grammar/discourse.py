"""The meanings of the rules in discourse.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from hps.core.errors import NotUnderstood
from hps.grammar.chart import Unlikely, unwrapped
from hps.grammar.claims import Clause, Existence, Predication
from hps.grammar.clauses import Property
from hps.grammar.descriptions import GROUP, PRONOUN, Description, Modifier, Scope
from hps.grammar.modifiers import Either, Not
from hps.grammar.numbers import LAST_RESULT
from hps.grammar.predicates import Attributes
from hps.grammar.questions import Meant, Questions
from hps.grammar.terms import CONTEXT, IT, MEMORY, THEM, TOPIC, Term, call

CANDIDATES = call("get-candidates", CONTEXT, MEMORY)


class Setting(NamedTuple):
    """What is said to prepare for a move."""

    stage: Callable[[Term], Term | None]
    """The move's meaning in this setting."""
    alone: Term | None = None
    """Its own meaning, if no move follows."""


class Discourse(Questions):
    # Statements

    def statement(self, clause: Clause) -> Term:
        found = clause.stated()
        for thing in clause.introduced():
            found = call("along-with", found, thing)
        return call("observe", found)

    def doubted(self, clause: Clause) -> Term:
        """ "It isn't red, is it?" is answered as "is it red?" is."""
        if (
            isinstance(clause, Predication)
            and clause.subject.definite
            and type(clause.predicate) is Not
        ):
            clause = replace(clause, predicate=clause.predicate.denied)
        return clause.asked()

    # Settings

    def staged(self, *parts: Setting | Term) -> Term | None:
        *settings, move = parts
        for setting in reversed(settings):
            assert isinstance(setting, Setting)
            move = setting.stage(move) if isinstance(move, Term) else None  # type: ignore[assignment]
        return move if isinstance(move, Term) else None

    def lone_setting(self, setting: Setting) -> Unlikely | None:
        return setting.alone and Unlikely(setting.alone, 2.5)

    def stating(self, clause: Clause) -> Setting:
        """A statement is checked, and pronouns in the question after it refer to its objects."""

        def stage(move: Term) -> Term | None:
            found = clause.stated()
            bound = _pointing(move, found)
            if bound == move and not _continues(move):
                return move.replacing(CONTEXT, call("given", CONTEXT, found))
            return bound if bound != move else None

        return Setting(stage)

    def attending(self, topic: Description) -> Setting | None:
        if topic.determiner in ("no", "any", "most", "half") or (
            topic.head == "none" and not topic.definite
        ):
            return None
        found = (
            Existence(topic).stated() if not (topic.definite or topic.plural) else topic.members()
        )
        return Setting(lambda move: _restricted(move, found, topic.plural), call("observe", found))

    def restricting(self, group: Description) -> Setting | None:
        if not group.plural or group.determiner in ("no", "any", "most", "half"):
            return None
        return Setting(lambda move: _restricted(move, group.members(), True))

    def supposing(self, supposed: Description) -> Setting | None:
        """In the question, "it" is the object that the condition brings up."""
        if supposed.determiner != "a":
            return None

        def stage(move: Term) -> Term:
            bound = move.replacing(IT, call("if-any", supposed.objects(nearest=True)))
            if bound == move:
                raise NotUnderstood(
                    'I understand "if there is a ..." before a question about "it".'
                )
            return bound

        return Setting(stage)

    def removing(self, gone: Description) -> Setting | None:
        if gone.bound or (
            gone.determiner in ("a", "any", "no", "most", "half", "several") and not gone.parts
        ):
            return None
        rest = call("exclude", CONTEXT, gone.members())

        def change(term: Term) -> Term | None:
            if term.primitive in ("get-others", "exclude-known") and isinstance(
                term.inputs[0], Term
            ):
                return term.inputs[0].rewritten(change)  # "the remaining thing"
            return rest if term == CONTEXT else term if term in (TOPIC, THEM) else None

        return Setting(lambda move: None if _continues(move) else move.rewritten(change))

    def without_after(self, question: Term, gone: Description) -> Unlikely | None:
        setting = self.removing(gone)
        staged = setting and setting.stage(question)
        return staged and Unlikely(staged, 1.5)

    def adding(self, added: Description) -> Setting | None:
        """ "If you add two red cubes, how many cubes ...": a count of things that they are."""
        if (
            added.modifiers
            or added.determiner not in ("a", "number")
            or (added.bound and added.bound.least != added.bound.most)
        ):
            return None
        number = added.bound.least if added.bound else 1

        def stage(move: Term) -> Term | None:
            counted = move.inputs[0] if move.primitive == "count" else None
            while (
                isinstance(counted, Term)
                and counted.primitive == "filter"
                and counted.inputs[1:] in added.features
            ):
                counted = counted.inputs[0]
            return call("add", move, number) if counted == CONTEXT else None

        return Setting(stage)

    # Fragments

    def other_attribute(self, named: Attributes | str) -> Meant:
        attributes = Attributes.of(named)
        if attributes[1:]:
            return self.query(Property(attributes, GROUP if attributes.plural else PRONOUN))
        return call("swap-attribute", MEMORY, attributes[0])

    def other_direction(self, direction: str) -> Term:
        return call("swap-direction", MEMORY, direction)

    def distance(self, words: str) -> str:
        return "front" if words == "closest to" else "behind"

    def other_distance(self, direction: str) -> Term:
        """From the object that the last question measured from or, if none, from the camera."""
        end = self.other_object(Description("the", head="one").modified(self.toward(direction)))
        return call("swap-distance", MEMORY, end.inputs[1], int(direction == "behind"))

    def other_place(self, direction: str, anchor: Description) -> Term | None:
        if anchor == PRONOUN:
            return self.other_direction(direction)
        return call("swap-place", MEMORY, anchor.one(), direction) if anchor.single else None

    def other_object(self, thing: Description) -> Term:
        found = thing.within(Scope(wanted=1)) if thing.single else thing.members()
        if thing.determiner != "pronoun":
            found = _from_candidates(found)
        return call("swap-object" if thing.single else "swap-group", MEMORY, found)

    def other_thing(self, thing: Description) -> Meant:
        """A noun phrase on its own: new values for the last question, or a new object."""
        match thing:
            case Description("bare", (), (Either(options),), head="none"):  # big or small?
                attributes = {attribute for each in options for attribute, _ in each.features()}
                return self.other_attribute(*attributes) if len(attributes) == 1 else None
            case Description("bare" | "a" | "the", (_, *_), (), other=False, number=0) if (
                thing.among == CONTEXT and not thing.single
            ):
                return Unlikely(_other_kind(thing), -0.5)
            case Description("bare", plural=False, head="one" | "none") if (
                thing.other or thing.modifiers
            ):
                return self.other_object(replace(thing, determiner="the"))
        if thing.definite or (thing.determiner == "every" and not thing.features):
            return self.other_object(thing)
        sought = thing.determiner in ("a", "any", "bare") and (thing.modifiers or thing.other)
        return Unlikely(Existence(thing).asked(), 0.5) if sought or thing.bound else None

    def offered(self, place: int) -> Term:
        return call("swap-object", MEMORY, call("get-offered", MEMORY, place))

    def which_was_it(self) -> Term:
        return call("identify", LAST_RESULT, call("get-focus", CONTEXT, MEMORY, ""))

    def still_same(self, attributes: Attributes, standard: Description | None) -> Term:
        subject = PRONOUN if standard else GROUP
        return Predication(subject, unwrapped(self.like(attributes, standard))).asked()

    def terse_polar(
        self, subject: Description, floating: str | None, complement: Modifier
    ) -> Meant:
        if subject.determiner == "bare" and subject.head == "none":
            return None
        clause = self.predicating(subject, floating, complement)
        return Unlikely(unwrapped(clause).asked(), -0.2) if clause else None

    def terse_of_it(self, comparison: Modifier) -> Meant:
        return Predication(PRONOUN, comparison).asked() if any(comparison.anchors()) else None


def _other_kind(kind: Description) -> Term:
    values = call("name-value", kind.features[0][1])
    for _, value in kind.features[1:]:
        values = call("add-value", values, value)
    noun = "class" if kind.determiner == "a" else "noun"
    return call(
        "swap-kind", MEMORY, values, {"noun": noun, "one": "one"}.get(kind.head, "adjective")
    )


def _from_candidates(term: Term) -> Term:
    """A description's set, picked from what a pending question offered. Its anchors are not."""
    if term == CONTEXT:
        return CANDIDATES
    first = term.inputs[0] if term.inputs else None
    if not isinstance(first, Term) or first == MEMORY:
        return term
    if term.primitive == "recall":
        return term.replacing(CONTEXT, CANDIDATES)
    return Term(term.primitive, (_from_candidates(first), *term.inputs[1:]))


def _pointing(move: Term, found: Term) -> Term:
    """A move whose pronouns refer to the objects `found`."""
    single = found.inputs[0] if found.primitive == "alone" else None

    def change(term: Term) -> Term | None:
        first = term.inputs[0] if term.inputs else None
        if term == IT and isinstance(single, Term):
            return single
        if (
            term is move
            and move.primitive in ("query", "query-all")
            and first in (IT, THEM)
            and not single
        ):
            return call("query-shared", found, move.inputs[1])  # "..., what is that color?"
        if term == TOPIC or (
            not single and (term in (THEM, LAST_RESULT) or term.primitive == "get-focus")
        ):
            return found
        if (
            not single
            and term.primitive in ("prefer-group", "pick-group")
            and isinstance(first, Term)
        ):
            own = first.rewritten(change)
            narrowed = found if own == CONTEXT else call("intersect", own, found)
            return (
                narrowed
                if term.primitive == "prefer-group"
                else call("pick-group", narrowed, *term.inputs[1:])
            )
        if term.primitive == "swap-attribute":
            return (
                call("query", single, term.inputs[1])
                if single
                else call("query-all", found, term.inputs[1])
            )
        return None

    return move.rewritten(change)


def _restricted(move: Term, found: Term, plural: bool) -> Term | None:
    """A move about the objects `found`: by its pronouns or, if it has none, as a whole."""
    bound = _pointing(move, found)
    if bound != move:
        return bound
    if _continues(move):
        return None
    return move.replacing(CONTEXT, found if plural else call("given", CONTEXT, found))


def _continues(move: Term) -> bool:
    return move.primitive.startswith("swap-")
