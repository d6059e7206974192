"""The CLEVR world, from its parts."""

from __future__ import annotations

from pathlib import Path

from hps.core.protocols import Perception
from hps.scene.geometry import Geometry
from hps.scene.world import World
from hps.util.files import StrPath
from hps.worlds.clevr.constants import AXES, CLEVR, DIRECTIONS
from hps.worlds.clevr.conventions import CLEVR_DIALOG

FLOOR = Geometry({d: AXES[d][:2] for d in DIRECTIONS}, near=2.0, tie=0.2)
"""A large cube is 1.4 wide. CLEVR itself takes objects less than 0.2 apart to be level."""


def load_perception(weights: StrPath | None, device: str) -> Perception:
    from hps.worlds.clevr.perception.cnn import CnnPerception

    return CnnPerception(weights, device=device)


WORLD = World(
    CLEVR,
    degrees={"small": ("smaller", "smallest"), "large": ("larger", "largest")},
    geometry=FLOOR,
    lexicon=Path(__file__).with_name("words.txt").read_text(encoding="utf-8"),
    conventions=[CLEVR_DIALOG],
    perception=load_perception,
    pictures="a CLEVR-like scene",
    name="clevr",
)
