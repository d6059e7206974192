"""Handing an utterance to the free-form backend."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hps.core.errors import HpsError
from hps.core.primitive import Status
from hps.dialogue.turn import Turn
from hps.grammar import LONGEST

if TYPE_CHECKING:
    from hps.dialogue.conversation import Conversation


def free_form_turn(
    talk: Conversation, utterance: str, candidates: Sequence[str] | None = None
) -> Turn | None:
    """The backend's turn, or None if there is no backend or it cannot take this utterance."""
    backend = talk.agent.freeform
    if candidates is not None:
        raise HpsError("this backend cannot rank candidates")
    if backend is None or talk.picture is None or not 0 < len(utterance.strip()) <= LONGEST:
        return None
    history = [(turn.utterance, turn.text) for turn in talk.turns if turn.utterance]
    answer, confidence, *focus = backend.answer(talk.picture, history, utterance)
    turn = Turn(utterance, Status.ANSWERED, answer, confidence, None, answer, backend=backend.name)
    turn.focus = focus[0] if focus else None
    return turn
