"""`hps bench`."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hps.cli.common import Device, Perception, Plugins, progress_bars

if TYPE_CHECKING:
    from hps.bench import Report

QUIET = 3.0
"""A run that ends within this many seconds logs no progress."""
MOST_NAMED = 10

app = typer.Typer(no_args_is_help=True, help="Score hps on a benchmark.")

Images = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Its pictures: the agent sees these alone.")
]
Scenes = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Its scene graphs. With --images they only explain errors."),
]
Json = Annotated[Path | None, typer.Option(metavar="OUT", help="Write the whole report here.")]
Html = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Write a page with plots and failures' traces.")
]
Predictions = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Write the agent's answers, one to a line.")
]
History = Annotated[
    str,
    typer.Option(help="Build on the agent's own answers, or the true ones.", metavar="own|true"),
]
Limit = Annotated[int | None, typer.Option(help="Take only the first so many pictures.")]
Only = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Take only this picture; repeatable.")
]
Readings = Annotated[int, typer.Option(help="Readings of a picture to weigh; 1 turns that off.")]
Workers = Annotated[int | None, typer.Option(help="Processes to use; by default, one to a core.")]
Resume = Annotated[bool, typer.Option(help="Go on from where an identical run was interrupted.")]


@app.command("clevr-dialog")
def clevr_dialog(
    dialogs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CLEVR-Dialog file.")
    ] = None,
    images: Images = None,
    scenes: Scenes = None,
    json: Json = None,
    html: Html = None,
    predictions: Predictions = None,
    history: History = "own",
    limit: Limit = None,
    only: Only = None,
    readings: Readings = 8,
    plugins: Plugins = None,
    perception: Perception = None,
    device: Device = "auto",
    workers: Workers = None,
    resume: Resume = True,
) -> None:
    """Answer CLEVR-Dialog questions. With no files, run on bundled renders of our own."""
    _run("clevr_dialog", **locals())


@app.command("mnist-dialog")
def mnist_dialog(
    dialogs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An MNIST Dialog file.")
    ] = None,
    images: Images = None,
    scenes: Scenes = None,
    json: Json = None,
    html: Html = None,
    predictions: Predictions = None,
    split: Annotated[str, typer.Option(metavar="train|valid|test")] = "test",
    history: History = "own",
    limit: Limit = None,
    only: Only = None,
    readings: Readings = 8,
    plugins: Plugins = None,
    perception: Perception = None,
    device: Device = "auto",
    workers: Workers = None,
    resume: Resume = True,
) -> None:
    """Answer MNIST Dialog questions. With no files, run on bundled pictures of our own."""
    _run("mnist_dialog", **locals())


@app.command()
def clevr(
    questions: Annotated[
        Path, typer.Option(metavar="FILE", help="A CLEVR or CLEVR-Humans question file.")
    ],
    images: Images = None,
    scenes: Scenes = None,
    json: Json = None,
    html: Html = None,
    predictions: Predictions = None,
    limit: Limit = None,
    only: Only = None,
    readings: Readings = 8,
    plugins: Plugins = None,
    perception: Perception = None,
    device: Device = "auto",
    workers: Workers = None,
    resume: Resume = True,
) -> None:
    """Answer CLEVR questions, each in a fresh conversation."""
    _run("clevr", **locals())


def _run(benchmark: str, **options: Any) -> None:
    from hps import bench
    from hps.util.torchrun import launched_rank

    rank, started = launched_rank(), time.monotonic()
    try:
        with progress_bars(log=True) as update, _logging():

            def progress(done: int, total: int) -> None:
                if not rank and (sys.stderr.isatty() or time.monotonic() - started > QUIET):
                    update("pictures", done, total)

            report = getattr(bench, benchmark)(
                **options, distributed=rank is not None, progress=progress
            )
    except KeyboardInterrupt:
        if options["resume"]:
            print("hps: interrupted; the same command goes on from here", file=sys.stderr)
        raise
    if not rank:
        _show(report)
        if options["predictions"]:
            print(f"Wrote the answers to {options['predictions']}")


@contextmanager
def _logging() -> Iterator[None]:
    """Print what the benchmark logs, such as a broken picture's name, above the progress bar."""
    log, handler = logging.getLogger("hps.bench"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("hps: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _show(report: Report) -> None:
    from rich.columns import Columns
    from rich.console import Console
    from rich.table import Table

    print("The first few turns:")
    for utterance, reply in report.example:
        print(f"  {utterance}\n      {reply}")
    if report.questions:
        tables = []
        for grouping in (name for name in report.groups if name != "confidence"):
            table = Table(grouping, "questions", "right", box=None)
            table.columns[1].justify = table.columns[2].justify = "right"
            for key, score in report.by(grouping).items():
                table.add_row(key, f"{score['questions']:,}", f"{score['accuracy']:.2%}")
            tables.append(table)
        console = Console(markup=False, highlight=False, emoji=False)
        console.print("", Columns(tables, padding=(1, 3)), "")
        for label, line in report.summary().items():
            print(f"{label:<9} {line}")
    for name, reason in [*report.unreadable.items()][:MOST_NAMED]:
        print(f"{'':<9} {name}: {reason}")
    if len(report.unreadable) > MOST_NAMED:
        print(f"{'':<9} and {len(report.unreadable) - MOST_NAMED:,} more")
