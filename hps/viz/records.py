"""The JSON form of what can be drawn. The command line, the web API and the drawings share it."""

from __future__ import annotations

import re
from typing import Any

from hps.agent import Conversation, Turn
from hps.core.errors import HpsError
from hps.core.network import Network
from hps.memory import Entry, Memory
from hps.scene.objects import Object
from hps.scene.scene import Scene
from hps.scene.trace import Step
from hps.viz.values import in_words, percent, plain

FORMAT = 1
NOTABLE = 0.005
Record = dict[str, Any]


def to_json(thing: object) -> Record:
    """A record that `json.dumps` takes, with no pixels in it."""
    match thing:
        case Turn():
            record = turn_record(thing)
        case Network():
            record = {"network": str(thing)}
        case Scene():
            record = {"objects": object_records(thing)}
        case Memory():
            record = {"memory": memory_records(thing)}
        case Conversation():
            record = {
                "objects": object_records(thing.scene),
                "turns": [turn_record(turn) for turn in thing.turns],
                "memory": memory_records(thing.memory),
            }
        case _:
            raise undrawable(thing)
    return {"format": FORMAT, **record}


def undrawable(thing: object) -> HpsError:
    kinds = "a turn, a network, a scene, a memory or a conversation"
    return HpsError(f"hps.viz shows {kinds}, not {type(thing).__name__}")


def guessed(turn: Turn) -> bool:
    """Whether a free-form backend took the turn, so that there is no reasoning to show."""
    return turn.backend != "hps"


def verdict(turn: Turn) -> str:
    """How a turn ended, such as "answered, 97% sure"."""
    status = str(turn.status).replace("_", " ")
    if guessed(turn) and turn.status == "answered":
        return f"a guess by {turn.backend}, not reasoned, at {percent(turn.confidence)}"
    if guessed(turn):
        return f"{status} by {turn.backend}" + ", unchecked" * (turn.status == "noted")
    return (
        f"{status}, {percent(turn.confidence)} sure" if turn.confidence and turn.trace else status
    )


def explanation(turn: Turn) -> list[str]:
    """The lines of `turn.explain()`, less the reply and numbers that are not those of the steps."""
    words = turn.explain().removesuffix(turn.text) if turn.trace else ""
    return [re.sub(r"^\d+\. ", "", line) for line in words.splitlines()]


def reply_record(turn: Turn) -> Record:
    return {
        "utterance": turn.utterance,
        "status": str(turn.status),
        "answer": plain(turn.answer),
        "text": turn.text,
        "confidence": float(turn.confidence),
        "backend": turn.backend,
        "verdict": verdict(turn),
    }


def turn_record(turn: Turn) -> Record:
    return {
        **reply_record(turn),
        "network": str(turn.network) if turn.network else None,
        "explanation": explanation(turn),
        "trace": [step_record(step) for step in turn.trace],
        "focus": _focus_record(turn),
    }


def step_record(step: Step) -> Record:
    sources = step.sources or [None] * len(step.inputs)
    return {
        "primitive": step.primitive,
        "kind": step.kind,
        "variable": step.variable,
        "inputs": [
            {"name": name, "source": source, "value": plain(value), "text": in_words(value)}
            for (name, value), source in zip(step.inputs.items(), sources, strict=True)
        ],
        "output": plain(step.output),
        "text": outcome(step),
        "failure": str(step.failure.status) if step.failure else None,
        "objects": [thing.index for thing in step.objects],
        "matter": step.matter,
        "probabilities": [
            {
                "label": in_words(key),
                "object": key.index if isinstance(key, Object) else None,
                "probability": float(share),
                "text": percent(share),
            }
            for key, share in likeliest(step)
        ],
    }


def outcome(step: Step) -> str:
    """A step's output in words, or why it has none."""
    if not step.failure:
        return in_words(step.output)
    status = step.failure.status
    return "none" if status == "answered" else f"stops: {str(status).replace('_', ' ')}"


def likeliest(step: Step) -> list[tuple[Any, float]]:
    return sorted(step.probabilities.items(), key=lambda pair: -pair[1])


def odds_in_words(step: Step, most: int) -> list[str]:
    """The likeliest, such as "cube 97%" or "#2 >99%", and then a word on the rest."""
    ranked = likeliest(step)
    shown = [
        f"{f'#{key.index}' if isinstance(key, Object) else in_words(key)} {percent(share)}"
        for key, share in ranked[:most]
        if share >= NOTABLE
    ]
    if not (rest := ranked[len(shown) :]):
        return shown
    if rest[0][1] >= NOTABLE:
        return [*shown, f"and {len(rest)} more"]
    return [*shown, f"{'others' if shown else 'all'} {percent(rest[0][1])}"]


def object_records(scene: Scene | None) -> list[Record]:
    if scene is None:
        return []
    return [
        {
            "object": thing.index,
            "label": thing.label,
            "attributes": thing.attributes,
            "probabilities": {a: plain(scene.classify(a, thing.attention)) for a in scene.schema},
        }
        for thing in scene.objects
    ]


def memory_records(memory: Memory) -> list[Record]:
    return [entry_record(entry) for entry in memory]


def entry_record(entry: Entry) -> Record:
    """One turn of the memory, with every object that it involved or that had been described."""
    roles = dict.fromkeys(entry.topic, "topic")
    for role, things in (("anchor", entry.anchors), ("earlier", entry.said)):
        roles |= {thing: role for thing in things if thing not in roles}
    return {
        "timestep": entry.timestep,
        "utterance_type": entry.utterance_type,
        "topic": [thing.index for thing in entry.topic],
        "objects": [
            {
                "object": thing.index,
                "role": role,
                "said": dict(entry.said.get(thing, {})),
                "now": sorted({attribute for about, attribute, _ in entry.facts if about is thing}),
            }
            for thing, role in roles.items()
        ],
    }


def _focus_record(turn: Turn) -> Record | None:
    if not (focus := turn.focus):
        return None
    tokens = [*focus.tokens, *[()] * len(focus.rounds)]
    return {
        "rounds": [
            {"text": text, "weight": float(weight), "tokens": [[t, float(w)] for t, w in words]}
            for (text, weight), words in zip(focus.rounds, tokens, strict=False)
        ],
        "regions": [
            {"box": None if box is None else [*map(float, box)], "weight": float(weight)}
            for box, weight in focus.objects
        ],
    }
