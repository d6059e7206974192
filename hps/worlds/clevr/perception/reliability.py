"""How far to trust a scene, beyond the doubts that the networks state about each object.

The networks are too sure of themselves on a picture that is marked, cut or worn. Each sign of that
takes a share off every confidence. The shares were set on 150 renders of our own (seed 100), under
the alterations of benchmarks/alterations.py. They are cautious: a sign under which more than about
one picture in fifty is misread takes the confidence below 0.9.
"""

from __future__ import annotations

import math

from hps.worlds.clevr.perception.framing import Framing
from hps.worlds.clevr.perception.postprocess import Evidence

UNSURE = 0.12
"""What a sign takes off once it is plain."""


def reliability(framing: Framing, evidence: Evidence) -> float:
    measures = evidence.measures
    signs = (
        framing.palette,  # small objects may have been repainted
        _ramp(evidence.cut, 1, 4, most=1.5),  # a sliver at the edge is easily missed
        _ramp(measures["marks"], 1.5, 6, most=1) + _ramp(measures["marks"], 50, 300, most=3),
        _ramp(measures["stray"], 0.1, 0.2),
        _ramp(measures["shading"], 24, 36, most=1.5),  # with the contrast, colours shift
        _ramp(measures["shading"], 4, 3, most=2),
        _ramp(measures["texture"], 2.5, 3.5, most=2),
        _ramp(evidence.clearness, 3.55, 3.15, most=3),
        _ramp(evidence.least_clearness, 1.8, 0.8),
        _ramp(evidence.misfit, 0.12, 0.2),
        _ramp(abs(evidence.zoom), 0.1, 0.16),
    )
    return math.pow(1 - UNSURE, sum(signs))


def _ramp(value: float, harmless: float, plain: float, most: float = 6) -> float:
    """0 up to `harmless` and 1 at `plain`, and then rising on to `most`."""
    return min(max((value - harmless) / (plain - harmless), 0), most)
