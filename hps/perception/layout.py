"""From centres in pixels to places on the floor, and the two orders that relations come from.

The camera is jittered by an unknown amount, which can turn a pair around. But CLEVR keeps centres
a margin apart on both axes, so the cameras under which the margins hold are the likely ones.
"""

from __future__ import annotations

from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from hps.core import camera
from hps.core.camera import Floats
from hps.core.doubts import Reorder
from hps.core.scene import Relationships
from hps.core.schema import FOCAL, MARGIN, OPPOSITE, REACH

_steps = (np.arange(5) - 2) / 2.2 * camera.JITTER
EYES = camera.HOME + np.array(list(product(_steps, repeat=3)))
BASES = camera.basis(EYES)
AXES = np.stack([camera.RIGHT, camera.BEHIND], axis=1)
UNRULY = 0.003
"""The allowance for a scene that breaks CLEVR's margins or bounds."""
SLACK = 0.012
"""Floor units of error, from the coarseness of EYES."""


class Layout(NamedTuple):
    positions: Floats
    depths: Floats
    relationships: Relationships
    reorders: list[Reorder]


def lay_out(
    pixels: Floats, errors: Floats, heights: Floats, real: Floats, size: tuple[int, int]
) -> Layout:
    """`errors` are the expected errors of `pixels`, and `real` is 1 for the objects to rely on."""
    places = camera.unproject(pixels, heights, EYES, BASES, size)  # (eyes, objects, 3)
    home = len(EYES) // 2
    depths = (places[home] - EYES[home]) @ BASES[home, 2]
    across = depths / (FOCAL * size[0])  # floor units to a pixel
    noise = errors * np.stack([across, across * depths / (EYES[home, 2] - heights)], axis=1)

    first, second = np.triu_indices(len(pixels), 1)
    along = places @ AXES
    gap = along[:, second] - along[:, first]  # (eyes, pairs, axes)
    spread = 0.7 * np.hypot(noise[first], noise[second]) + SLACK
    ahead, back = _sigmoid((gap - MARGIN) / spread), _sigmoid((-gap - MARGIN) / spread)
    inside = _sigmoid((REACH - np.abs(places[..., :2])) / (noise[:, 1:] + SLACK))
    fit = np.log(ahead + back + UNRULY).sum(2) @ (real[first] * real[second])
    fit += np.log(inside + UNRULY).sum(2) @ real
    belief = np.exp(fit - fit.max())
    belief /= belief.sum()
    leaning = (ahead + UNRULY * _sigmoid(gap / spread)) / (ahead + back + UNRULY)
    chance = np.zeros((2, len(pixels), len(pixels)))  # that the column's object is beyond the row's
    chance[:, first, second] = np.tensordot(belief, leaning, 1).T
    chance[:, second, first] = 1 - chance[:, first, second]

    relationships: dict[str, list[list[int]]] = {}
    reorders = []
    for direction, beyond in zip(("right", "behind"), chance, strict=True):
        order = np.argsort((beyond > 0.5).sum(0) + 0.01 * beyond.sum(0)).tolist()
        ranks = np.argsort(order).tolist()
        relationships[direction] = [order[rank + 1 :] for rank in ranks]
        relationships[OPPOSITE[direction]] = [order[:rank] for rank in ranks]
        for near, far in pairwise(index for index in order if real[index]):
            odds = min(beyond[far, near] / max(beyond[near, far], 1e-9), 1.0)
            reorders.append(Reorder(max(float(odds), 1e-9), near, direction, far))
    return Layout(np.tensordot(belief, places, 1), depths, relationships, reorders)


def _sigmoid(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-x.clip(-30, 30)))
