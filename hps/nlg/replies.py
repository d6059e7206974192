"""Replies as sentences. Each names the object that it is about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hps.core.network import Network
from hps.core.plan import Run
from hps.core.primitive import Status
from hps.nlg.referring import name, names
from hps.nlg.steps import WordedStep
from hps.primitives.attributes import variety
from hps.primitives.wording import MOST_NAMED, listing, there_are
from hps.scene.objects import Object, Objects

if TYPE_CHECKING:
    from hps.dialogue.readings import Outcome


def success(outcomes: Sequence[Outcome]) -> str:
    """The reply for outcomes that all give the same answer."""
    _, _, run, answer = outcomes[0]
    if run.failed:
        return f"None: {_quantity(WordedStep(run, run.failed))}."
    if answer is None:
        return _noted(list(dict.fromkeys(each.run.result for each in outcomes)))
    said = listing(answer or ["none"]) if isinstance(answer, list) else str(answer)
    agreeing = [WordedStep(each.run, each.run.plan.last) for each in outcomes]
    last = WordedStep(run, run.plan.last, answer=said, agreeing=agreeing)
    if reply := last.say(run.plan.last.primitive.wording.replies):
        return sentence(reply)
    if found := last.finding():
        lead = "" if isinstance(answer, int | float) else f"{said}{':,'[said in ('yes', 'no')]} "
        return sentence(lead + found)
    about = [name(value) for value in last.given if isinstance(value, Object)]
    about = about or [
        names(each.topic)
        for each in [outcomes[0].continued().memory.last]
        if each and 0 < len(each.topic) <= MOST_NAMED
    ]
    return f"For {listing(about)}, the answer is {said}." if about else f"The answer is {said}."


def failure(run: Run) -> str:
    """Why a run failed, and what is there instead."""
    assert run.failed and run.failure
    if message := str(run.failure):
        return message
    failed, contradicted = WordedStep(run, run.failed), run.failure.status is Status.CONTRADICTED
    if own := failed.say(run.failed.primitive.wording.fails):
        reason = own
    elif failed.sources(Objects):
        reason = _quantity(failed) + _instead(failed)
    elif run.failed.primitive.result is Network:
        return "There is no such thing."
    else:
        return f"The step {failed.primitive} found nothing."
    return sentence(f"no, {reason}" if contradicted else reason)


def which(candidates: Objects) -> str:
    if not candidates:
        return "That depends on which objects you meant earlier. Please name one again."
    return f"Which do you mean: {listing(map(name, candidates), 'or')}?"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _noted(topics: Sequence[Objects]) -> str:
    if not topics[0]:
        return "Noted."
    if len(topics) > MOST_NAMED:
        return f"Noted. That fits the picture in {len(topics)} ways."
    return f"Noted: {', or '.join(listing(map(name, topic)) for topic in topics)}."


def _quantity(step: WordedStep) -> str:
    """Such as "there are 2 cubes", of the set that goes into a step."""
    if not (sets := step.sources(Objects)):
        return "there is nothing"
    if sets[0].output or step.operation.primitive.result is not Object:
        return there_are(sets[0].quantity())
    return f"there is no {sets[0].describe(plural=False)}"


def _instead(step: WordedStep) -> str:
    """What comes closest to an empty set: the objects that lack just one of its values, or else
    those left before the step that emptied it."""
    chain, things, world = [step], step.scene.objects, step.scene.world
    while earlier := chain[-1].narrowed():
        chain.append(earlier)
    if chain[1].output or not things:
        return ""
    wanted = [each.given[1:] for each in chain if each.primitive == "filter"]
    left = next((each.output for each in chain[1:] if each.output), things)
    lacking = {thing: sum(not thing.has(*each) for each in wanted) for thing in things}
    if all(lacking.values()):
        left = [thing for thing in things if lacking[thing] == 1] or left
    if len(left) <= MOST_NAMED or len(left) < min(len(things), 3 * MOST_NAMED):
        return f". I see {listing(map(name, left))}"
    attribute = wanted[0][0] if wanted else world.noun
    if attribute in world.optional or len({thing[attribute] for thing in things}) > 3 * MOST_NAMED:
        return ""
    return f". The {world.noun_phrase({}, True)} are {variety(things, attribute)}"
