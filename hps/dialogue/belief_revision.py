"""Believing a speaker against what perception saw."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from hps.core.network import Network
from hps.dialogue.readings import Answer, Outcome, Reading, attempt
from hps.memory import Memory
from hps.scene.hypotheses import Relabel
from hps.scene.scene import Scene

if TYPE_CHECKING:
    from hps.agent import Agent

LEAST_ODDS = 0.002
"""Readings of the picture with lower odds are not kept."""
SEARCH = 3000
"""How many unlikely readings are tried to bear out a trusted speaker; fewer in later turns."""


def search(
    agent: Agent,
    seen: Scene | None,
    network: Network,
    readings: Sequence[Reading],
    to_beat: float,
    answer: Answer,
    history: Sequence[tuple[Network, Answer]],
) -> list[Outcome]:
    """Look among the unlikely readings of the picture for those that bear the speaker out.

    Each candidate must also fit the conversation so far, which is replayed on it.
    """
    if seen is None or agent.readings == 1:
        return []
    words = [given for call in network for given in call.inputs] + [answer]
    about = {word for word in words if isinstance(word, str)}
    about |= {c.value for c in readings[0].scene.changes if isinstance(c, Relabel)}
    tried = {reading.scene.changes for reading in readings}
    found: list[Outcome] = []
    unlikely = seen.alternatives(0.0, about)
    for odds, scene in islice(unlikely, SEARCH // (1 + 4 * len(history))):
        if odds < to_beat * LEAST_ODDS or len(found) >= agent.readings:
            break
        replayed = [] if scene.changes in tried else [Reading(odds, scene, Memory())]
        for earlier, truth in history:
            results = attempt(agent.executor, earlier, replayed, strict=True)[0]
            replayed = [o.continued() for o in results if truth is None or o.answer == truth]
        for outcome in attempt(agent.executor, network, replayed, strict=True)[0]:
            if answer is None or outcome.answer == answer:
                found.append(outcome)
                to_beat = max(to_beat, outcome.weight)
    return found
