"""From what the networks say of a batch's proposals to a `Scene` for each picture."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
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


class Evidence(NamedTuple):
    """What bears on whether one picture can be read."""

    measures: dict[str, float]
    rows: slice
    found: Detections
    zoom: float
    stretch: float
    tipped: float
    tipped_at: tuple[float, float]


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
        support, whole, self.cells, self.tipped = table[:, :4].T
        self.support, self.whole = support, whole
        self.voted, self.refined, self.error = table[:, 4:6], table[:, 6:8], table[:, 8:10]
        """The centre by the detector, the centre by the classifier, and its expected error."""
        self.probabilities = by_attribute(table[:, 12:])
        self.centres = (self.voted + self.refined) / 2
        places = camera.unproject(
            self.centres, self.radii, camera.HOME, HOME_AXES, framings[0].canvas
        )
        expected = self.radii * FOCAL * WIDTH / ((places - camera.HOME) @ HOME_AXES[2])
        self.excess = table[:, 10:12] - np.log(expected)[:, None]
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

    def evidence(self, number: int, measures: dict[str, float]) -> Evidence:
        rows = self.rows[number]
        real = self.presence[rows] >= 0.5
        if not real.any():
            return Evidence(measures, rows, self, 0, 0, 0, (0, 0))
        excess = self.excess[rows][real]
        tipped = self.presence[rows] / (1 + np.exp(-self.tipped[rows]))
        at = self.framings[number].to_picture(self.centres[rows][tipped.argmax()])
        return Evidence(
            measures,
            rows,
            self,
            float(np.median(excess[:, 0])),
            float(np.median(excess[:, 1] - excess[:, 0])),
            tipped.max(),
            tuple(at),
        )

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
