"""What a step that gives a number or a truth has found, as a clause that is true either way."""

from __future__ import annotations

from typing import Any

from hps.core.plan import TANGLED, Operation, Run
from hps.nlg.descriptions import RECALLED, anchors, describe, predicate, quantity
from hps.nlg.referring import MOST_NAMED, listing, name, names
from hps.scene.objects import Objects
from hps.scene.relations import Options

ARITHMETIC = {"add": "plus", "subtract": "minus", "multiply": "times", "divide": "over"}


def finding(run: Run, operation: Operation) -> str:
    """Such as "there are 2 cubes and no spheres". Empty for a step that has no wording."""
    given: list[Any] = [run.values[slot] for slot in operation.inputs]
    sources: list[Any] = [run.plan.binders.get(slot) for slot in operation.inputs]
    output = run.values[operation.output]
    match kind := operation.primitive.name:
        case _ if operation.extent > TANGLED:
            return ""
        case "count" if (
            sources[0].primitive.name in RECALLED and 0 < output == len(given[0]) <= MOST_NAMED
        ):
            return f"{there_are(f'{output} ')[:-1]}: {names(given[0])}"
        case "count":
            return there_are(quantity(run, sources[0], output))
        case "exist" if output == bool(given[0]):
            return there_are(quantity(run, sources[0]))
        case "count-values":
            attribute = given[1] if output == 1 else run.values[0].world.plural(given[1])
            return f"the {describe(run, sources[0], True)} come in {output} {attribute}"
        case "count-pairs":
            pairs = "pair" if output == 1 else "pairs"
            return f"the {describe(run, sources[0], True)} make {output or 'no'} such {pairs}"
        case "is-among" | "confirm":
            return _membership(run, operation, given[0] in given[1])
        case "all-of" | "most-of" | "half-of":
            return _share(run, sources, given)
        case "mutually":
            words = given[1].words.removeprefix("not ").removesuffix(" as").removesuffix(" to")
            if given[1].words.startswith("not "):
                return f"{'no two' if output else 'some'} of {anchors(run, sources[0])} are {words}"
            degree = ("not ", "") if len(given[0]) == 2 else ("not all ", "all ")
            return f"{anchors(run, sources[0])} are {degree[output]}{words}"
        case "negate" | "conjoin" | "equal" | "greater-than" | "less-than" | "within" | "is-even":
            return _together([finding(run, source) for source in sources if source])
        case "add" | "subtract" | "multiply" | "divide" | "difference" | "surplus":
            counts = _together([finding(run, source) for source in sources if source])
            sum_ = (
                f"{given[0]} {ARITHMETIC[kind]} {given[1]} is {output}"
                if kind in ARITHMETIC
                else ""
            )
            if kind == "surplus":
                sum_ = f"so {output} more" if output else "so there are no more"
            return ", ".join(filter(None, (counts, sum_ or f"a difference of {output}")))
        case "most-numerous" | "least-numerous":
            return there_are(listing(quantity(run, each) for each in _options(run, sources[1])))
        case "borne-out":
            held = [each for each in _options(run, sources[1]) if run.values[each.output]]
            clauses = (_holding(run, each, sources[0]) for each in held)
            return "; ".join(clauses) or f"none of those holds of {names(given[0])}"
    return ""


def there_are(quantities: str) -> str:
    return f"there {'is' if quantities.startswith('1 ') else 'are'} {quantities}"


def _together(clauses: list[str]) -> str:
    clauses = list(dict.fromkeys(filter(None, clauses)))
    if clauses[1:] and all(
        clause.startswith("there ") and ", " not in clause for clause in clauses
    ):
        return there_are(listing(clause.split(" ", 2)[2] for clause in clauses))
    return "; ".join(clauses)


def _options(run: Run, operation: Operation) -> list[Operation]:
    """The steps that give each option's objects."""
    earlier = run.plan.sources(operation, Options)
    return [*(_options(run, earlier[0]) if earlier else ()), *run.plan.sources(operation, Objects)]


def _holding(run: Run, holders: Operation, subject: Operation) -> str:
    things = run.values[holders.output]
    plural = len(things) > 1
    return f"{names(things)} {'are' if plural else 'is'} {predicate(run, holders, subject, plural)}"


def _membership(run: Run, operation: Operation, holds: bool) -> str:
    thing, source = run.values[operation.inputs[0]], run.plan.binders[operation.inputs[1]]
    asked = run.values[source.inputs[1]] if source.primitive.name == "filter" else ""
    described = predicate(run, source, None)
    if holds:
        return f"{name(thing, asked)} is {described}"
    if asked and run.plan.binders[source.inputs[0]].primitive.name == "get-context":
        actual = thing[asked] if asked != thing.scene.world.noun else f"a {thing[asked]}"
        return f"{name(thing, asked)} is {actual}, not {described}"
    return f"{name(thing)} is not {described}".replace(" not not ", " ")


def _share(run: Run, sources: list[Operation], given: list[Objects]) -> str:
    """Such as "2 of the 3 cubes are red"."""
    subject, holding = given[0], [thing for thing in given[0] if thing in given[1]]
    if sources[1].primitive.name == "alone" or not subject:  # "is it the only cube?"
        return there_are(quantity(run, sources[0])) + (f": {names(subject)}" if subject else "")
    plural = len(holding) != 1 and len(subject) > 1
    said = predicate(run, sources[1], sources[0], plural)
    if len(subject) == 1:
        return f"{names(subject)} is {'' if holding else 'not '}{said}"
    if len(subject) == len(holding) == 2:
        return f"{names(subject)} are both {said}"
    described = describe(run, sources[0], True).removesuffix(" among them")
    whole = f"the {len(subject)} {'things' if ' or ' in described else described}"
    part = "all" if len(holding) == len(subject) else len(holding) or "none"
    return f"{part} of {whole} {'are' if plural else 'is'} {said}"
