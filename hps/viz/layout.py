"""Laying a network out in rows, with its result at the bottom and no wire behind a card."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

GAP = 14
RISE = 24
"""The room between two rows, where wires bend."""


class GraphLayout(NamedTuple):
    width: float
    height: float
    corners: dict[int, tuple[float, float]]
    """The top left corner of each card."""
    wires: list[tuple[int, str]]
    """The card whose output each carries, and its SVG path."""


def lay_out(feeders: Mapping[int, Sequence[int]], width: float, height: float) -> GraphLayout:
    """`feeders` gives each card's inputs, in running order. All cards have one size.

    A card stands just above its first user. An output that is used further down takes a narrow
    lane through the rows between. Each row is placed over what it feeds in the row below.
    """
    level = dict.fromkeys(feeders, 0)
    for card in reversed(list(feeders)):
        for feeder in feeders[card]:
            level[feeder] = max(level[feeder], level[card] + 1)

    def room(card: int, row: int) -> float:
        return width if level[card] == row else 0

    rows: list[dict[int, float]] = [{max(feeders): 0.0}]
    links: list[tuple[int, int, int, float]] = []
    for row in range(1, max(level.values()) + 1):
        fed = {below: feeders[below] if room(below, row - 1) else [below] for below in rows[-1]}
        ports: dict[int, list[float]] = {}
        wanted: dict[int, list[float]] = {}
        for below, sources in fed.items():
            shares = ((place + 0.5) / len(sources) - 0.5 for place in range(len(sources)))
            ports[below] = [rows[-1][below] + room(below, row - 1) * share / 2 for share in shares]
            for source, port in zip(sources, ports[below], strict=True):
                wanted.setdefault(source, []).append(port)
        order = sorted(wanted, key=lambda card: fmean(wanted[card]))
        spread = _spread([fmean(wanted[card]) for card in order], [room(c, row) for c in order])
        rows.append(dict(zip(order, spread, strict=True)))
        for below, sources in fed.items():  # wires arrive in the order of their sources, uncrossed
            arrivals = zip(sorted(sources, key=rows[-1].__getitem__), ports[below], strict=True)
            links += [(row, source, below, port) for source, port in arrivals]

    spans = [(x, room(card, n) / 2 or 2) for n, row in enumerate(rows) for card, x in row.items()]
    left = min(x - half for x, half in spans)

    def top(row: int) -> float:
        return (len(rows) - 1 - row) * (height + RISE)

    wires = []
    for row, source, below, port in links:
        x, y, end = rows[row][source] - left, top(row) + height, port - left
        bend = y + RISE / 2
        path = f"M{x:.0f} {y:g}C{x:.0f} {bend:g} {end:.0f} {bend - 6:g} {end:.0f} {y + RISE - 5:g}"
        arrow, lane = "v4m-4 -5l4 5l4 -5", f"v{height + 5:g}"
        wires.append((source, path + (arrow if room(below, row - 1) else lane)))
    corners = {card: (rows[n][card] - left - width / 2, top(n)) for card, n in level.items()}
    return GraphLayout(max(x + half for x, half in spans) - left, top(0) + height, corners, wires)


def _spread(wanted: Sequence[float], widths: Sequence[float]) -> list[float]:
    """Centres in the given order, as near to `wanted` as they can be without overlap."""
    offsets = [0.0]
    for before, own in pairwise(widths):
        offsets.append(offsets[-1] + (before + own) / 2 + GAP)
    blocks: list[list[float]] = []  # neighbours that push each other move as one
    for x, offset in zip(wanted, offsets, strict=True):
        blocks.append([x - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [shift for block in blocks for shift in [fmean(block)] * len(block)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
