"""Handing an utterance to the free-form backend."""

from __future__ import annotations

import inspect
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hps.core.errors import HpsError
from hps.core.primitive import Status
from hps.dialogue.turn import Turn
from hps.grammar import LONGEST

if TYPE_CHECKING:
    from hps.dialogue.conversation import Conversation

MOST_CANDIDATES = 1000
UNCHECKED = 0.5
"""The confidence in a caption, which nothing compares with the picture."""

_SUCCEEDED = (Status.ANSWERED, Status.NOTED)
_ASKING = re.compile(
    r"""[?\uff1f] | \b(?:what|how|please)\b
    | ^\W*(?:who|whose|which|where|when|why|any\w*|describe|tell|list|count|name|give|explain|read
      |write|find|identify|say|show|summari[sz]e|caption|guess|look|hi|hello|hey|will
      |(?:is|are|was|were|do|does|did|has|have|can|could|would|should)(?:n.?t)?)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_STATING = re.compile(r"[.!]\W*$|^\W*(?:an?|the|this|these|there|here|it|my|two|some)\b", re.I)


def free_form_turn(
    talk: Conversation, utterance: str, candidates: Sequence[str] | None = None
) -> Turn | None:
    """The backend's turn, or None if there is no backend or it cannot take this utterance."""
    backend = talk.agent.freeform
    if backend is None or talk.picture is None or not 0 < len(utterance.strip()) <= LONGEST:
        return None
    name = "free-form" if backend.name == "hps" else backend.name
    takes, extra = inspect.signature(backend.answer).parameters, dict[str, Any]()
    if candidates is not None:
        if "candidates" not in takes:
            raise HpsError(f"the backend {name} cannot choose among candidates")
        extra["candidates"] = _checked(candidates)

    kept = [(t.utterance, t) for t in talk.turns if t.utterance and t.status in _SUCCEEDED]
    caption = talk.caption if talk.scene is None else None
    if "caption" in takes:
        if not kept and candidates is None and _is_caption(talk, utterance):
            talk.caption, reply = utterance, "Noted as the caption."
            return Turn(utterance, Status.NOTED, None, UNCHECKED, None, reply, backend=name)
        if kept and kept[0][1].status is Status.NOTED:
            caption = kept.pop(0)[0]
        history, extra["caption"] = [(said, _bare(turn)) for said, turn in kept], caption
    else:
        history = [(caption, "")] if caption else []
        history += [(said, turn.text) for said, turn in kept]
    try:
        if caption and len(caption.strip()) > LONGEST:
            raise HpsError(f"A caption has at most {LONGEST:,} characters.")
        answer, confidence, *focus = backend.answer(talk.picture, history, utterance, **extra)
    except HpsError as error:
        return Turn(utterance, Status.NOT_UNDERSTOOD, None, 0.0, None, str(error), backend=name)
    turn = Turn(utterance, Status.ANSWERED, answer, confidence, None, str(answer), backend=name)
    turn.focus = focus[0] if focus else None
    return turn


def _checked(candidates: Sequence[str]) -> list[str]:
    listed = list(candidates) if isinstance(candidates, Sequence) else []
    if isinstance(candidates, str) or not 0 < len(listed) <= MOST_CANDIDATES:
        raise HpsError(f"candidates is a list of 1 to {MOST_CANDIDATES:,} strings")
    if not all(isinstance(each, str) and 0 < len(each.strip()) <= LONGEST for each in listed):
        raise HpsError(f"a candidate is a string of 1 to {LONGEST:,} characters")
    return listed


def _is_caption(talk: Conversation, utterance: str) -> bool:
    """Whether a first utterance describes the picture. People often leave out a question mark."""
    if talk.scene is not None or talk.caption:
        return utterance == talk.caption
    return (
        len(utterance.split()) > 1
        and not _ASKING.search(utterance)
        and bool(_STATING.search(utterance))
    )


def _bare(turn: Turn) -> str:
    if isinstance(turn.answer, list):
        return " and ".join(map(str, turn.answer)) or "none"
    return "" if turn.answer is None else str(turn.answer)
