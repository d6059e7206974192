"""From centres in pixels to places on the floor, and the two orders that relations come from.

The camera is jittered by an unknown amount, which can turn a pair around. But CLEVR keeps centres
a margin apart on both axes, so the cameras under which the margins hold are the likely ones.

The objects of a whole batch are laid out at once. `owner` is each one's picture, in rising order.
"""

from __future__ import annotations

from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hps.scene.geometry import Relationships
from hps.scene.hypotheses import Reorder
from hps.worlds.clevr import camera
from hps.worlds.clevr.camera import Floats
from hps.worlds.clevr.constants import FLOOR_EXTENT, FOCAL, MARGIN, OPPOSITE

Indices = NDArray[np.intp]

_steps = (np.arange(5) - 2) / 2.2 * camera.JITTER
EYES = camera.HOME + np.array(list(product(_steps, repeat=3)))
BASES = camera.basis(EYES)
AXES = np.stack([camera.RIGHT, camera.BEHIND], axis=1)
UNRULY = 0.003
"""The allowance for a scene that breaks CLEVR's margins or bounds."""
SLACK = 0.012
"""Floor units of error, from the coarseness of EYES."""


class FloorPlan(NamedTuple):
    positions: Floats
    depths: Floats
    orders: list[tuple[Relationships, list[Reorder]]]
    """For each picture, the relations of its objects, and the neighbours that might be swapped."""


def pairs_of(owner: Indices) -> tuple[Indices, Indices]:
    """The earlier and the later of every two objects in one picture."""
    later = np.searchsorted(owner, owner, "right") - np.arange(len(owner)) - 1
    first = np.repeat(np.arange(len(owner)), later)
    return first, first + 1 + np.arange(len(first)) - (np.cumsum(later) - later)[first]


def lay_out(
    pixels: Floats,
    errors: Floats,
    heights: Floats,
    real: NDArray[np.bool_],
    owner: Indices,
    pictures: int,
    size: tuple[int, int],
) -> FloorPlan:
    """`errors` are the expected errors of `pixels`, and `real` marks the objects to rely on."""
    places = camera.unproject(pixels, heights, EYES, BASES, size)  # (eyes, objects, 3)
    home = len(EYES) // 2
    depths = (places[home] - EYES[home]) @ BASES[home, 2]
    across = depths / (FOCAL * size[0])  # floor units to a pixel
    noise = errors * np.stack([across, across * depths / (EYES[home, 2] - heights)], axis=1)

    # From here, arrays are (objects or pairs, axes, eyes), in single precision.
    floor, along = (
        np.ascontiguousarray(x.transpose(1, 2, 0), np.float32)
        for x in (places[..., :2], places @ AXES)
    )
    noise = noise[..., None].astype(np.float32)
    first, second = pairs_of(owner)
    spread = 0.7 * np.hypot(noise[first], noise[second]) + SLACK
    gap, margin = (along[second] - along[first]) / spread, MARGIN / spread
    ahead, back = _sigmoid(gap - margin), _sigmoid(-margin - gap)
    either = ahead + back + UNRULY
    inside = _sigmoid((FLOOR_EXTENT - np.abs(floor)) / (noise[:, 1:] + SLACK))
    both = real[first] & real[second]
    fit = _sums(np.log(either[both].prod(1)), owner[first[both]], pictures)
    fit += _sums(np.log((inside[real] + UNRULY).prod(1)), owner[real], pictures)
    belief = np.exp(fit - fit.max(1, keepdims=True))
    belief /= belief.sum(1, keepdims=True)

    starts = np.searchsorted(owner, np.arange(pictures + 1))
    local = np.arange(len(owner)) - starts[owner]
    # That an object is beyond each other one of its picture: (axes, objects, others).
    chance = np.zeros((2, len(owner), local.max(initial=0) + 1))
    weights = belief.astype(np.float32)[owner[first], None] / either
    for far, near, ruly, sign in ((second, first, ahead, 1), (first, second, back, -1)):
        leaning = ruly + UNRULY * _sigmoid(sign * gap)
        chance[:, far, local[near]] = np.einsum("pae,pae->ap", leaning, weights)

    scores = ((chance > 0.5).sum(2) + 0.01 * chance.sum(2)).tolist()
    beyond, relied = chance.tolist(), real.tolist()
    orders = [
        _order([axis[a:b] for axis in scores], [axis[a:b] for axis in beyond], relied[a:b])
        for a, b in pairwise(starts.tolist())
    ]
    return FloorPlan(np.einsum("oe,eox->ox", belief[owner], places), depths, orders)


def _order(
    scores: list[list[float]], chances: list[list[list[float]]], real: list[bool]
) -> tuple[Relationships, list[Reorder]]:
    relationships: dict[str, list[list[int]]] = {}
    reorders = []
    for direction, score, beyond in zip(("right", "behind"), scores, chances, strict=True):
        order = sorted(range(len(real)), key=score.__getitem__)
        ranks = sorted(range(len(real)), key=order.__getitem__)
        relationships[direction] = [order[rank + 1 :] for rank in ranks]
        relationships[OPPOSITE[direction]] = [order[:rank] for rank in ranks]
        for near, far in pairwise(index for index in order if real[index]):
            odds = min(beyond[near][far] / max(beyond[far][near], 1e-9), 1.0)
            reorders.append(Reorder(max(odds, 1e-9), near, direction, far))
    return relationships, reorders


def _sums(rows: NDArray[Any], owner: Indices, pictures: int) -> Floats:
    """The sum of each picture's rows."""
    present, starts = np.unique(owner, return_index=True)
    sums = np.zeros((pictures, rows.shape[1]))
    sums[present] = np.add.reduceat(rows, starts)
    return sums


def _sigmoid(x: NDArray[Any]) -> NDArray[Any]:
    return 1 / (1 + np.exp(-x.clip(-30, 30)))
