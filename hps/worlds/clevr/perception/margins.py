"""Finding the picture inside a border, a letterbox or a plotted figure.

A margin has one colour, and ends in a straight step. Inside it, the picture is the longest run of
rows, and then of columns, that differ from that colour; titles, ticks and colour bars are shorter
runs. This repeats for a frame within a margin. Last go the lines that resizing blended with it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hps.core.errors import NotClevrScene
from hps.scene.objects import Box

if TYPE_CHECKING:
    from hps.scene.scene import Picture

SMALLEST = 24
"""Nothing with a shorter side is taken for the picture."""
MOST_FRAMES = 4
SAMPLES = 200
"""About how many pixels of a row or a column are looked at."""
LEAST_STEP = 6
"""The least difference, in levels, between a margin and the picture beside it."""
BLENDED = 3
"""The most lines at an edge that resizing mixes with a margin."""


def find_content(picture: Picture) -> Box:
    """The part of a picture that is no margin. Raises if the margins hold several pictures."""
    left, top, right, bottom = 0, 0, picture.shape[1], picture.shape[0]
    for _ in range(MOST_FRAMES + BLENDED):
        part = picture[top:bottom, left:right]
        if min(part.shape[:2]) < SMALLEST:
            break
        edges = _edges(part)
        cuts = _margin(part, edges[:, 0]) or _blended(edges)
        if not any(cuts):
            break
        left, top, right, bottom = left + cuts[0], top + cuts[1], right - cuts[2], bottom - cuts[3]
    return left, top, right, bottom


def _edges(part: Picture) -> NDArray[np.int16]:
    """Some pixels of each side's outermost line, and of one further in: (4, 2, 33, 3)."""
    rows, columns = (np.arange(1, 34) * side // 34 for side in part.shape[:2])
    near, far = np.array([[0], [BLENDED]]), np.array([[-1], [-1 - BLENDED]])
    sides = part[rows, near], part[near, columns], part[rows, far], part[far, columns]
    return np.array(sides, np.int16)


def _blended(edges: NDArray[np.int16]) -> Box:
    """One line to cut from each side that is lighter or darker all along than the picture is."""
    steps = np.sort(edges[:, 0] - edges[:, 1], axis=1)
    left, top, right, bottom = (int(side.any()) for side in (steps[:, 8] > 4) | (steps[:, -9] < -4))
    return left, top, right, bottom


def _margin(part: Picture, lines: NDArray[np.int16]) -> Box | None:
    """How much to cut from each side, if some side is a margin."""
    ordered = np.sort(lines, axis=1)
    colours, spreads = ordered[:, 16], (ordered[:, -5] - ordered[:, 4]).max(1)
    flat = spreads <= np.where(_is_gray(colours), 0, 12)
    for colour in np.unique(colours[flat], axis=0) if flat.any() else ():
        if cuts := _cuts(part, colour):
            return cuts
    return None


def _is_gray(colours: NDArray[np.int16]) -> NDArray[np.bool_]:
    """Whether each is like the floor, which is nearly flat itself. Such a margin must be exact."""
    return (colours.min(-1) > 60) & (colours.max(-1) < 190) & (np.ptp(colours, axis=-1) < 25)


def _cuts(part: Picture, colour: NDArray[np.int16]) -> Box | None:
    height, width = part.shape[:2]
    across, down = -(-width // SAMPLES), -(-height // SAMPLES)
    apart = np.abs(part[:, ::across] - colour).max(2)
    tolerance = 1 if _is_gray(colour) else np.clip(np.percentile(apart[::down], 90) / 3, 1, 40)
    differs = apart > tolerance
    top, bottom = _longest_run(differs.mean(1))
    columns = (np.abs(part[top:bottom:down] - colour).max(2) > tolerance).mean(0)
    left, right = _longest_run(columns)
    cuts = left, top, width - right, height - bottom
    if not any(cuts) or min(right - left, bottom - top) < SMALLEST:
        return None
    second_lines = _edges(part[top + 1 : bottom - 1, left + 1 : right - 1])[:, 0]
    steps = np.abs(second_lines - colour).max(2).mean(1)
    if steps[np.flatnonzero(cuts)].max() < LEAST_STEP:  # it is the far, flat part of a floor
        return None
    inside = differs[top:bottom, -(-left // across) : -(-right // across)].sum()
    if differs.sum() - inside > 0.4 * inside:
        raise NotClevrScene(
            "flat bands divide it into several parts: if it is a grid or a figure of several"
            " pictures, cut one out"
        )
    return cuts


def _longest_run(shares: NDArray[np.float64]) -> tuple[int, int]:
    """The start and end of the longest stretch of lines that are not margin. `shares` is how much
    of each line differs from the margin's colour. An end without a step is no end."""
    peak, count = shares.max(), len(shares)
    filled = np.flatnonzero(shares > 0.2 * peak)
    if not len(filled):
        return 0, count
    run = max(np.split(filled, np.flatnonzero(np.diff(filled) > 3) + 1), key=len)
    start, end = int(run[0]), int(run[-1]) + 1

    def steps(inside: NDArray[np.float64], outside: NDArray[np.float64]) -> bool:
        return bool(len(outside) and inside.max() - outside.min() > 0.5 * peak)

    return (
        start if steps(shares[start:][:BLENDED], shares[:start][-BLENDED:]) else 0,
        end if steps(shares[:end][-BLENDED:], shares[end:][:BLENDED]) else count,
    )
