"""Imperfect attention maps to train on: like the detector's, drawn by hand, or plain wrong."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hps.worlds.clevr.training.corpus import MOST_OBJECTS

Maps = NDArray[np.float32]


def rough_attention(
    masks: NDArray[np.uint8], slots: NDArray[np.int64], rng: np.random.Generator
) -> tuple[Maps, NDArray[np.int64], Maps, Maps]:
    """A map near object `slots[i]` of each mask.

    Also returns the object that the map mostly covers, their overlap (intersection over union),
    and that object's share of all that the map covers apart from the floor.
    """
    maps = np.zeros(masks.shape, np.float32)
    covered = np.zeros((len(masks), MOST_OBJECTS + 1), np.float32)
    overlap = np.zeros(len(masks), np.float32)
    slots = slots.copy()
    for i, mask in enumerate(masks):
        own = mask == slots[i]
        rows, columns = np.flatnonzero(own.any(1)), np.flatnonzero(own.any(0))
        near = np.s_[max(rows[0] - 9, 0) : rows[-1] + 10, max(columns[0] - 9, 0) : columns[-1] + 10]
        kind = rng.random()
        if kind < 0.74:
            drawn = _frayed(own[near], rng)
        elif kind < 0.88:  # a ring or a box around the object
            drawn = _blob(own[near], rng, rng.uniform(0.5, 1.35), 0.1)
        elif kind < 0.95:  # a scrap of it, such as a reflection
            drawn = _blob(own[near], rng, rng.uniform(0.2, 0.6), 0.6) * own[near]
        else:  # something near it, such as its shadow
            drawn = _blob(own[near], rng, rng.uniform(0.2, 0.8), 1.5) * ~own[near]
        maps[i][near] = drawn = drawn / drawn.max() if drawn.max() > 0.3 else own[near]
        covered[i] = np.bincount(mask[near].ravel(), drawn.ravel(), MOST_OBJECTS + 1)
        slots[i] = slot = covered[i, 1:].argmax() + 1
        union = covered[i].sum() + np.count_nonzero(mask == slot) - covered[i, slot]
        overlap[i] = covered[i, slot] / union
    return maps, slots, overlap, covered[:, 1:].max(1) / (covered[:, 1:].sum(1) + 0.5)


def _frayed(own: NDArray[np.bool_], rng: np.random.Generator) -> Maps:
    """The true mask with an uncertain rim."""
    near = np.zeros((own.shape[0] + 2, own.shape[1] + 2), np.float32)
    near[1:-1, 1:-1] = own
    near = near[:-2] + near[1:-1] + near[2:]
    near = (near[:, :-2] + near[:, 1:-1] + near[:, 2:]) / 9
    blend, noise, bias = rng.uniform((0.2, 0.0, -0.15), (0.9, 0.22, 0.15)).astype(np.float32)
    level = blend * near + (1 - blend) * own + noise * rng.standard_normal(own.shape, np.float32)
    return np.asarray(((level + bias - 0.5) * 3 + 0.5).clip(0, 1) * (near > 0), np.float32)


def _blob(own: NDArray[np.bool_], rng: np.random.Generator, size: float, stray: float) -> Maps:
    """An ellipse or a box, hard or soft, `size` times the object's and about `stray` radii off."""
    cells = np.argwhere(own)
    radii = (np.ptp(cells, axis=0) + 1) / 2
    middle = cells.mean(0) + radii * rng.normal(0, stray, 2)
    radii = np.maximum(radii * size * rng.uniform(0.85, 1.15, 2), 1)
    y, x = (np.abs(np.arange(n) - m) / r for n, m, r in zip(own.shape, middle, radii, strict=True))
    distance = np.maximum(y[:, None], x) if rng.random() < 0.4 else np.hypot(y[:, None], x)
    edge = radii.mean() if rng.random() < 0.75 else 1.0
    return np.asarray(((1 - distance) * edge + 0.5).clip(0, 1), np.float32)
