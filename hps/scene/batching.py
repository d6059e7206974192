"""Decoding pictures on other threads while the networks work on earlier ones."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING, Any

from hps.core.errors import PictureError
from hps.scene.scene import Scene
from hps.util.machine import cores
from hps.util.pictures import Opened, open_picture

if TYPE_CHECKING:
    from hps.scene.scene import Picture

    Decoded = Picture | Scene | PictureError

BATCH = 64
"""Pictures to a batch. The next batch is decoded while this one is looked at."""
BATCH_BYTES = 128 << 20
"""A batch of large pictures ends early, at this size. Nothing is decoded beside a larger one."""
MOST_THREADS = 16


def decoded_batches(sources: Iterable[Any]) -> Iterator[list[tuple[Any, Decoded]]]:
    """Each source with its array or its error, in order. A scene passes through."""
    if isinstance(sources, list) and len(sources) == 1:  # a thread would only add its start
        yield [(sources[0], _decode(_open(sources[0])))]
        return
    with ThreadPoolExecutor(min(cores(), MOST_THREADS)) as pool:
        waiting = iter(sources)
        ahead: list[tuple[Any, Future[Decoded]]] = []
        while ahead := ahead or _begin(waiting, pool):
            batch = [(source, future.result()) for source, future in ahead]
            vast = getattr(batch[-1][1], "nbytes", 0) > BATCH_BYTES
            ahead = [] if vast else _begin(waiting, pool)
            yield batch
            if sum(getattr(decoded, "nbytes", 0) for _, decoded in batch) >= BATCH_BYTES:
                gc.collect()  # a dropped scene is a cycle, which keeps its picture until then


def _begin(sources: Iterator[Any], pool: ThreadPoolExecutor) -> list[tuple[Any, Future[Decoded]]]:
    """Start to decode one batch."""
    batch, room = [], BATCH_BYTES
    for source in islice(sources, BATCH):
        batch.append((source, pool.submit(_decode, opened := _open(source))))
        if isinstance(opened, Opened) and (room := room - opened.size) <= 0:
            break
    return batch


def _open(source: Any) -> Opened | Scene | PictureError:
    try:
        return source if isinstance(source, Scene) else open_picture(source)
    except PictureError as error:
        return error


def _decode(opened: Opened | Scene | PictureError) -> Decoded:
    try:
        return opened.decode() if isinstance(opened, Opened) else opened
    except PictureError as error:
        return PictureError(*error.args)  # without its traceback, which holds the pixels so far
