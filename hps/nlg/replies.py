"""Replies as sentences. Each names the object that it is about."""

from __future__ import annotations

from collections.abc import Sequence

from hps.core.plan import Operation, Run
from hps.dialogue.readings import Outcome
from hps.nlg.descriptions import describe, quantity
from hps.nlg.findings import finding, there_are
from hps.nlg.referring import MOST_NAMED, indefinite, listing, name, names
from hps.scene.objects import Object, Objects


def success(outcomes: Sequence[Outcome]) -> str:
    """The reply for outcomes that all give the same answer."""
    _, _, run, answer = outcomes[0]
    last = run.plan.last
    inputs = [run.values[slot] for slot in last.inputs]
    if run.failed:
        return f"None: {_quantity(run, run.failed)}."
    if answer is None:
        return _noted(list(dict.fromkeys(each.run.result for each in outcomes)))
    said = listing(answer or ["none"]) if isinstance(answer, list) else str(answer)
    match last.primitive.name:
        case "query":
            meant = (each.run.values[each.run.plan.last.inputs[0]] for each in outcomes)
            return sentence(_having(list(dict.fromkeys(filter(None, meant))), inputs[1], said))
        case "query-all" | "query-shared":
            return sentence(_values(run, last, said))
        case "query-absent":
            among = describe(run, run.plan.binders[last.inputs[0]], plural=True)
            missing = f"no {inputs[1]}" if answer == "none" else said
            verb = "are" if isinstance(answer, list) else "is"
            return sentence(f"{missing} {verb} missing among the {among}")
        case "identify":
            return sentence(names(inputs[0]))
        case "in-common":
            return sentence(f"{names(inputs[0])} have {said if answer else 'nothing'} in common")
    if found := finding(run, last):
        leads = answer in ("yes", "no") or not isinstance(answer, int | float)
        return sentence(
            f"{said}{',' if answer in ('yes', 'no') else ':'} {found}" if leads else found
        )
    about = [name(value) for value in inputs if isinstance(value, Object)]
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
    failed = run.failed
    if failed.primitive.name in ("confirm", "insist"):
        claim = (
            failed if failed.primitive.name == "confirm" else run.plan.binders.get(failed.inputs[1])
        )
        return sentence(f"no, {(claim and finding(run, claim)) or 'that is not so'}")
    if not run.plan.sources(failed, Objects):
        return (
            "There is no such thing."
            if failed.primitive.name.startswith("swap-")
            else f"The step {failed.primitive.name} found nothing."
        )
    reason = _quantity(run, failed) + _instead(run, failed)
    if failed.primitive.name == "pick-group" and len(run.values[failed.inputs[0]]) > (
        number := run.values[failed.inputs[2]]
    ):
        reason += f", and I cannot tell which {number} you mean"
    return sentence(f"no, {reason}" if run.failure.status == "contradicted" else reason)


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


def _having(things: Sequence[Object], attribute: str, value: str) -> str:
    world = things[0].scene.world
    if attribute == world.noun:
        value = world.plural(value) if things[1:] else indefinite(value)
    return f"{listing(name(t, attribute) for t in things)} {'are' if things[1:] else 'is'} {value}"


def _values(run: Run, asking: Operation, said: str) -> str:
    """What values several objects have."""
    things, attribute = (run.values[slot] for slot in asking.inputs)
    source = run.plan.binders[asking.inputs[0]]
    if source.primitive.name in ("commonest", "rarest"):
        among = describe(run, run.plan.binders[source.inputs[0]], plural=True)
        extent = "most" if source.primitive.name == "commonest" else "least"
        verb = "are equally the" if " and " in said else "is the"
        return f"{said} {verb} {extent} common {attribute} among the {among}"
    if len(things) > MOST_NAMED:
        described = describe(run, source, True).removesuffix(" among them")
        return f"the {len(things)} {described} are {_variety(things, attribute)}"
    groups: dict[str, list[Object]] = {}
    for thing in things:
        groups.setdefault(thing[attribute], []).append(thing)
    return "; ".join(_having(members, attribute, value) for value, members in groups.items())


def _quantity(run: Run, operation: Operation) -> str:
    """Such as "there are 2 cubes", of the set that goes into a step."""
    sources = run.plan.sources(operation, Objects)
    if not sources:
        return "there is nothing"
    if run.values[sources[0].output] or operation.primitive.result is not Object:
        return there_are(quantity(run, sources[0]))
    return f"there is no {describe(run, sources[0], plural=False)}"


def _variety(things: Sequence[Object], attribute: str) -> str:
    """Such as "blue and red", or "cubes and spheres"."""
    world = things[0].scene.world
    values = sorted({thing[attribute] for thing in things})
    return listing(map(world.plural, values) if attribute == world.noun else values)


def _instead(run: Run, operation: Operation) -> str:
    """What comes closest to an empty set: the objects that lack just one of its values, or else
    those left before the step that emptied it."""
    chain = [operation]
    while sources := run.plan.sources(chain[-1], Objects):
        chain.append(sources[-1 if chain[-1].primitive.name == "recall" else 0])
    things: Objects = run.values[0].objects
    if run.values[chain[1].output] or not things:
        return ""
    wanted = [op.call.inputs[1:] for op in chain if op.primitive.name == "filter"]
    left = next((run.values[op.output] for op in chain[1:] if run.values[op.output]), things)
    if not any(all(o[str(a)] == v for a, v in wanted) for o in things):
        near = [o for o in things if sum(o[str(a)] != v for a, v in wanted) == 1]
        left = near or left
    if len(left) <= MOST_NAMED or len(left) < len(things):
        return f". I see {listing(map(name, left))}"
    attribute = str(wanted[0][0]) if wanted else things[0].scene.world.noun
    return f". The things are {_variety(things, attribute)}"
