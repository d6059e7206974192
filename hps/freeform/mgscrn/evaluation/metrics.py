"""The challenge's metrics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hps.core.errors import DataError
from hps.freeform.mgscrn.data.visdial import Dialog, Key

Relevances = Mapping[Key, NDArray[np.float64]]


class Ranked(NamedTuple):
    dialog: Dialog
    number: int
    """Of the round, counting from 0."""
    ranks: NDArray[np.int64]
    """The rank of each option, 1 being the best."""
    failed: bool = False
    """Whether the picture was broken. Such a round counts as wholly wrong."""

    @property
    def key(self) -> Key:
        return self.dialog.image_id, self.number + 1


def ranks_of(scores: NDArray[np.floating], ties: NDArray[np.int64]) -> NDArray[np.int64]:
    """High scores come first, and among equal scores, low `ties`."""
    return np.lexsort((ties, -scores)).argsort(-1) + 1


def ndcg(ranks: NDArray[np.int64], relevance: NDArray[np.float64]) -> float:
    """With linear gain, over as many places as there are relevant options."""
    count = np.count_nonzero(relevance)
    discounts = 1 / np.log2(np.arange(count) + 2)
    gained, best = relevance[ranks.argsort()], np.sort(relevance)[::-1]
    return float(gained[:count] @ discounts / (best[:count] @ discounts))


def relevance_of(dialog: Dialog, number: int, dense: Relevances) -> NDArray[np.float64] | None:
    """None unless the round has options, and at least one of them was found relevant."""
    relevance, options = dense.get((dialog.image_id, number + 1)), dialog.rounds[number].options
    if relevance is None or not options or not relevance.any():
        return None
    if len(relevance) != len(options):
        raise DataError(
            f"image {dialog.image_id}, round {number + 1}:"
            f" {len(relevance)} relevances for {len(options)} options"
        )
    return relevance


def scorable(dialogs: Iterable[Dialog], dense: Relevances | None) -> list[tuple[Dialog, int]]:
    """The rounds that have options and a right answer. Raises if there are none."""
    rounds = [(d, n) for d in dialogs for n, each in enumerate(d.rounds) if each.truth is not None]
    if not rounds:
        raise DataError(
            "no round has both options and an answer. `hps visdial prepare` draws missing options;"
            " the test split's answers are secret, so it is for `hps visdial submit`"
        )
    if dense is not None and all(relevance_of(*each, dense) is None for each in rounds):
        raise DataError("the dense annotations are for none of these dialogs")
    return rounds


def match_ranks(
    dialogs: Sequence[Dialog], submitted: Mapping[Key, NDArray[np.int64]], dense: Relevances | None
) -> list[Ranked]:
    """Pair each round that can be scored with its entry in a submission."""
    ranked = []
    for dialog, number in scorable(dialogs, dense):
        ranks = submitted.get((dialog.image_id, number + 1), np.empty(0, np.int64))
        if len(ranks) != (count := len(dialog.rounds[number].options or ())):
            raise DataError(
                f"image {dialog.image_id}, round {number + 1}: it has {count} options,"
                f" and {len(ranks) or 'no'} ranks were submitted"
            )
        ranked.append(Ranked(dialog, number, ranks))
    require_distinct(dialogs)
    return ranked


def require_distinct(dialogs: Iterable[Dialog]) -> None:
    ((image_id, count),) = Counter(dialog.image_id for dialog in dialogs).most_common(1)
    if count > 1:
        raise DataError(f"image {image_id} has {count} dialogs, which ranks cannot tell apart")


def measure(ranked: Iterable[Ranked], dense: Relevances | None = None) -> dict[str, float]:
    """NDCG if there are annotations, MRR and recall, all as fractions, and the mean rank."""
    places, failures, gains = [], [], []
    for dialog, number, ranks, failed in ranked:
        if (truth := dialog.rounds[number].truth) is not None:
            places.append(len(ranks) if failed else ranks[truth])
            failures.append(failed)
        if (relevance := relevance_of(dialog, number, dense or {})) is not None:
            gains.append(0.0 if failed else ndcg(ranks, relevance))
    place, fair = np.array(places), ~np.array(failures)
    each = {"ndcg": gains} if gains else {}
    recalls = {f"r@{k}": fair & (place <= k) for k in (1, 5, 10)}
    every = {**each, "mrr": fair / place, **recalls, "mean": place}
    return {name: float(np.mean(values)) for name, values in every.items()}
