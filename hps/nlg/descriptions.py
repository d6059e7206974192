"""Putting a step's set into words, as the utterance described it: "red cubes left of the ball"."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from hps.core.plan import TANGLED, Operation, Run
from hps.nlg.referring import ENDS, indefinite, name, names, noun_phrase
from hps.primitives.relations import models_of
from hps.scene.objects import Object, Objects
from hps.worlds.clevr.constants import PLACES, SIDES

SILENT = frozenset(
    [
        *("get-context", "get-candidates", "prefer-known", "prefer-group", "pick-group"),
        *("exactly", "several", "presuppose", "given", "insist", "observe"),
    ]
)
"""Steps that add nothing to a description."""
RECALLED = frozenset(["find-in-context", "get-objects", "get-focus", "get-verdict", "get-offered"])
ORDINALS = {1: "", 2: "second ", 3: "third ", 4: "fourth ", 5: "fifth "}


@dataclass
class Phrase:
    values: dict[str, str] = field(default_factory=dict)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def describe(run: Run, source: Operation, plural: bool, stop: Operation | None = None) -> str:
    """The set that a step gives. What the step `stop` and those before it say is left out."""
    if source.extent > TANGLED:
        return "such things" if plural else "such thing"
    phrase = Phrase()
    operation: Operation | None = source
    while operation and operation is not stop:
        feeding = run.plan.sources(operation, Objects)
        if operation.primitive.name == "union":
            shared = _fork(run, *feeding) if len(feeding) == 2 else None
            if operation is source and (shared is None or shared.primitive.name == "get-context"):
                return " or ".join(_members(run, each, plural, stop) for each in feeding)
            options = " or ".join(predicate(run, each, shared) for each in feeding)
            phrase.after.append(f"that {_are(plural)} {options}")
            operation = shared
            continue
        _add(run, operation, phrase, plural)
        operation = feeding[-1 if operation.primitive.name == "recall" else 0] if feeding else None
    nominal = noun_phrase(phrase.values, run.values[0].world, plural)
    return " ".join([*dict.fromkeys(phrase.before), nominal, *reversed(phrase.after)])


def predicate(run: Run, source: Operation, stop: Operation | None, plural: bool = False) -> str:
    """The same as something that objects are: "red", "a cube", "left of the ball"."""
    if source.primitive.name == "alone" or source.primitive.name in RECALLED:
        return names(run.values[source.output] or ())
    if source.primitive.name == "union" and source.extent <= TANGLED:
        return " or ".join(
            predicate(run, each, stop, plural) for each in run.plan.sources(source, Objects)
        )
    words = describe(run, source, plural, stop).split()
    generic = "things" if plural else "thing"
    if generic not in words[:5] or words[0] in (*ENDS.values(), "other"):
        definite = words[0] in ENDS.values()
        return (
            f"the {' '.join(words)}"
            if definite
            else " ".join(words)
            if plural
            else indefinite(" ".join(words))
        )
    at = words.index(generic)
    rest = words[at + 1 :]
    rest = rest[2:] if rest[:1] == ["that"] else rest
    return " and ".join(filter(None, (" ".join(words[:at]), " ".join(rest)))) or "there"


def _members(run: Run, source: Operation, plural: bool, stop: Operation | None) -> str:
    if source.primitive.name == "alone":
        return names(run.values[source.output] or ())
    return describe(run, source, plural, stop)


def anchors(run: Run, source: Operation, quantity: str = "") -> str:
    """The objects that a step relates others to."""
    value = run.values[source.output]
    if run.failed and source.primitive.name == "some":  # it failed for every one of them
        return indefinite(describe(run, run.plan.binders[source.inputs[0]], plural=False))
    if isinstance(value, Object):
        return name(value)
    if value and (len(value) == 1 or (len(value) == 2 and quantity in ("", "all the"))):
        return names(value)
    return f"{quantity or 'the'} {describe(run, source, quantity != 'any')}"


def measured(run: Run, source: Operation) -> str:
    """A measure's superlative, with what it is taken from."""
    origin = source
    while origin.primitive.name == "reverse":
        origin = run.plan.binders[origin.inputs[0]]
    taken_from = run.plan.sources(origin, Object, Objects)
    return " ".join([run.values[source.output].superlative, *(anchors(run, s) for s in taken_from)])


