"""From what the networks say of a batch's proposals to a `Scene` for each picture."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hps.scene.geometry import Relationships
from hps.scene.hypotheses import Reorder
from hps.scene.objects import Beliefs, Distribution
from hps.scene.scene import Detection
from hps.worlds.clevr import camera
from hps.worlds.clevr.camera import Floats
from hps.worlds.clevr.constants import CLEVR, FOCAL, RADIUS, WIDTH
from hps.worlds.clevr.perception.framing import Framing
from hps.worlds.clevr.perception.layout import lay_out, pairs_of

if TYPE_CHECKING:
    from hps.scene.scene import Map

HOME_AXES = camera.basis(camera.HOME)
RADII = np.array([RADIUS[size] for size in CLEVR["size"]])
LEAST_PRESENCE = 1e-3
TWIN = 10.0
"""Proposals whose refined centres are closer than this many pixels are likely one object."""
CLEAR = 4.0
"""The usual clearness of an object in a clean picture."""
TIPPED = 2.0
"""The logit above which an object is taken to be tipped over."""


class Evidence(NamedTuple):
    """What bears on whether one picture can be read."""

    measures: dict[str, float]
    """Those of `out_of_distribution`."""
    objects: int
    zoom: float
    """The log of how much larger the objects are than their places on the floor allow."""
    misfit: float
    """How far the one that fits worst is from that."""
    clearness: float
    """The classifier's mean logit that an attention map covers just one object."""
    least_clearness: float
    cut: float
    """How many cells of objects lie on the edge of a crop."""
    tipped: tuple[float, float] | None
    """The column and row, in the picture, of an object that is tipped over or in the air."""


class Detections:
    """The proposals of a batch: in order of picture, and within each the best supported first."""

    def __init__(
        self, tables: Sequence[Floats], attention: Sequence[Map], framings: Sequence[Framing]
    ) -> None:
        """`tables` has one for each picture, with a row for each of its proposals."""
        table, counts = np.concatenate(tables), [len(each) for each in tables]
        self.owner = np.repeat(np.arange(len(tables)), counts)
        self.rows = [slice(*ends) for ends in pairwise([0, *np.cumsum(counts).tolist()])]
        """Those of each picture."""
        self.attention, self.framings = attention, framings
        support, self.whole, self.tipped = table[:, :3].T
        voted, self.refined, self.error = table[:, 3:5], table[:, 5:7], table[:, 7:9]
        """The centre by the classifier, and its expected error."""
        self.probabilities = by_attribute(table[:, 10:])
        self.centres = (voted + self.refined) / 2
        self.presence = self._presence(support, self.whole)
        canvas = framings[0].canvas
        places = camera.unproject(self.centres, self.radii, camera.HOME, HOME_AXES, canvas)
        depths = ((places - camera.HOME) @ HOME_AXES[2]).clip(1e-3)
        self.excess = table[:, 9] - np.log(self.radii * FOCAL * WIDTH / depths)
        """The log of each one's radius over what its size and its place imply."""

    def _presence(self, support: Floats, whole: Floats) -> Floats:
        """The probability that each proposal is an object of its own.

        The coefficients are a logistic regression on `hps generate --count 3000 --seed 100`.
        """
        first, second = pairs_of(self.owner)
        twin = np.zeros(len(self.owner))
        twin[second[np.hypot(*(self.refined[first] - self.refined[second]).T) < TWIN]] = 1
        logit = 3.5 * np.log(support) + 1.7 * whole - 2.9 * np.log(self.error.mean(1))
        return np.asarray(1 / (1 + np.exp(10.5 + 6.0 * twin - logit)))

    def evidence(self, number: int, measures: dict[str, float]) -> Evidence:
        rows, framing = self.rows[number], self.framings[number]
        edges = {row: framing.on_edge(self.attention[row]) for row in range(rows.start, rows.stop)}
        cut = sum(edges.values())
        real = rows.start + np.flatnonzero(self.presence[rows] >= 0.5)
        if not len(real):
            return Evidence(measures, 0, 0, 0, CLEAR, CLEAR, cut, None)
        excess, whole = self.excess[real].tolist(), self.whole[real].tolist()
        zoom, tipped = median(excess), None
        for row in real[self.tipped[real] > TIPPED]:
            if edges[row] < 1:  # a part of an object may look like a tipped one
                x, y = framing.to_picture(self.centres[row]).tolist()
                tipped = x, y
        misfit = max(abs(each - zoom) for each in excess)
        return Evidence(measures, len(real), zoom, misfit, fmean(whole), min(whole), cut, tipped)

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


def build_scenes(
    found: Detections,
) -> Iterator[tuple[list[Detection], Relationships, list[Reorder]]]:
    """For each picture, what its `Scene` is made of."""
    framings, centres, real = found.framings, found.centres, found.presence >= 0.5
    # Each picture's real objects from left to right, and then its doubtful ones.
    rows = np.lexsort((centres[:, 0], ~real, found.owner))
    rows = rows[found.presence[rows] >= LEAST_PRESENCE]
    owner, centres = found.owner[rows], centres[rows]
    errors = np.hypot(found.error[rows], np.array([f.looseness for f in framings])[owner, None])
    layout = lay_out(
        centres, errors, found.radii[rows], real[rows], owner, len(framings), framings[0].canvas
    )
    detections: list[list[Detection]] = [[] for _ in framings]
    for row, whose, beliefs, position, centre, depth, presence in zip(
        rows.tolist(),
        owner.tolist(),
        beliefs_of({a: shares[rows] for a, shares in found.probabilities.items()}),
        layout.positions.tolist(),
        centres,
        layout.depths.tolist(),
        found.presence[rows].tolist(),
        strict=True,
    ):
        x, y = framings[whose].to_picture(centre).tolist()
        attention = framings[whose].attention(found.attention[row])
        detections[whose].append(
            Detection(beliefs, attention, tuple(position), (x, y, depth), presence)
        )
    for own, (related, reorders) in zip(detections, layout.orders, strict=True):
        yield own, related, reorders
