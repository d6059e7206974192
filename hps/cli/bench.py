"""`hps bench`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hps
from hps.cli.common import Device, Perception, progress_bars

if TYPE_CHECKING:
    from hps.bench import Report

app = typer.Typer(no_args_is_help=True, help="Score hps on a benchmark.")


@app.command("clevr-dialog")
def clevr_dialog(
    dialogs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CLEVR-Dialog file.")
    ] = None,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Its pictures: the agent sees these alone.")
    ] = None,
    scenes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Its CLEVR scenes. With --images they only explain errors."
        ),
    ] = None,
    json: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the whole report here.")
    ] = None,
    history: Annotated[
        str,
        typer.Option(
            help="Build on the agent's own answers, or the true ones.", metavar="own|true"
        ),
    ] = "own",
    limit: Annotated[int | None, typer.Option(help="Take only the first so many pictures.")] = None,
    readings: Annotated[
        int, typer.Option(help="Readings of a picture to weigh; 1 turns that off.")
    ] = 8,
    perception: Perception = None,
    device: Device = "auto",
) -> None:
    """Answer CLEVR-Dialog questions. With no files, run on bundled renders of our own."""
    from hps import bench
    from hps.bench.runner import CONVENTIONS

    if json and json.resolve() in [
        path.resolve() for path in (dialogs, scenes, perception) if path
    ]:
        raise hps.DataError(
            f"{json}: the report would overwrite an input file; choose another name"
        )
    agent = hps.Agent(
        conventions=CONVENTIONS, perception=perception, device=device, readings=readings
    )
    with progress_bars() as update:
        report = bench.clevr_dialog(
            dialogs,
            images,
            scenes,
            history=history,
            limit=limit,
            agent=agent,
            progress=lambda done, total: update("pictures", done, total),
        )
    _show(report)
    if json:
        report.save(json)


def _show(report: Report) -> None:
    from rich.columns import Columns
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    setting, (low, high) = report.setting, report.interval
    print("From the first dialog:")
    for turn in report.example:
        print(f"  {turn.utterance}\n      {turn.text}")
    tables = []
    for grouping in ("family", "round", "distance"):
        table = Table(grouping, "questions", "right", box=None)
        table.columns[1].justify = table.columns[2].justify = "right"
        for key, score in report.by(grouping).items():
            table.add_row(key, f"{score['questions']:,}", f"{score['accuracy']:.2%}")
        tables.append(table)
    console.print("", Columns(tables, padding=(1, 3)), "")
    causes = Counter(error.cause or "cause unknown without --scenes" for error in report.errors)
    lines = {
        "Data": setting["data"],
        "Setting": "from {input}, {history} history, {conventions} conventions".format(**setting),
        "Accuracy": f"{report.accuracy:.3%} of {report.questions:,} questions"
        f" (95% interval by picture: {low:.3%} to {high:.3%})",
        "NFFR": f"{report.nffr:.4f}",
        "Errors": ", ".join(f"{count} {cause}" for cause, count in causes.most_common()) or "none",
        "Speed": f"{report.questions / report.seconds:,.0f} questions a second"
        f" ({report.pictures / report.seconds:,.1f} pictures)",
    }
    if report.misread is not None:
        lines["Scenes"] = (
            f"{report.pictures - len(report.misread):,} of {report.pictures:,} seen exactly right"
        )
    for label, line in lines.items():
        print(f"{label:<9} {line}")
