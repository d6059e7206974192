"""The readings of a conversation: each is one way that the picture and the words may be meant.

An utterance runs on every reading. Those on which it fails drop out, and a step with several
bindings splits its reading. What remains votes on the answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hps.core.executor import Executor
from hps.core.network import Network, Variable
from hps.core.plan import Run
from hps.core.primitive import Vacuous
from hps.memory import Memory, Observation, Pending, record
from hps.scene.objects import Object, Objects
from hps.scene.scene import Scene

Answer = str | int | float | list[str] | None

MOST_READINGS = 512


class Reading(NamedTuple):
    weight: float
    scene: Scene
    memory: Memory


class Outcome(NamedTuple):
    """A way in which an utterance succeeds on a reading."""

    weight: float
    reading: Reading
    run: Run
    answer: Answer

    def continued(self, revealed: str | None = None) -> Reading:
        memory = record(self.reading.memory, self.run, revealed)
        return Reading(self.weight, self.reading.scene, memory)


def attempt(
    executor: Executor, network: Network, readings: Sequence[Reading], strict: bool
) -> tuple[list[Outcome], Run | None]:
    """The outcomes on all readings, and the first reading's failure that got furthest.

    With `strict`, a strained binding counts against its reading: the speaker is never loose.
    """
    outcomes: list[Outcome] = []
    failure = None
    for reading in readings:
        runs = executor.run(network, reading.scene, reading.memory)
        good = _best(runs) if len(runs) > 1 or runs[0].failure else runs
        for run in good:
            weight = reading.weight * (run.weight if strict else 1.0) / len(good)
            outcomes.append(Outcome(weight, reading, run, answer_of(run)))
        if not good and reading is readings[0]:
            failure = max(runs, key=lambda run: run.failed.output if run.failed else 0)
    return outcomes, failure


def _best(runs: list[Run]) -> list[Run]:
    """Those that did not fail, and of these the least strained."""
    good = [run for run in runs if run.failure is None or type(run.failure) is Vacuous]
    best = max([run.weight for run in good], default=0)
    return [run for run in good if run.weight == best]


def answer_of(run: Run) -> Answer:
    result = run.values[-1]
    if run.failure:
        return "none"
    if type(result) is bool:
        return "yes" if result else "no"
    if isinstance(result, (str, int, float)):
        return result
    if result is None or isinstance(result, Observation):
        return None
    if isinstance(result, list | tuple | set | frozenset):
        return sorted(set(map(str, result)))
    return result.item() if getattr(result, "ndim", None) == 0 else str(result)


def vote(outcomes: Sequence[Outcome]) -> tuple[Outcome, float]:
    """The weightiest outcome that gives the weightiest answer, and that answer's share."""
    support: dict[str, float] = {}
    for outcome in outcomes:
        support[repr(outcome.answer)] = support.get(repr(outcome.answer), 0) + outcome.weight
    winner = max(outcomes, key=lambda outcome: (support[repr(outcome.answer)], outcome.weight))
    return winner, support[repr(winner.answer)] / sum(support.values())


def advance(outcomes: Sequence[Outcome], revealed: str | None = None) -> list[Reading]:
    """The readings after a turn, weightiest first, with weights that add up to 1."""
    if len(outcomes) == 1:
        _, (_, scene, memory), run, _ = outcomes[0]
        return [Reading(1.0, scene, record(memory, run, revealed))]
    merged: dict[object, Reading] = {}
    for reading in (outcome.continued(revealed) for outcome in outcomes):
        twin = merged.setdefault(key := (reading.scene, reading.memory.state()), reading)
        if twin is not reading:
            merged[key] = twin._replace(weight=twin.weight + reading.weight)
    kept = sorted(merged.values(), key=lambda reading: -reading.weight)[:MOST_READINGS]
    total = sum(reading.weight for reading in kept)
    return [reading._replace(weight=reading.weight / total) for reading in kept]


def suspend(outcomes: Sequence[Outcome], readings: Sequence[Reading], lead: Scene) -> list[Reading]:
    """The readings with a question pending, whose outcomes on the scene `lead` disagree."""
    variable = _disputed([outcome for outcome in outcomes if outcome.reading.scene is lead])
    singled: dict[Scene, list[set[Object]]] = {}
    for reading in readings:
        singled.setdefault(reading.scene, []).append(set(reading.memory.singled_out))
    possible: dict[int, set[Object]] = {}
    runs: dict[int, Run] = {}
    for _, reading, run, _ in outcomes:
        runs.setdefault(id(reading), run)
        if variable:
            meant = {thing for name, thing in _bindings(run).items() if name == variable and thing}
        else:  # the question refers to nothing, so the doubt is about an earlier turn's objects
            meant = set(reading.memory.singled_out) - set.intersection(*singled[reading.scene])
        possible.setdefault(id(reading), set()).update(meant)
    everyone: set[Object] = set().union(*possible.values())

    def waiting(reading: Reading) -> Reading:
        own, things = possible.get(id(reading), set()), reading.scene.objects
        pending = Pending(
            runs.get(id(reading), outcomes[0].run),
            variable,
            Objects(thing for thing in things if thing in everyone),
            Objects(thing for thing in things if thing in own),
        )
        return reading._replace(memory=reading.memory.awaiting(pending))

    return [waiting(reading) for reading in readings]


def unanswered(failed: Run, readings: Sequence[Reading]) -> list[Reading]:
    """The readings after a description fitted nothing, so that "I meant the cube" can mend it."""
    if failed.plan.last.primitive.result is Network or (
        readings[0].memory.pending and failed.before and readings[0].memory.pending.offered
    ):
        return list(readings)
    return [
        reading._replace(
            memory=reading.memory.awaiting(Pending(failed, None, everything, everything, False))
        )
        for reading in readings
        for everything in [reading.scene.objects]
    ]


def _bindings(run: Run) -> dict[Variable, Object | None]:
    steps = run.plan.operations
    return {op.call.output: run.values[op.output] for op in steps if op.primitive.result is Object}


def _disputed(outcomes: Sequence[Outcome]) -> Variable | None:
    """The first variable that the outcomes bind to different objects."""
    bindings = [_bindings(outcome.run) for outcome in outcomes]
    return next(
        (v for v in bindings[0] if len({each.get(v) for each in bindings} - {None}) > 1), None
    )
