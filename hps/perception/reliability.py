from __future__ import annotations

from hps.perception.framing import Framing
from hps.perception.scenery import Evidence


def reliability(framing: Framing, evidence: Evidence) -> float:
    return 1.0
