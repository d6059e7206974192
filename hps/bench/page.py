"""The report as one HTML file, with plots and the traces of the dialogs that failed."""

from __future__ import annotations

import base64
import gzip
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from hps import viz
from hps.bench.cases import Cases
from hps.bench.evaluator import Evaluator
from hps.bench.report import Report
from hps.bench.tally import Mistake
from hps.scene.scene import Scene
from hps.util.files import StrPath, replacing

MOST_LISTED = 1000
"""Failed dialogs, faulty pictures, or bars of a plot."""
TRACE_BYTES = 20_000_000
"""Failures past this much are listed without their traces."""


class Failure(NamedTuple):
    mistakes: list[Mistake]
    trace: str | None
    """A page of its own, gzipped and in base64, which the browser unpacks when it is opened."""


def write_page(path: StrPath, report: Report, cases: Cases, evaluator: Evaluator) -> None:
    environment = Environment(
        loader=PackageLoader("hps.bench"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").generate(
        report=report,
        failed=sum(1 for _ in _by_dialog(report)),
        failures=_failures(report, cases, evaluator),
        faults={name: [why] for name, why in report.unreadable.items()} | (report.misread or {}),
        most=MOST_LISTED,
    )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)


def _by_dialog(report: Report) -> Iterator[list[Mistake]]:
    """The mistakes of each failed dialog that has a trace to show."""
    played = (error for error in report.errors if error.picture not in report.unreadable)
    return (list(group) for _, group in groupby(played, lambda e: (e.picture, e.dialog)))


def _failures(report: Report, cases: Cases, evaluator: Evaluator) -> Iterator[Failure]:
    """A run keeps no traces, so each failed dialog is played again."""
    room, listed = TRACE_BYTES, islice(_by_dialog(report), MOST_LISTED)
    for name, failures in groupby(listed, lambda mistakes: mistakes[0].picture):
        case = cases.case(name)
        scene = next(evaluator.scenes([case])) if room > 0 else None
        dialogs = {number: dialog for _, number, dialog in case.dialogs()}
        for mistakes in failures:
            trace = None
            if isinstance(scene, Scene) and room > 0:
                page = viz.to_html(evaluator.play(scene, dialogs[mistakes[0].dialog]))
                packed = gzip.compress(page.encode(errors="replace"), 6, mtime=0)
                trace = base64.b64encode(packed).decode()
                room -= len(trace)
            yield Failure(mistakes, trace)
