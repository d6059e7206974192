"""Running a benchmark: read and check its files, score them chunk by chunk, write the reports."""

from __future__ import annotations

import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hps.bench.cache import Cache, identity_of
from hps.bench.cases import Cases
from hps.bench.distributed import DistributedRun, SingleProcess
from hps.bench.evaluator import Evaluator
from hps.bench.report import Report
from hps.bench.tally import Result
from hps.bench.task import Options, Task
from hps.bench.workers import evaluate_all, usual_workers
from hps.core.errors import DataError, HpsError
from hps.datasets import PictureDialogs
from hps.scene.world import World
from hps.util.files import StrPath, check_outputs, replacing
from hps.util.reading import locate

LARGE = 50_000_000
"""The bytes of a file whose reading is worth a line in the log."""

log = logging.getLogger("hps.bench")


def run(
    task: Task,
    source: StrPath,
    entries: Iterable[PictureDialogs],
    scenes: StrPath | None,
    options: Options,
) -> Report:
    """`entries` streams from the file `source`."""
    processes = DistributedRun() if options.distributed else SingleProcess()
    _check_options(options)
    outputs = [] if processes.rank else [options.json, options.html, options.predictions]

    task = replace(
        task, device=processes.device(task.device), keeps_answers=bool(options.predictions)
    )
    evaluator = Evaluator(task, task.make_agent(options.agent))
    check_outputs(outputs, [source, scenes, *evaluator.agent.files])
    with closing(Cases()) as cases:
        _read(cases, source, entries, scenes, evaluator.agent.world, options)
        _check_cases(cases, source, task.images, scenes, options)
        if task.images is not None:
            check_outputs(outputs, (locate(task.images, name) for name in cases.names()))
        identity = identity_of(task, cases.digest)
        processes.agree(identity)
        cache = Cache.open(identity) if options.resume and not options.agent else None
        report = Report(setting=_setting(evaluator, source, cases.own_data))
        _score(report, cases, evaluator, cache, processes, options)
        if len(report.unreadable) == report.pictures:
            name, reason = next(iter(report.unreadable.items()))
            path = locate(task.images or "", name)
            raise DataError(f"{path}: {reason}, and no other picture could be read")
        if not processes.rank:
            _write(report, cases, evaluator, options)
        processes.part()
    if cache:
        cache.discard()
    return report


def _check_options(options: Options) -> None:
    for name, number in (("limit", options.limit), ("workers", options.workers)):
        if number is not None and number < 1:
            raise HpsError(f"{name} must be at least 1, not {number}")
    if options.agent and options.workers not in (1, None):
        raise HpsError("an agent of your own runs in this process: leave `workers` at 1")


def _read(
    cases: Cases,
    source: StrPath,
    entries: Iterable[PictureDialogs],
    scenes: StrPath | None,
    world: World,
    options: Options,
) -> None:
    if Path(source).is_file() and Path(source).stat().st_size > LARGE and not options.limit:
        log.info("reading %s", source)
    if only := set(options.only or ()):
        entries = (entry for entry in entries if entry.picture in only)
    try:
        cases.add_dialogs(entries, options.limit)
        if only and not options.limit and (absent := only.difference(cases.names())):
            raise DataError(f"{source}: it has no questions about {min(absent)}")
        if scenes is not None:
            cases.add_scenes(scenes, world)
    except sqlite3.OperationalError as error:
        raise DataError(f"{source}: cannot index it in the temporary folder: {error}") from error


def _check_cases(
    cases: Cases, source: StrPath, images: StrPath | None, scenes: StrPath | None, options: Options
) -> None:
    if not cases.questions:
        raise DataError(f"{source}: it has no questions")
    if images is None and scenes is None:
        raise HpsError(
            f"{source}: give the pictures (--images) or scenes (--scenes) that it is about"
        )
    if cases.unanswered == cases.questions:
        if not options.predictions or options.json or options.html:
            raise DataError(
                f"{source}: it has no answers to score, as in a test split;"
                " give --predictions OUT, and no report, to write the agent's"
            )
    elif cases.unanswered:
        raise DataError(
            f'{source}: "answer" is missing from {cases.unanswered:,}'
            f" of its {cases.questions:,} questions"
        )
    if images is not None:
        if not Path(images).is_dir():
            cause = "Not a directory" if Path(images).exists() else "No such file or directory"
            raise DataError(f"{images}: {cause}")
        owners: dict[Path, str] = {}
        for name in (name for name in cases.names() if "/" in name):
            if (other := owners.setdefault(path := locate(images, name), name)) != name:
                raise DataError(f"{source}: {other} and {name} would both be {path}")
        missing = [name for name in cases.names() if not locate(images, name).exists()]
        if 2 * len(missing) > cases.pictures:
            raise DataError(
                f"{Path(images, missing[0])}: No such file or directory;"
                f" the folder lacks {len(missing):,} of the {cases.pictures:,} pictures"
            )


def _setting(evaluator: Evaluator, source: StrPath, own_data: bool) -> dict[str, object]:
    task, agent = evaluator.task, evaluator.agent
    return {
        "benchmark": task.benchmark,
        "data": "generated by hps, not the official set" if own_data else str(source),
        "own_data": own_data,
        "input": "scenes" if task.images is None else "pixels",
        **({"history": task.history} if "round" in task.groupings else {}),
        "conventions": agent.conventions.name,
        "readings": agent.readings,
        "plugins": [*task.plugins],
    }


def _score(
    report: Report,
    cases: Cases,
    evaluator: Evaluator,
    cache: Cache | None,
    processes: SingleProcess,
    options: Options,
) -> None:
    numbers = range(processes.rank, cases.chunks, processes.size)
    workers = options.workers or usual_workers(evaluator.task, processes.neighbours)
    workers = 1 if options.agent else min(workers, len(numbers))
    jobs = ((number, cases.chunk(number), cache) for number in numbers)
    started = None

    def timed(results: Iterable[Result]) -> Iterator[Result]:
        """The clock starts with the first chunk, after the files and weights have loaded."""
        nonlocal started
        for result in results:
            started = started or time.perf_counter() - (result.seconds or 0)
            for name, reason in result.tally.unreadable.items():
                log.warning("%s: %s", name, reason)
            yield result

    def progress(done: int) -> None:
        if options.progress:
            options.progress(done, cases.pictures)

    progress(0)
    with closing(evaluate_all(evaluator, jobs, workers)) as mine:
        for result in processes.gather(timed(mine), cases.chunks, progress):
            report.add(result.tally)
            report.resumed += result.tally.pictures * (result.seconds is None)
            cases.add_answers(result.answers)
    report.seconds = time.perf_counter() - started if started else 0.0


def _write(report: Report, cases: Cases, evaluator: Evaluator, options: Options) -> None:
    if options.predictions:
        with replacing(options.predictions) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(cases.answers())
    if options.json:
        report.save(options.json)
    if options.html:
        from hps.bench.page import write_page

        write_page(options.html, report, cases, evaluator)
