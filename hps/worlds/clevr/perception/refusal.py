"""Why a picture is refused, in words that say what was seen and what to do.

The checks go from the plainest to the most particular, since a later one says nothing true about
a picture that fails an earlier one: a photograph is not "a rotated scene".
"""

from __future__ import annotations

from hps.scene.objects import Box
from hps.worlds.clevr.perception.framing import Framing
from hps.worlds.clevr.perception.framing_net import Kind
from hps.worlds.clevr.perception.out_of_distribution import Ranges, objection
from hps.worlds.clevr.perception.postprocess import Evidence

SHORTEST_SIDE = 56
MOST_OBLONG = 4
LEVELS = (25, 225)
"""The darkest and the brightest median gray."""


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


def reason(framing: Framing, evidence: Evidence, familiar: Ranges) -> str | None:
    """What is wrong with a picture, if anything."""
    kinds = framing.guess.kinds
    if not LEVELS[0] <= framing.level <= LEVELS[1]:
        tone = "black" if framing.level < LEVELS[0] else "white"
        return f"most of it is nearly {tone}, and CLEVR's floor is gray: give the scene as rendered"
    if found := objection(evidence.measures, familiar):
        return found
    if kinds[Kind.OTHER] > 0.5:
        return "no single scene fills it: if it has one among other things, cut that out"
    if kinds[Kind.ROTATED] > 0.5:
        return "it shows no upright scene: if it was rotated or flipped, turn it back"
    if evidence.tipped > 0.9:
        x, y = evidence.tipped_at
        return (
            f"the thing at column {x:.0f}, row {y:.0f} does not look like a cube, sphere or"
            " cylinder that stands on the floor, and only those can be read"
        )
    return None
