"""Why a picture is refused, in words that say what was seen and what to do.

The checks go from the plainest to the most particular, since a later one says nothing true about
a picture that fails an earlier one: a photograph is not "a rotated scene".
"""

from __future__ import annotations

from hps.scene.objects import Box
from hps.worlds.clevr.perception.framing import Framing
from hps.worlds.clevr.perception.framing_net import Kind
from hps.worlds.clevr.perception.out_of_distribution import MEASURES, Ranges, objection
from hps.worlds.clevr.perception.postprocess import Evidence

SHORTEST_SIDE = 56
MOST_OBLONG = 4
LEVELS = (25, 225)
"""The darkest and the brightest median gray."""
NO_FLOOR = 0.9
LEAST_CHROMA = 2
LEAST_RELIABILITY = 0.2


def of_size(box: Box, shape: tuple[int, ...]) -> str | None:
    width, height = box[2] - box[0], box[3] - box[1]
    size = (
        f"{'it' if (height, width) == shape[:2] else 'without its margins, it'} is {width}x{height}"
    )
    if min(width, height) < SHORTEST_SIDE:
        return f"{size}, too small to read: give at least {SHORTEST_SIDE} pixels to a side"
    if max(width, height) > MOST_OBLONG * min(width, height):
        return f"{size}, too long and thin for one scene: give one whole scene"
    return None


def reason(
    framing: Framing, evidence: Evidence, reliability: float, familiar: Ranges
) -> str | None:
    """What is wrong with a picture, if anything."""
    kinds, measures = framing.guess.kinds, evidence.measures
    if not LEVELS[0] <= framing.level <= LEVELS[1]:
        tone = "black" if framing.level < LEVELS[0] else "white"
        return f"most of it is nearly {tone}, and CLEVR's floor is gray: give the scene as rendered"
    # With no floor in sight, the measures of the floor say nothing. A crop has less than a scene.
    names = [name for name in MEASURES if name not in ("cover", "warmth")]
    names = ["cover"] if measures["cover"] > NO_FLOOR else names + ["cover"] * (not framing.cropped)
    if found := objection(measures, familiar, names):
        return found
    if kinds[Kind.OTHER] > 0.5:
        return "it is not one scene on a lit floor: if it has one among other things, cut that out"
    if kinds[Kind.ROTATED] > 0.5:
        return (
            "it is not lit as an upright scene is: if it was rotated, flipped or shaded, undo that"
        )
    if measures["chroma"] < LEAST_CHROMA:
        return "it has no colour, so the objects' colours cannot be told: give it in RGB"
    if found := objection(measures, familiar, ["warmth"]):
        return found
    if reliability < (LEAST_RELIABILITY if evidence.objects else 0.85):
        return "too little of it reads as clear cubes, spheres or cylinders: give a clean scene"
    if evidence.tipped:
        x, y = evidence.tipped
        return (
            f"the thing at column {x:.0f}, row {y:.0f} does not look like a cube, sphere or"
            " cylinder that stands on the floor, and only those can be read"
        )
    return None
