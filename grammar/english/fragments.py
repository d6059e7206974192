"""The meanings of the rules in fragments.lark."""

from __future__ import annotations

from dataclasses import replace

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import clauses, comparisons, costs, phrases, places, questions
from hps.grammar.english.clauses import Property
from hps.grammar.english.comparisons import Attributes
from hps.grammar.english.counting import LAST_RESULT
from hps.grammar.english.frequencies import Meant
from hps.grammar.semantics.claims import Existence, Predication
from hps.grammar.semantics.descriptions import (
    GROUP,
    PRONOUN,
    THE_ONE,
    Description,
    Feature,
    Modifier,
    Scope,
    settled,
)
from hps.grammar.semantics.modifiers import Added, Among, Either, Has, Made, Not, Related
from hps.grammar.semantics.terms import CONTEXT, MEMORY, Term, call
from hps.scene.world import World

CANDIDATES = call("get-candidates", CONTEXT, MEMORY)


def other_attribute(world: World, named: Attributes | str) -> Meant:
    attributes = Attributes.of(named)
    if attributes[1:] or attributes.plural:
        return questions.query(world, Property(attributes, GROUP if attributes.plural else PRONOUN))
    return call("swap-attribute", MEMORY, attributes[0])


def other_direction(direction: str) -> Term:
    return call("swap-direction", MEMORY, direction)


def nearness() -> str:
    return "front"


def farness() -> str:
    return "behind"


def other_distance(world: World, direction: str) -> Term:
    """From the object that the last question measured from or, if none, from the camera."""
    end = other_object(THE_ONE.modified(places.toward(direction))).inputs[1]
    if direction not in world.geometry.directions:
        end = call("exclude", CONTEXT, CONTEXT)
    return call("swap-distance", MEMORY, end, int(direction == "behind"))


def other_place(direction: str, anchor: Description) -> Term | None:
    if anchor == PRONOUN:
        return other_direction(direction)
    return call("swap-place", MEMORY, anchor.one(), direction) if anchor.single else None


def other_object(thing: Description) -> Term:
    found = thing.within(Scope(wanted=1)) if thing.single else thing.members()
    if thing.determiner != "pronoun":
        found = _from_candidates(found)
    return call("swap-object" if thing.single else "swap-group", MEMORY, found)


def other_thing(world: World, thing: Description) -> Meant:
    """A noun phrase on its own: new values for the last question, or a new object."""
    if _is_added(thing):
        form = "adjective" if thing.head == "none" else thing.head
        such = replace(thing, determiner="bare", head="noun").objects()
        return Unlikely(call("swap-description", MEMORY, such, form), costs.NEW_KIND)
    match thing:
        case Description("bare", (), (Either(options),), head="none"):  # big or small?
            attributes = {attribute for each in options for attribute, _ in each.features()}
            return other_attribute(world, *attributes) if len(attributes) == 1 else None
        case Description("any", parts=(_, *_)) if not any(
            p.definite or p.plural for p in thing.parts
        ):
            attributes = {attribute for part in thing.parts for attribute in part.given}
            return other_attribute(world, *attributes) if len(attributes) == 1 else None
        case Description("bare" | "a" | "the", (_, *_), (), other=False, number=0) if (
            thing.among == CONTEXT and not thing.single
        ):
            return Unlikely(_other_kind(thing), costs.NEW_KIND)
        case Description("bare", (_, *_), (Related() as place,), False, False, head="one"):
            subject = replace(thing, determiner="the", modifiers=())
            return Predication(subject, place).asked()  # red one left of green one?
        case Description("bare", plural=False) if thing.other or (
            thing.head != "noun" and thing.modifiers
        ):
            return other_object(replace(thing, determiner="the"))
    if thing.definite or (thing.determiner == "every" and not thing.features):
        return other_object(thing)
    sought = thing.determiner in ("a", "any", "bare") and (thing.modifiers or thing.other)
    return Unlikely(Existence(thing).asked(), costs.BARE_EXISTENCE) if sought else None


def other_than(thing: Description) -> Meant:
    return other_object(THE_ONE.modified(Not(Among(replace(thing, determiner="bare")))))


def latter(world: World, denied: Description, meant: Description) -> Meant:
    return former(world, meant, denied)


def former(world: World, meant: Description, denied: Description) -> Meant:
    """ "The cube, not the ball" names two things. "The cube not red" names one."""
    parallel = meant.definite == denied.definite and meant.head == denied.head
    found = (parallel or denied.definite) and meant.determiner != "pronoun"
    chosen = other_thing(world, meant) if found and not meant.modifiers else None
    return chosen and Unlikely(unwrapped(chosen), costs.CONTRAST)


def identifying(thing: Description) -> Meant:
    if not (thing.single and thing.head == "one") or thing.only or thing.determiner != "the":
        return None
    found = _from_candidates(thing.within(Scope(wanted=1)))
    return Unlikely(call("swap-referent", MEMORY, found), costs.IDENTIFICATION)


def offered(place: int) -> Term:
    return call("swap-object", MEMORY, call("get-offered", MEMORY, place))


def which_was_it() -> Term:
    return call("identify", LAST_RESULT, call("get-focus", CONTEXT, MEMORY, ""))


def still_same(attributes: Attributes, standard: Description | None) -> Term:
    subject = PRONOUN if standard else GROUP
    return Predication(subject, unwrapped(comparisons.like(attributes, standard))).asked()


def terse_polar(subject: Description, floating: str | None, complement: Modifier) -> Meant:
    if subject.determiner == "bare" and subject.head == "none":
        return None
    if subject == PRONOUN and isinstance(complement, Among) and complement.group.modifiers:
        return None
    clause = clauses.predicating(subject, floating, complement)
    attaches = complement.order > 2 or isinstance(complement, Made)
    names = subject.determiner == "the" and attaches  # the cube furthest left
    return (
        Unlikely(
            unwrapped(clause).asked(), costs.VERBLESS_NAME if names else costs.VERBLESS_QUESTION
        )
        if clause
        else None
    )


def of_it_unspoken(quality: Modifier, other: Modifier | None) -> Term:
    return Predication(PRONOUN, Either((quality, other)) if other else quality).asked()


def other_subject(thing: Description) -> Meant:
    """ "Is the shiny ball?" hardly asks whether "the shiny" is a ball."""
    return Unlikely(
        call("swap-subject", MEMORY, thing.members()), costs.NEW_SUBJECT * (thing.head != "none")
    )


def both_so(feature: Feature | None) -> Term | None:
    return Predication(phrases.both_of_them(), Has((feature,))).asked() if feature else None


def terse_of_it(comparison: Modifier) -> Meant:
    return Predication(PRONOUN, comparison).asked() if any(comparison.anchors()) else None


def _is_added(thing: Description) -> bool:
    """Whether a phrase has only values and plug-ins' modifiers: "heavy red ones"."""
    plain = thing.determiner in ("bare", "a") and thing.among == CONTEXT and not thing.other
    return plain and {type(modifier) for modifier in thing.modifiers} == {Added}


def _other_kind(kind: Description) -> Term:
    first, *rest = (call("name-feature", *settled(feature)) for feature in kind.features)
    values = call("name-value", first)
    for value in rest:
        values = call("add-value", values, value)
    if kind.head == "none":
        form = "adjective"
    elif kind.determiner == "a" and kind.head == "noun":
        form = "class"
    else:
        form = kind.head if kind.plural else f"single-{kind.head}"
    return call("swap-kind", MEMORY, values, form)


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