def _add(run: Run, operation: Operation, phrase: Phrase, plural: bool) -> None:
    given: list[Any] = [run.values[slot] for slot in operation.inputs]
    sources: list[Any] = [run.plan.binders.get(slot) for slot in operation.inputs]
    after, that = phrase.after.append, f"that {_are(plural)}"
    match kind := operation.primitive.name:
        case "filter":
            if phrase.values.setdefault(given[1], given[2]) != given[2]:
                after(f"{that} also {given[2]}")
        case "valued-as" if given[1]:
            phrase.values[given[2]] = given[1][0][given[2]]
        case "unheard-of":
            phrase.values[run.values[0].world.noun] = given[1]
        case "relate" | "next-in":
            after(f"{PLACES[given[2]]} {anchors(run, sources[1])}")
        case "same":
            after(f"of the same {given[2]} as {name(given[1], given[2])}")
        case "to-any" | "to-all" | "to-some":
            after(f"{given[2].words} {_quantified(run, kind, sources, given)}")
        case "alike":
            last = given[1].last
            model = name(last.topic[0]) if last and len(last.topic) == 1 else "another"
            after(f"{given[2].words} {model}")
        case "unlike":
            models = models_of(given[1], given[2])
            after(f"not {given[2].words} {name(models[0]) if models else 'the others'}")
        case "intersect" if sources[1].primitive.name == "extreme" and not run.plan.sources(
            run.plan.binders[sources[1].inputs[0]], Objects
        ):
            after(f"at the extreme {SIDES[run.values[sources[1].inputs[1]]]}")
        case "intersect":
            after(
                f"among {anchors(run, sources[1])}"
                if given[1]
                else f"{that} {predicate(run, sources[1], None, plural)}"
            )
        case "exclude" if sources[1].primitive.name in RECALLED:
            after(f"other than {names(given[1] or ())}")
        case "exclude":
            after(f"{that} not {predicate(run, sources[1], sources[0], plural)}")
        case "extreme":
            phrase.before.append(ENDS[given[1]])
        case "middle":
            after("in the middle")
        case "region":
            after(f"{'on' if given[1] in ('left', 'right') else 'at'} the {SIDES[given[1]]}")
        case "between" | "most-between":
            after(f"between {anchors(run, sources[1])}")
        case "best" | "ranked":
            place = ORDINALS.get(given[2], f"{given[2]}th ") if kind == "ranked" else ""
            after(f"{that} {place}{measured(run, sources[1])}")
        case "commonest" | "rarest":
            after(f"of the {'most' if kind == 'commonest' else 'least'} common {given[1]}")
        case "half-having":
            after(f"of a {given[1]} that half of them have")
        case "odd-one":
            after("unlike the others")
        case "exclude-known" | "get-others":
            phrase.before.append("other")
        case "alone":
            after(f"{that} {name(given[0])}")
        case _ if kind in RECALLED:
            if len(run.values[operation.output] or ()) < len(run.values[0]):
                after("among them")
        case _ if kind not in SILENT and kind != "recall":
            phrase.before.append("such")


def _quantified(run: Run, kind: str, sources: list[Operation], given: list[Any]) -> str:
    if kind == "to-some":
        least, most = given[3:]
        number = (
            f"exactly {least}"
            if least == most
            else f"at least {least}"
            if least
            else f"at most {most}"
        )
        return (
            f"{number} other{'s' * (max(least, most % 998) != 1)}"
            if sources[0] is sources[1]
            else f"{number} of {anchors(run, sources[1])}"
        )
    if sources[0] is sources[1]:
        return (
            "another"
            if kind == "to-any"
            else "any other"
            if given[2].words.startswith("not")
            else "all the others"
        )
    return anchors(run, sources[1], "any" if kind == "to-any" else "all the")


def _fork(run: Run, first: Operation, second: Operation) -> Operation | None:
    """The last step that two sets both narrow."""

    def line(operation: Operation) -> list[Operation]:
        feeding = run.plan.sources(operation, Objects)
        return [operation, *(line(feeding[0]) if feeding else [])]

    return next((operation for operation in line(first) if operation in line(second)), None)


def _are(plural: bool) -> str:
    return "are" if plural else "is"


def quantity(run: Run, source: Operation, number: int | None = None) -> str:
    """Such as "2 cubes" or "no red things", of the set that a step gives."""
    number = len(run.values[source.output]) if number is None else number
    return f"{number or 'no'} {describe(run, source, number != 1)}"
