"""Options and the progress bar that several commands share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import hps

Conventions = Annotated[
    str, typer.Option(help="default, or a benchmark's: clevr-dialog, mnist-dialog.")
]
World = Annotated[str, typer.Option(metavar="NAME", help="clevr or mnist-dialog.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1, mps, ...")]
Plugins = Annotated[
    list[str] | None,
    typer.Option("--plugin", metavar="NAME", help="A plug-in that an installed package offers."),
]
Perception = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Weights from `hps train`, in place of the shipped ones."),
]
FreeForm = Annotated[
    str | None,
    typer.Option(
        metavar="SPEC",
        help='A backend that guesses at the rest: "photos", a model, or an MGSCRN checkpoint.',
    ),
]


def make_agent(
    world: str,
    conventions: str,
    plugins: list[str] | None,
    perception: Path | None,
    freeform: str | None,
    device: str,
) -> hps.Agent:
    """The agent that the options of `ask`, `chat` and `serve` describe."""
    from hps.freeform import load

    return hps.Agent(
        world=world,
        conventions=conventions,
        plugins=plugins or (),
        perception=perception,
        freeform=load(freeform, device) if freeform else None,
        device=device,
    )


@contextmanager
def progress_bars(log: bool = False) -> Iterator[Callable[[str, int, int], None]]:
    """A function of a stage, its count and its total, which draws a bar on a terminal's stderr.

    With `log`, anything else gets a line for each twentieth of a stage.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=not log, disable=not console.is_terminal
    ) as bars:
        tasks: dict[str, TaskID] = {}
        logged: dict[str, int] = {}

        def update(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total, completed=done)
            bars.update(tasks[stage], completed=done)
            if log and bars.disable and logged.get(stage) != 20 * done // total:
                logged[stage] = 20 * done // total
                print(f"{stage}: {done}/{total}", file=sys.stderr, flush=True)

        yield update
