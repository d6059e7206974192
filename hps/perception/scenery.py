"""From what the networks say of a batch's proposals to a `Scene` for each picture."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from hps.core import camera
from hps.core.camera import Floats
from hps.core.objects import Attention, Distribution
from hps.core.scene import Beliefs, Detection, Scene
from hps.core.schema import CLEVR, FOCAL, RADIUS
from hps.perception.detector import CELL
from hps.perception.layout import lay_out, pairs_of

if TYPE_CHECKING:
    from hps.core.scene import Map, Picture

HOME_AXES = camera.basis(camera.HOME)
RADII = np.array([RADIUS[size] for size in CLEVR["size"]])
LEAST_PRESENCE = 1e-3
OUTLINE = np.array([5.9, 3.14, 5.0])
"""The usual area of a cube's, a sphere's and a cylinder's outline, in squared radii."""
MAGNIFIED = 1.35
TWIN = 10.0
"""Proposals whose refined centres are closer than this many pixels are likely one object."""


class Findings:
    """The proposals of a batch: in order of picture, and within each the best supported first."""

    def __init__(self, tables: Sequence[Floats], attention: Sequence[Map]) -> None:
        """`tables` has one for each picture, with a row for each of its proposals."""
        table, counts = np.concatenate(tables), [len(each) for each in tables]
        self.owner = np.repeat(np.arange(len(tables)), counts)
        self.rows = [slice(*ends) for ends in pairwise([0, *np.cumsum(counts).tolist()])]
        """Those of each picture."""
        self.attention = attention
        support, whole, self.cells = table[:, :3].T
        self.voted, self.refined, self.error = table[:, 3:5], table[:, 5:7], table[:, 7:9]
        """The centre by the detector, the centre by the classifier, and its expected error."""
        self.probabilities = by_attribute(table[:, 9:])
        self.presence = self._presence(support, whole)

    def _presence(self, support: Floats, whole: Floats) -> Floats:
        """The probability that each proposal is an object of its own.

        The coefficients are a logistic regression on `hps generate --count 3000 --seed 100`.
        """
        first, second = pairs_of(self.owner)
        twin = np.zeros(len(self.owner))
        twin[second[np.hypot(*(self.refined[first] - self.refined[second]).T) < TWIN]] = 1
        logit = 3.5 * np.log(support) + 1.7 * whole - 2.9 * np.log(self.error.mean(1))
        return np.asarray(1 / (1 + np.exp(10.5 + 6.0 * twin - logit)))

    @property
    def radii(self) -> Floats:
        return RADII[self.probabilities["size"].argmax(1)]


def by_attribute(probabilities: Floats) -> dict[str, Floats]:
    ends = np.cumsum([len(values) for values in CLEVR.values()])
    return dict(zip(CLEVR, np.split(probabilities, ends[:-1], axis=1), strict=True))


def beliefs_of(probabilities: Mapping[str, Floats]) -> list[Beliefs]:
    """The beliefs of each row."""
    columns = [
        [Distribution(dict(zip(values, row, strict=True))) for row in probabilities[a].tolist()]
        for a, values in CLEVR.items()
    ]
    return [dict(zip(CLEVR, row, strict=True)) for row in zip(*columns, strict=True)]


def look_magnified(found: Findings, frame: tuple[int, int]) -> Iterator[bool]:
    """For each picture, whether its objects look larger than they could from CLEVR's camera."""
    places = camera.unproject(found.voted, found.radii, camera.HOME, HOME_AXES, frame)
    seen = found.radii * FOCAL * frame[0] / ((places - camera.HOME) @ HOME_AXES[2])
    excess = found.cells * CELL**2 / (found.probabilities["shape"] @ OUTLINE * seen**2)
    for rows in found.rows:
        ratios = sorted(excess[rows][found.presence[rows] >= 0.5].tolist())
        # The upper quartile, since a half-hidden object looks small.
        yield bool(ratios and ratios[(3 * len(ratios) - 1) // 4] > MAGNIFIED)


def build_scenes(
    pictures: Sequence[Picture],
    frame: tuple[int, int],
    found: Findings,
    look: Callable[[Picture, Map], Beliefs],
) -> Iterator[Scene]:
    """`found` is measured in copies of `pictures` that were scaled to the size `frame`."""
    centres, real = (found.voted + found.refined) / 2, found.presence >= 0.5
    # Each picture's real objects from left to right, and then its doubtful ones.
    rows = np.lexsort((centres[:, 0], ~real, found.owner))
    rows = rows[found.presence[rows] >= LEAST_PRESENCE]
    owner, centres = found.owner[rows], centres[rows]
    layout = lay_out(
        centres, found.error[rows], found.radii[rows], real[rows], owner, len(pictures), frame
    )
    sizes = [(picture.shape[1], picture.shape[0]) for picture in pictures]
    pixels = np.column_stack([centres * np.array(sizes)[owner] / frame, layout.depths])
    detections: list[list[Detection]] = [[] for _ in pictures]
    for row, whose, beliefs, position, pixel, presence in zip(
        rows.tolist(),
        owner.tolist(),
        beliefs_of({a: shares[rows] for a, shares in found.probabilities.items()}),
        layout.positions.tolist(),
        pixels.tolist(),
        found.presence[rows].tolist(),
        strict=True,
    ):
        attention = Attention(sizes[whose], found.attention[row].copy())
        detections[whose].append(
            Detection(beliefs, attention, tuple(position), tuple(pixel), presence)
        )
    for picture, own, (related, reorders) in zip(pictures, detections, layout.orders, strict=True):
        yield Scene(own, related, picture, partial(look, picture), reorders)
