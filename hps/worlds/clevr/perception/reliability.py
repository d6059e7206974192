from __future__ import annotations

from hps.worlds.clevr.perception.framing import Framing
from hps.worlds.clevr.perception.postprocess import Evidence


def reliability(framing: Framing, evidence: Evidence) -> float:
    return 1.0
