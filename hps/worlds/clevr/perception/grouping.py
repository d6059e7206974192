"""From the detector's votes to proposed objects with attention maps, for a whole batch at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from hps.worlds.clevr.perception.detector import CELL, Votes

MOST_PROPOSALS = 24
LEAST_SUPPORT = 1.0
"""The least weight of votes that is worth a closer look. A sure cell weighs 1."""
FAINTEST = 0.005
"""A cell that is less likely than this to show an object is in no attention map."""
APART = 9.0
"""Centres closer than this many pixels are one."""
TOLERANCE = 12.0
"""How far, in pixels, a cell's vote may miss a centre and still belong to it."""


class Proposals(NamedTuple):
    """In order of picture, and within each by support."""

    owner: Tensor  # (n,): the picture
    centre: Tensor  # (n, 2), in pixels
    support: Tensor  # (n,)
    attention: Tensor  # (n, rows, columns)


def propose(votes: Votes) -> Proposals:
    count, rows, columns = votes.sure.shape
    weight, ballots = votes.sure.sigmoid().flatten(1), votes.centre.flatten(1, 2)
    x, y = (ballots / CELL).long().unbind(-1)
    cell = y.clamp(0, rows - 1) * columns + x.clamp(0, columns - 1)
    cast = torch.stack([weight, weight * ballots[..., 0], weight * ballots[..., 1]], dim=1)
    tally = torch.zeros_like(cast).scatter_add_(2, cell[:, None].expand_as(cast), cast)
    tally = _around(tally.view(count, 3, rows, columns), torch.add)
    peaks = tally[:, 0] * (tally[:, 0] >= _around(tally[:, 0], torch.maximum))
    support, where = peaks.flatten(1).topk(2 * MOST_PROPOSALS)
    sums = tally[:, 1:].flatten(2).gather(2, where[:, None].expand(-1, 2, -1))
    centre = sums.transpose(1, 2) / support[..., None].clamp_min(1e-6)

    near = (centre[:, :, None] - centre[:, None]).square().sum(-1) < APART**2
    support = support * ((support >= LEAST_SUPPORT) & ~near.tril(-1).any(-1))
    most = int((support > 0).sum(1).amax().clamp(1, MOST_PROPOSALS))
    support, order = support.topk(most)
    centre = centre.gather(1, order[..., None].expand(-1, -1, 2))
    kept = support > 0

    solid = votes.solid.sigmoid().flatten(1)
    solid *= solid > FAINTEST
    cells = solid.any(0).nonzero()[:, 0]  # most are floor in every picture
    x, y = centre.masked_fill(~kept[..., None], 1e4)[..., None].unbind(2)
    across, down = ballots[:, None, cells].unbind(-1)
    miss = (across - x).square_() + (down - y).square_()
    least = miss.amin(1, keepdim=True)
    belongs = solid[:, None, cells] / (1 + (least / TOLERANCE**2).square_().square_())
    at = kept.nonzero(as_tuple=True)
    attention = solid.new_zeros(len(at[0]), rows * columns)
    attention[:, cells] = ((miss == least) * belongs)[at]
    return Proposals(at[0], centre[at], support[at], attention.view(-1, rows, columns))


def _around(maps: Tensor, combine: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """Combine each cell with its eight neighbours."""
    x = F.pad(maps, (1, 1, 1, 1))
    x = combine(combine(x[..., :-2, :], x[..., 1:-1, :]), x[..., 2:, :])
    return combine(combine(x[..., :-2], x[..., 1:-1]), x[..., 2:])
