"""The steps of a run in plain words."""

from __future__ import annotations

from typing import Any

from hps.core.network import Network
from hps.core.plan import Operation, Run
from hps.memory import Memory, Observation, Topic
from hps.nlg.descriptions import describe
from hps.nlg.findings import finding
from hps.nlg.referring import listing, name, names
from hps.scene.objects import Object, Objects
from hps.scene.relations import Measure, Options, Relation

RECALLS = {
    "get-last-topic": '"It" is what we talked about last',
    "get-earlier-topic": "Before that we talked about",
    "get-first-topic": "We began by talking about",
    "get-last-group": "The group that we talked about is",
    "get-last-result": "The last turn found",
    "get-focus": "The things under discussion are",
    "get-verdict": "Of the last group, that leaves",
    "get-objects": "From the earlier question I keep",
    "get-offered": "Of those that I offered, that is",
    "said-to-be": "Of those, we have said this of",
    "recall": "The one that we mentioned is",
    "prefer-known": "Of those, we have talked about",
    "prefer-group": "Of those, the group under discussion has",
    "pick-group": "The group of that size is",
    "get-others": "Leaving out those that we have talked about gives",
    "exclude-known": "Leaving out those that we have talked about gives",
}
UNSPOKEN = (Memory, Relation, Measure, Options, Observation)
"""Values that only the step that uses them has something to say about."""
PASSING = (
    "alone",
    "along-with",
    "find-in-context",
    "get-candidates",
    "given",
    "presuppose",
    "name-value",
    "add-value",
)


def explanation(run: Run) -> list[str]:
    lines = explanation(run.before) if run.before else []
    for operation in run.plan.operations:
        if operation is run.failed:
            return [*lines, f"The step {operation.primitive.name} has no result, so I stop there."]
        if line := _line(run, operation):
            lines.append(f"{line[0].upper()}{line[1:]}.")
    return list(dict.fromkeys(lines))


def _line(run: Run, operation: Operation) -> str:
    kind, output = operation.primitive.name, run.values[operation.output]
    given = [run.values[slot] for slot in operation.inputs]
    if isinstance(output, UNSPOKEN) or kind in PASSING:
        return ""
    if isinstance(output, Network):
        return "this continues the last question, so I ask that again with the change"
    if kind == "get-context":
        return f"I look at the scene and find {len(output)} object{'s' * (len(output) != 1)}"
    if kind in RECALLS:
        changes = isinstance(output, Topic) or not given or output != given[0] or kind == "recall"
        return (
            f"{RECALLS[kind]}{':' * (kind == 'get-last-topic')} {names(output)}" if changes else ""
        )
    if found := finding(run, operation):
        return (
            found if not isinstance(output, bool) else f"{found}, so that is {str(output).lower()}"
        )
    if kind == "query":
        return (
            f"I look at the {given[1]} of {name(given[0], given[1])}: {output}{_certainty(*given)}"
        )
    if kind in ("query-all", "query-shared"):
        return f"I look at the {given[1]} of {names(given[0], given[1])}: {_shown(output)}"
    if kind in ("unique", "some", "if-any"):
        return f"of those {len(given[0])}, I try {name(output)}" if given[0][1:] else ""
    if kind in ("exactly", "several", "insist"):
        return "that is as stated"
    if (
        isinstance(output, Objects)
        and "such" not in (words := describe(run, operation, True)).split()
    ):
        return f"I look for {words} and find {names(output)}"
    purpose = (operation.primitive.function.__doc__ or "").strip().split("\n")[0].rstrip(".")
    gloss = f" ({purpose[0].lower()}{purpose[1:]})" if purpose else ""
    return f"the step {kind}{gloss} gives {_shown(output)}"


def _certainty(thing: Object, attribute: str) -> str:
    if thing.scene.certain:
        return ""
    beliefs = thing.scene.classify(attribute, thing.attention)
    return f" (probability {beliefs[beliefs.best]:.3f})"


def _shown(value: Any) -> str:
    if isinstance(value, Object | Objects):
        return name(value) if isinstance(value, Object) else names(value)
    if isinstance(value, list):
        return listing(map(str, value or ["nothing"]))
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)
