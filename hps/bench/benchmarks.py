"""The benchmarks."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hps.bench.report import Report
from hps.bench.runner import run
from hps.bench.task import Options, Task
from hps.core.errors import HpsError
from hps.datasets import (
    MNIST_SAMPLES,
    SAMPLES,
    stream_dialogs,
    stream_mnist_dialogs,
    stream_questions,
)
from hps.util.dialogs import PictureDialogs
from hps.util.files import StrPath

CLEVR = Task("clevr", "default", ("family", "answer", "status", "confidence"))
CLEVR_DIALOG = Task("clevr-dialog", "clevr-dialog", ("family", "round", "distance", "confidence"))
MNIST_DIALOG = Task(
    "mnist-dialog", "mnist-dialog", ("family", "round", "confidence"), "mnist-dialog"
)
HISTORIES = ("own", "true")
FOR_THE_AGENT = ("plugins", "perception", "device", "readings")


def clevr_dialog(
    dialogs: StrPath | None = None,
    images: StrPath | None = None,
    scenes: StrPath | None = None,
    *,
    history: str = "own",
    **options: Any,
) -> Report:
    """Score an agent on a CLEVR-Dialog file or, with no files, on our bundled samples.

    With `images` the agent sees pixels alone, and `scenes` only serves to attribute errors.
    With `history="true"` it is told each true answer after giving its own. `options` are the
    fields of `Options`, and the agent's `plugins` (by name), `perception`, `device` and `readings`.
    """
    task = replace(CLEVR_DIALOG, images=images, history=history)
    return _dialogs(task, dialogs, scenes, SAMPLES, stream_dialogs, options)


def mnist_dialog(
    dialogs: StrPath | None = None,
    images: StrPath | None = None,
    scenes: StrPath | None = None,
    *,
    split: str = "test",
    history: str = "own",
    **options: Any,
) -> Report:
    """Score an agent on a split of an MNIST Dialog file or, with no files, on our bundled samples.

    `images` is the folder that holds the split's. The other arguments are those of `clevr_dialog`.
    """
    task, stream = replace(MNIST_DIALOG, images=images, history=history), stream_mnist_dialogs
    return _dialogs(task, dialogs, scenes, MNIST_SAMPLES, partial(stream, split=split), options)


def _dialogs(
    task: Task,
    dialogs: StrPath | None,
    scenes: StrPath | None,
    samples: Path,
    stream: Callable[[StrPath], Iterable[PictureDialogs]],
    options: dict[str, Any],
) -> Report:
    if task.history not in HISTORIES:
        raise HpsError(f"history is {' or '.join(HISTORIES)}, not {task.history!r}")
    if dialogs is None:
        if task.images is not None or scenes is not None:
            raise HpsError("pictures or scenes need the dialogs about them: give --dialogs too")
        dialogs, scenes = samples / "dialogs.json", samples / "scenes.json"
        task = replace(task, images=samples / "images")
    task, rest = _sorted_out(task, options)
    return run(task, dialogs, stream(dialogs), scenes, rest)


def clevr(
    questions: StrPath, images: StrPath | None = None, scenes: StrPath | None = None, **options: Any
) -> Report:
    """Score an agent on a CLEVR or CLEVR-Humans file, each question in a fresh conversation.

    The other arguments are those of `clevr_dialog`. A test split needs `predictions`.
    """
    task, rest = _sorted_out(replace(CLEVR, images=images), options)
    return run(task, questions, stream_questions(questions), scenes, rest)


def _sorted_out(task: Task, options: dict[str, Any]) -> tuple[Task, Options]:
    given = {name: options.pop(name) for name in FOR_THE_AGENT if name in options}
    if given and options.get("agent"):
        raise HpsError(f"give {', '.join(given)} to your own agent, when you make it")
    plugins = given.pop("plugins", None) or ()
    if isinstance(plugins, str) or not all(isinstance(name, str) for name in plugins):
        raise HpsError("plugins is a list of names; for an hps.Plugin, give an agent of your own")
    if not isinstance(given.get("perception"), str | os.PathLike | None):
        raise HpsError("perception is a weights file; for an object, give an agent of your own")
    return replace(task, plugins=tuple(plugins), **given), Options(**options)
