"""Conversations to and from JSON files.

A file holds the scene, the picture and each turn's network. Loading runs the networks again to
rebuild the memory, and needs neither the grammar nor perception.
"""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hps.core.errors import DataError, HpsError, NetworkError
from hps.core.network import Network
from hps.core.primitive import Status
from hps.core.protocols import Focus
from hps.dialogue.conversation import Conversation
from hps.dialogue.turn import Turn
from hps.primitives import BUILT_IN
from hps.scene import storing
from hps.scene.objects import Beliefs
from hps.scene.world import World
from hps.util.files import StrPath, replacing
from hps.worlds import named

if TYPE_CHECKING:
    from hps.agent import Agent
    from hps.scene.scene import Map, Picture

KIND, FORMAT = "hps conversation", 2
LARGEST = 500_000_000
"""The most bytes in a file. One with a CLEVR picture has about 400,000."""


def save(talk: Conversation, path: StrPath) -> None:
    data = {
        "kind": KIND,
        "format": FORMAT,
        "conventions": talk.agent.conventions.name,
        "readings": talk.agent.readings,
        "replaced": _replaced(talk.agent),
        "world": talk.agent.world.to_dict(),
        "caption": talk.caption,
        "turns": [_turn_data(turn, talk.revealed.get(at)) for at, turn in enumerate(talk.turns)],
        "scene": None if talk.seen is None else storing.scene_data(talk.seen),
        "picture": None if talk.picture is None else storing.picture_data(talk.picture),
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(data, indent=1, default=lambda number: number.item()))


def load(agent: Agent, path: StrPath) -> Conversation:
    try:
        if Path(path).stat().st_size > LARGEST:
            raise DataError(f"it has over {LARGEST:,} bytes")
        data = json.loads(Path(path).read_bytes())
        if not isinstance(data, dict) or data.get("kind") != KIND:
            raise DataError("it is not a saved conversation")
        return _conversation(agent, data)
    except OSError as error:
        raise DataError(f"{path}: cannot read: {error.strerror}") from error
    except NetworkError as error:
        raise DataError(
            f"{path}: {error}. Does it need a plug-in that this agent lacks?"
        ) from error
    except HpsError as error:
        raise DataError(f"{path}: {error}") from error
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DataError(f"{path}: not a sound conversation file: {cause}") from error


def _conversation(agent: Agent, data: Mapping[str, Any]) -> Conversation:
    if data["format"] not in range(1, FORMAT + 1):
        raise DataError(f"it has format {data['format']!r}; this hps reads up to format {FORMAT}")
    if data["conventions"] != agent.conventions.name:
        raise DataError(f"load it with hps.Agent(conventions={data['conventions']!r})")
    _check_world(agent.world, data["world"])
    if data["format"] > 1:  # format 1 does not say
        _check_agent(agent, data)
    picture = None if data["picture"] is None else storing.picture_from(data["picture"])
    scene = None
    if data["scene"] is not None:
        looks = picture is not None and not data["scene"]["certain"]
        look = partial(_look, agent, picture) if looks else None
        scene = storing.scene_from(data["scene"], agent.world, picture, look)
    talk = Conversation(agent, scene, picture)
    for number, stored in enumerate(data["turns"], 1):
        again = talk.restore(turn := _turn_from(stored), stored["revealed"])
        if again and (again.status, again.answer) != (turn.status, turn.answer):
            change = (
                f"turn {number} was {turn.status} with {turn.answer!r},"
                f" and for this agent it is {again.status} with {again.answer!r}"
            )
            ran = {step.primitive for step in again.trace}
            if data["format"] > 1 and ran & _added(agent):
                raise DataError(f"{change}. Load it with the plug-ins that it was saved with")
            warnings.warn(
                f"In the saved conversation, {change}. The saved one stands.", stacklevel=4
            )
    talk.caption = data["caption"]
    return talk


def _check_world(world: World, stored: Mapping[str, Any]) -> None:
    if "name" in stored:
        if named(stored["name"]).schema != world.schema:
            raise DataError(f"it is about another world: load it with world={stored['name']!r}")
    elif {name: tuple(values) for name, values in stored["attributes"].items()} != world.schema:
        raise DataError(f"it is about another world, which has {', '.join(stored['attributes'])}")


def _added(agent: Agent) -> set[str]:
    return {each.name for plugin in agent.plugins for each in plugin.primitives}


def _replaced(agent: Agent) -> list[str]:
    """The built-in primitives that the agent's plug-ins replace."""
    return sorted(_added(agent) & {each.name for each in BUILT_IN})


def _check_agent(agent: Agent, data: Mapping[str, Any]) -> None:
    """Raise unless the agent would go on as the one that saved the conversation."""
    if data["scene"] and not data["scene"]["certain"] and data["readings"] != agent.readings:
        raise DataError(f"load it with hps.Agent(readings={data['readings']!r})")
    if absent := set(data["replaced"]) - _added(agent):
        raise DataError(f"load it with the plug-in that replaces {', '.join(sorted(absent))}")
    if further := set(_replaced(agent)) - set(data["replaced"]):
        raise DataError(f"load it without the plug-in that replaces {', '.join(sorted(further))}")


def _look(agent: Agent, picture: Picture | None, drawn: Map) -> Beliefs:
    (scene,) = agent.perceive([picture])
    return {attribute: scene.classify(attribute, drawn) for attribute in scene.schema}


def _turn_data(turn: Turn, revealed: object) -> dict[str, Any]:
    return {
        "utterance": turn.utterance,
        "status": turn.status.value,
        "answer": turn.answer,
        "text": turn.text,
        "confidence": turn.confidence,
        "backend": turn.backend,
        "network": turn.network and str(turn.network).splitlines(),
        "corrections": turn.corrections,
        "aside": turn.aside,
        "focus": turn.focus and turn.focus._asdict(),
        "revealed": revealed,
    }


def _turn_from(data: Mapping[str, Any]) -> Turn:
    utterance, text, lines = data["utterance"], data["text"], data["network"]
    if not isinstance(utterance, str | None) or not isinstance(text, str):
        raise TypeError("an utterance and its reply are strings")
    network = None if lines is None else Network.parse("\n".join(lines))
    status, confidence = Status(data["status"]), float(data["confidence"])
    turn = Turn(
        utterance, status, data["answer"], confidence, network, text, backend=str(data["backend"])
    )
    turn.corrections = tuple((str(typed), str(meant)) for typed, meant in data["corrections"])
    turn.focus = data["focus"] and Focus(**data["focus"])
    turn.text, turn.aside = text, str(data["aside"])
    return turn
