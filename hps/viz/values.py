"""Any value that a primitive may give, in a few words and as JSON."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import islice
from typing import Any

from hps.core.network import Network
from hps.memory import Memory
from hps.scene.objects import Attention, Distribution, Object, Objects
from hps.scene.scene import Scene

LONGEST = 200
MOST_MEMBERS = 1000
DEEPEST = 3
_COLLECTIONS = (Mapping, tuple, list, set, frozenset)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """Such as "97%". Only certainty gives "100%"; near it, the text is ">99%"."""
    text = f"{share:.0%}"
    return {"100%": ">99%", "0%": "<1%"}.get(text, text) if 0 < share < 1 else text


def in_words(value: Any, depth: int = 0) -> str:
    """A short description, on one line."""
    return clipped(" ".join(_words(_scalar(value), depth).split()), LONGEST)


def _words(value: Any, depth: int) -> str:
    match value:
        case None:
            return "nothing"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.6g}"
        case Object():
            return f"#{value.index} {value.label}"
        case Objects():
            numbers = " ".join(f"#{thing.index}" for thing in value)
            return counted(len(value), "object") + (f": {numbers}" if value else "")
        case Distribution():
            return value.best
        case Attention():
            return "an attention map"
        case Memory():
            return f"memory of {counted(len(value), 'turn')}" if value else "empty memory"
        case Network():
            return f"network of {counted(len(value), 'step')}"
        case Scene():
            return f"scene of {counted(len(value), 'object')}"
    if isinstance(value, _COLLECTIONS):
        if depth >= DEEPEST:
            return "…"
        members = [in_words(each, depth + 1) for each in _members(value, 20)]
        if isinstance(value, Mapping):
            held = (in_words(each, depth + 1) for each in value.values())
            members = [f"{key}: {each}" for key, each in zip(members, held, strict=False)]
        return ", ".join(members + ["…"] * (len(value) > len(members))) or "none"
    if getattr(value, "ndim", 0):
        return f"array of {' by '.join(map(str, value.shape))}"
    return str(value)


def plain(value: Any, depth: int = 0) -> Any:
    """Strict JSON. An object is `{"object": number}`; what JSON has no form for is put in words."""
    value = _scalar(value)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, Object):
        return {"object": value.index}
    if isinstance(value, Network):
        return str(value)
    if isinstance(value, _COLLECTIONS) and depth < DEEPEST and len(value) <= MOST_MEMBERS:
        if isinstance(value, Mapping):
            return {in_words(key): plain(each, depth + 1) for key, each in value.items()}
        return [plain(each, depth + 1) for each in _members(value, MOST_MEMBERS)]
    return in_words(value)


def _scalar(value: Any) -> Any:
    return value.item() if getattr(value, "ndim", None) == 0 else value


def _members(collection: Any, most: int) -> list[Any]:
    unordered = isinstance(collection, set | frozenset)
    return list(islice(sorted(collection, key=str) if unordered else collection, most))
