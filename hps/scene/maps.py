"""Attention maps that users draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hps.core.errors import HpsError
from hps.scene.objects import Attention


def as_map(drawing: Any) -> NDArray[np.float32]:
    """A 2-D map whose peak is 1, from an array, a tensor or a PIL image."""
    if isinstance(drawing, Image.Image):
        drawing = drawing.convert("F")
    elif hasattr(drawing, "detach"):
        drawing = drawing.detach().cpu().float().numpy()
    try:
        drawn = np.asarray(drawing, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise HpsError(f"an attention map must be an array of numbers: {error}") from error
    if drawn.ndim != 2 or not drawn.size:
        raise HpsError(f"an attention map must have rows and columns, not shape {drawn.shape}")
    if not np.isfinite(drawn).all() or drawn.min() < 0:
        raise HpsError("an attention map must be finite and not negative")
    if not drawn.any():
        raise HpsError("the attention map is empty: it points at nothing")
    return np.asarray(drawn / drawn.max())


def best_overlap(drawn: NDArray[np.float32], candidates: Sequence[Attention]) -> Attention:
    """The candidate with the greatest intersection over union."""
    scores = [0.0]
    if candidates:
        mine = np.asarray(Attention(candidates[0].size, drawn))
        maps = map(np.asarray, candidates)
        scores = [np.minimum(mine, m).sum() / np.maximum(mine, m).sum() for m in maps]
    if not max(scores) > 0:
        raise HpsError("the attention map covers no object of this scene")
    return candidates[int(np.argmax(scores))]
