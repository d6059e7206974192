"""From what the networks say of one picture's proposals to a `Scene`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hps.core import camera
from hps.core.camera import Floats
from hps.core.objects import Attention, Distribution
from hps.core.scene import Beliefs, Detection, Scene
from hps.core.schema import CLEVR, FOCAL, RADIUS
from hps.perception.detector import CELL
from hps.perception.layout import lay_out

if TYPE_CHECKING:
    from hps.core.scene import Map, Picture

HOME_AXES = camera.basis(camera.HOME)
LEAST_PRESENCE = 1e-3
OUTLINE = np.array([5.9, 3.14, 5.0])
"""The usual area of a cube's, a sphere's and a cylinder's outline, in squared radii."""
MAGNIFIED = 1.35
TWIN = 10.0
"""Proposals whose refined centres are closer than this many pixels are likely one object."""


class Findings(NamedTuple):
    """A row for each proposal, best supported first."""

    voted: Floats
    """The centre by the detector."""
    refined: Floats
    """The centre by the classifier."""
    error: Floats
    support: Floats
    whole: Floats
    attention: NDArray[np.float32]
    probabilities: Mapping[str, Floats]


def beliefs_of(probabilities: Mapping[str, Floats], row: int) -> Beliefs:
    return {
        attribute: Distribution(
            dict(zip(values, probabilities[attribute][row].tolist(), strict=True))
        )
        for attribute, values in CLEVR.items()
    }


def presence_of(found: Findings) -> Floats:
    """The probability that each proposal is an object of its own.

    The coefficients are a logistic regression on `hps generate --count 3000 --seed 100`.
    """
    apart = np.linalg.norm(found.refined[:, None] - found.refined, axis=2)
    twin = np.tril(apart < TWIN, -1).any(1)
    logit = 3.5 * np.log(found.support) + 1.7 * found.whole - 2.9 * np.log(found.error.mean(1))
    return np.asarray(1 / (1 + np.exp(10.5 + 6.0 * twin - logit)))


def looks_magnified(found: Findings, frame: tuple[int, int]) -> bool:
    """Whether the objects look larger than they could from CLEVR's camera, at their places."""
    radii = np.array([RADIUS[size] for size in CLEVR["size"]])[
        found.probabilities["size"].argmax(1)
    ]
    places = camera.unproject(found.voted, radii, camera.HOME, HOME_AXES, frame)
    depths = (places - camera.HOME) @ HOME_AXES[2]
    expected = found.probabilities["shape"] @ OUTLINE * (radii * FOCAL * frame[0] / depths) ** 2
    ratios = sorted((found.attention.sum((1, 2)) * CELL**2 / expected)[presence_of(found) >= 0.5])
    # The upper quartile, since a half-hidden object looks small.
    return bool(ratios and ratios[(3 * len(ratios) - 1) // 4] > MAGNIFIED)


def build_scene(
    picture: Picture, frame: tuple[int, int], found: Findings, look: Callable[[Map], Beliefs]
) -> Scene:
    """`found` is measured in a copy of `picture` that was scaled to the size `frame`."""
    presence = presence_of(found)
    centres = (found.voted + found.refined) / 2
    # Real objects from left to right, and then the doubtful ones.
    rows = [i for i in np.lexsort((centres[:, 0], presence < 0.5)) if presence[i] >= LEAST_PRESENCE]
    beliefs = [beliefs_of(found.probabilities, row) for row in rows]
    heights = np.array([RADIUS[each["size"].best] for each in beliefs])
    layout = lay_out(centres[rows], found.error[rows], heights, presence[rows].round(), frame)
    size = (picture.shape[1], picture.shape[0])
    pixels = np.column_stack([centres[rows] * size / frame, layout.depths]).tolist()
    detections = [
        Detection(
            beliefs[i],
            Attention(size, found.attention[row].copy()),
            tuple(layout.positions[i].tolist()),
            tuple(pixels[i]),
            float(presence[row]),
        )
        for i, row in enumerate(rows)
    ]
    return Scene(detections, layout.relationships, picture, look, layout.reorders)
