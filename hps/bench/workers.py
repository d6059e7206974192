"""Spreading chunks over processes, each with its own agent on one thread."""

from __future__ import annotations

import functools
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from hps.bench.cache import Cache
from hps.bench.cases import Case
from hps.bench.evaluator import Evaluator
from hps.bench.tally import Result
from hps.bench.task import Task
from hps.core.errors import HpsError
from hps.util.machine import cores

MOST_ON_A_GPU = 8
"""Each process takes its own share of a GPU's memory."""
MOST_ON_WINDOWS = 61
"""A process pool takes no more there."""

Job = tuple[int, list[Case], Cache | None]


def usual_workers(task: Task, neighbours: int) -> int:
    """One to a core, of this process's share among `neighbours` on the machine."""
    share = max(cores() // neighbours, 1)
    if share > MOST_ON_A_GPU and task.images is not None:
        from hps.util.devices import choose_device

        if choose_device(task.device).type != "cpu":
            return MOST_ON_A_GPU
    return share


def evaluate_all(evaluator: Evaluator, jobs: Iterable[Job], workers: int) -> Generator[Result]:
    """The result of each job, in order. Only a few jobs are in memory at a time."""
    if workers <= 1:
        for count, job in enumerate(jobs, 1):
            yield evaluator.evaluate(*job)
            if evaluator.task.images is not None and count % 4 == 0:
                gc.collect()  # as a worker does, but it takes longer here
        return
    workers = min(workers, MOST_ON_WINDOWS) if sys.platform == "win32" else workers
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start)
    ahead: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            ahead.append(pool.submit(_evaluate, evaluator.task, job))
            if len(ahead) >= 3 * workers:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    except BrokenProcessPool as error:
        raise HpsError(
            "a worker process died, perhaps for lack of memory: run again, with fewer --workers"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the chunk in hand is finished
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _evaluate(task: Task, job: Job) -> Result:
    if task.images is not None:
        gc.collect()  # a dropped scene is a cycle, which keeps its picture until then
    return _evaluator(task).evaluate(*job)


@functools.cache
def _evaluator(task: Task) -> Evaluator:
    agent = task.make_agent()
    if task.images is not None:
        import torch

        torch.set_num_threads(1)
        agent.perception  # noqa: B018
    gc.freeze()  # so that collections pass over all that is loaded by now
    return Evaluator(task, agent)
