"""Replies as sentences. Each names the object that it is about."""

from __future__ import annotations

from collections.abc import Sequence

from hps.core.objects import Object, Objects
from hps.core.plan import Operation, Run
from hps.dialogue.naming import describe, indefinite, listing, name
from hps.dialogue.readings import Outcome

MOST_NAMED = 4


def success(outcomes: Sequence[Outcome]) -> str:
    """The reply for outcomes that all give the same answer."""
    _, _, run, answer = outcomes[0]
    last = run.plan.last
    inputs = [run.values[slot] for slot in last.inputs]
    if run.failed:
        return f"None: {_quantity(run, run.failed)}."
    if answer is None:
        topics = list(dict.fromkeys(each.run.result for each in outcomes))
        if not topics[0]:
            return "Noted."
        if len(topics) > MOST_NAMED:
            return f"Noted. That fits the picture in {len(topics)} ways."
        return f"Noted: {', or '.join(listing(map(name, topic)) for topic in topics)}."
    match last.primitive.name:
        case "query":
            things = list(
                dict.fromkeys(each.run.values[each.run.plan.last.inputs[0]] for each in outcomes)
            )
            subject = listing([name(thing, inputs[1]) for thing in things if thing])
            value = str(answer)
            if inputs[1] == [*inputs[0].scene.schema][-1]:
                value = f"{value}s" if len(things) > 1 else indefinite(value)
            return _sentence(f"{subject} {'are' if len(things) > 1 else 'is'} {value}")
        case "count":
            return _sentence(_quantity(run, last, answer))
        case "exist" if answer == ("yes" if inputs[0] else "no"):
            return _sentence(f"{answer}, {_quantity(run, last)}")
        case "is-among":
            return _sentence(f"{answer}, {_membership(run, last, answer == 'yes')}")
    said = listing(answer or ["none"]) if isinstance(answer, list) else answer
    about = [name(value) for value in inputs if isinstance(value, Object)]
    return f"For {listing(about)}, the answer is {said}." if about else f"The answer is {said}."


def failure(run: Run) -> str:
    """Why a run failed, and what is there instead."""
    assert run.failed and run.failure
    if message := str(run.failure):
        return message
    if run.failed.primitive.name == "confirm":
        return _sentence(f"no, {_membership(run, run.failed, False)}")
    if not run.plan.sources(run.failed, Objects):
        return f"The step {run.failed.primitive.name} found nothing."
    reason = _quantity(run, run.failed) + _instead(run, run.failed)
    return _sentence(f"no, {reason}" if run.failure.status == "contradicted" else reason)


def which(candidates: Objects) -> str:
    if not candidates:
        return "That depends on which objects you meant earlier. Please name one again."
    return f"Which do you mean: {listing(map(name, candidates), 'or')}?"


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _quantity(run: Run, operation: Operation, number: object = None) -> str:
    """Such as "there are 2 cubes", of the set that goes into a step."""
    sources = run.plan.sources(operation, Objects)
    if not sources:
        return "there is nothing"
    number = len(run.values[sources[0].output]) if number is None else number
    plural = number != 1 and (number != 0 or operation.primitive.name in ("count", "exist"))
    return f"there {'are' if plural else 'is'} {number or 'no'} {describe(run, sources[0], plural)}"


def _membership(run: Run, operation: Operation, holds: bool) -> str:
    thing, source = run.values[operation.inputs[0]], run.plan.binders[operation.inputs[1]]
    asked = run.values[source.inputs[1]] if source.primitive.name == "filter" else ""
    words = describe(run, source, plural=False).split()
    if "thing" in words:  # "is red", not "is a red thing"
        words.remove("thing")
        described = " ".join(words) or "there"
    else:
        described = indefinite(" ".join(words))
    if holds:
        return f"{name(thing, asked)} is {described}"
    return f"{name(thing)} is not {described}"


def _instead(run: Run, operation: Operation) -> str:
    """The objects that came closest to an empty set: those left before the step that emptied it."""
    while sources := run.plan.sources(operation, Objects):
        source = sources[-1 if operation.primitive.name == "recall" else 0]
        if near := run.values[source.output]:
            if operation is run.failed or source.primitive.name == "get-context":
                break
            return f". I see {listing(map(name, near))}" if len(near) <= MOST_NAMED else ""
        operation = source
    return ""
