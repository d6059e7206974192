"""The meanings of the rules in discourse.lark."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from hps.core.errors import NotUnderstood
from hps.grammar.engine.chart import Unlikely
from hps.grammar.english import costs, nouns
from hps.grammar.english.amounts import Amount
from hps.grammar.english.counting import LAST_RESULT
from hps.grammar.english.places import with_article
from hps.grammar.semantics.claims import Claim, Clause, Existence, Predication
from hps.grammar.semantics.descriptions import UNBOUNDED, Bound, Description, Scope
from hps.grammar.semantics.modifiers import Not, Related
from hps.grammar.semantics.terms import CONTEXT, IT, MEMORY, THEM, TOPIC, Term, call


class Setting(NamedTuple):
    """What is said to prepare for a move."""

    stage: Callable[[Term], Term | None]
    """The move's meaning in this setting."""
    alone: Term | None = None
    """Its own meaning, if no move follows."""


# Statements


def statement(clause: Clause) -> Term:
    found = clause.stated()
    for thing in clause.introduced():
        found = call("along-with", found, thing)
    return call("observe", found)


def doubted(clause: Clause) -> Term:
    """ "It isn't red, is it?" is answered as "is it red?" is."""
    if (
        isinstance(clause, Predication)
        and clause.subject.definite
        and type(clause.predicate) is Not
    ):
        clause = replace(clause, predicate=clause.predicate.denied)
    return clause.asked()


# Settings


def staged(*parts: Setting | Term) -> Term | None:
    *settings, move = parts
    for setting in reversed(settings):
        assert isinstance(setting, Setting)
        move = setting.stage(move) if isinstance(move, Term) else None  # type: ignore[assignment]
    return move if isinstance(move, Term) else None


def run_on(setting: Setting, move: Term) -> Unlikely | None:
    """With no mark between them, two parts are less likely than one."""
    staged = setting.stage(move) if move.primitive != "observe" else None
    relative = move.primitive == "identify"  # "there is a cube which is red" only states
    return Unlikely(staged, costs.RUN_ON + costs.RUN_ON_RELATIVE * relative) if staged else None


def run_on_about(setting: Setting, fragment: Term) -> Unlikely | None:
    """After a statement, the words of a fragment would rather be its own last ones."""
    return run_on(setting, fragment) if setting.alone else None


def afterthought(question: Term, meant: Description) -> Unlikely | None:
    bound = _pointing(question, meant.members())
    return Unlikely(bound, costs.AFTERTHOUGHT) if bound != question else None


def remarked_on(question: Term, liked: Description) -> Term | None:
    return question if liked.determiner == "bare" else None


def lone_setting(setting: Setting) -> Unlikely | None:
    return setting.alone and Unlikely(setting.alone, costs.LONE_SETTING)


def stating(clause: Clause) -> Setting:
    """A statement is checked, and pronouns in the question after it refer to its objects."""

    def stage(move: Term) -> Term | None:
        found = _partner(clause) or clause.stated()
        bound = move
        if isinstance(clause, Claim) or _partner(clause):  # the other one, the one that isn't
            rest = ("get-others", "get-verdict")
            bound = move.rewritten(lambda term: found if term.primitive in rest else None)
        elif found.primitive == "alone":
            bound = move.rewritten(lambda term: _other_than(term, found))
        bound = _pointing(bound, found)
        if bound == move and not _continues(move):
            return move.replacing(CONTEXT, call("given", CONTEXT, found))
        return bound if bound != move else None

    return Setting(stage)


def attending(topic: Description) -> Setting | None:
    if topic.determiner in ("no", "any", "most", "half") or topic == nouns.one():
        return None
    if topic.head == "none" and not topic.definite:  # ooh, shiny!
        if not topic.features or topic.modifiers:
            return None
        topic = replace(topic, head="noun", plural=True)
    topic = with_article(topic)
    found = Existence(topic).stated() if not (topic.definite or topic.plural) else topic.members()
    return Setting(lambda move: _restricted(move, found, False), call("observe", found))


def restricting(group: Description) -> Setting | None:
    if not group.plural or group.determiner in ("no", "any", "most", "half"):
        return None
    return Setting(lambda move: _restricted(move, group.members(), True))


def supposing(supposed: Description) -> Setting | None:
    """In the question, "it" is the object that the condition brings up."""
    if supposed.determiner != "a":
        return None

    def stage(move: Term) -> Term:
        bound = move.replacing(IT, call("if-any", supposed.objects(nearest=True)))
        if bound == move:
            raise NotUnderstood('I understand "if there is a ..." before a question about "it".')
        return bound

    return Setting(stage)


def removing(gone: Description) -> Setting | None:
    if gone.determiner in ("a", "number"):
        return _changing(gone, "subtract")
    if gone.bound or (
        gone.determiner in ("a", "any", "no", "most", "half", "several") and not gone.parts
    ):
        return None
    rest = call("exclude", CONTEXT, gone.members())

    def change(term: Term) -> Term | None:
        if term.primitive in ("get-others", "exclude-known") and isinstance(term.inputs[0], Term):
            return term.inputs[0].rewritten(change)  # "the remaining thing"
        if term == THEM or term.primitive == "get-focus":
            return call("exclude", term, gone.members())
        return rest if term == CONTEXT else term if term == TOPIC else None

    return Setting(lambda move: None if _continues(move) else move.rewritten(change))


def deducting(amount: Amount) -> Setting:
    return Setting(
        lambda move: call("subtract", move, amount.number) if move.primitive == "count" else None
    )


def staged_after(question: Term, condition: Setting) -> Unlikely | None:
    staged = condition.stage(question)
    return Unlikely(staged, costs.CONDITION_LAST) if staged else None


def adding(added: Description) -> Setting | None:
    return _changing(added, "add")


def _changing(added: Description, operation: str) -> Setting | None:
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
        if counted != CONTEXT:
            return None
        if operation == "subtract":  # there must be that many to take
            enough = Existence(replace(added, determiner="number", bound=Bound(number, UNBOUNDED)))
            move = move.replacing(CONTEXT, call("given", CONTEXT, enough.stated()))
        return call(operation, move, number)

    return Setting(stage)


def _partner(clause: Clause) -> Term | None:
    """After "the cube has the same color as another thing", talk turns to that other thing."""
    match clause:
        case Predication(subject, Related(relation, Description("a", other=True) as anchor)) if (
            subject.single
        ):
            others = Related(call("converse", relation), subject)
            return call(
                "alone",
                call("some", others.narrow(replace(anchor, other=False).objects(), Scope())),
            )
    return None


def _other_than(term: Term, found: Term) -> Term | None:
    """After "one of them is green", "the other" is other than that one."""
    if term.primitive != "get-others":
        return None
    return call("exclude", call("prefer-group", term.inputs[0], MEMORY), found)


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


def _restricted(move: Term, found: Term, wholly: bool) -> Term | None:
    """A move about the objects `found`: by its pronouns or, if it has none, perhaps `wholly`."""
    bound = _pointing(move, found)
    if bound != move:
        return bound
    if _continues(move):
        return None
    return move.replacing(CONTEXT, found if wholly else call("given", CONTEXT, found))


def _continues(move: Term) -> bool:
    return move.primitive.startswith("swap-")
