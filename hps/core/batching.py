"""Decoding pictures on other threads while the networks work on earlier ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING, Any

from hps.core.errors import PictureError
from hps.core.machine import cores
from hps.core.pictures import load_picture
from hps.core.scene import Scene

if TYPE_CHECKING:
    from hps.core.scene import Picture

    Decoded = Picture | Scene | PictureError

BATCH = 64
"""Pictures to a batch. About as many again are decoded ahead."""
BATCH_BYTES = 128 << 20
"""A batch of large pictures ends early, at this size."""
MOST_THREADS = 16


def decoded_batches(sources: Iterable[Any]) -> Iterator[list[tuple[Any, Decoded]]]:
    """Each source with its array or its error, in order. A scene passes through."""
    waiting = iter(sources)
    first = list(islice(waiting, 2))
    if len(first) < 2:
        yield [(source, _decode(source)) for source in first]
        return
    with ThreadPoolExecutor(min(cores(), MOST_THREADS)) as pool:
        ahead: deque[tuple[Any, Future[Decoded]]] = deque(
            (x, pool.submit(_decode, x)) for x in first
        )
        batch: list[tuple[Any, Decoded]] = []
        largest = 1
        while ahead:
            source, future = ahead.popleft()
            batch.append((source, future.result()))
            largest = max(largest, getattr(batch[-1][1], "nbytes", 0))
            room = min(BATCH, max(BATCH_BYTES // largest, 1))
            ahead.extend(
                (x, pool.submit(_decode, x)) for x in islice(waiting, max(room - len(ahead), 0))
            )
            if len(batch) >= room or not ahead:
                yield batch
                batch = []


def _decode(source: Any) -> Decoded:
    try:
        return source if isinstance(source, Scene) else load_picture(source)
    except PictureError as error:
        return error
