"""The steps of a run in plain words."""

from __future__ import annotations

from typing import Any

from hps.core.network import Network
from hps.core.plan import Run
from hps.memory import Memory, Observation
from hps.nlg.referring import name, names
from hps.nlg.steps import WordedStep
from hps.primitives.wording import listing
from hps.scene.objects import Object, Objects
from hps.scene.relations import Measure, Options, Relation

UNSPOKEN = (Memory, Relation, Measure, Options, Observation)
"""Values that only the step that uses them has something to say about."""


def explanation(run: Run) -> list[str]:
    lines = explanation(run.before) if run.before else []
    for operation in run.plan.operations:
        if operation is run.failed:
            return [*lines, f"The step {operation.primitive.name} has no result, so I stop there."]
        if line := _line(WordedStep(run, operation)):
            lines.append(f"{line[0].upper()}{line[1:]}.")
    return list(dict.fromkeys(lines))


def _line(step: WordedStep) -> str:
    primitive, output = step.operation.primitive, step.output
    if (own := step.say(primitive.wording.explains)) is not None:
        return own
    if isinstance(output, UNSPOKEN):
        return ""
    if isinstance(output, Network):
        return "this continues the last question, so I ask that again with the change"
    if found := step.finding():
        return f"{found}, so that is {str(output).lower()}" if isinstance(output, bool) else found
    if isinstance(output, Objects) and "such" not in (words := step.describe(True)).split():
        return f"I look for {words} and find {names(output)}"
    purpose = (primitive.function.__doc__ or "").strip().split("\n")[0].rstrip(".")
    gloss = f" ({purpose[0].lower()}{purpose[1:]})" if purpose else ""
    return f"the step {primitive.name}{gloss} gives {_shown(output)}"


def _shown(value: Any) -> str:
    if isinstance(value, Object | Objects):
        return name(value) if isinstance(value, Object) else names(value)
    if isinstance(value, list):
        return listing(map(str, value or ["nothing"]))
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)
