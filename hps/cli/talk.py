"""`hps ask` and `hps chat`."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

import hps
from hps.cli.common import Device, Perception

Conventions = Annotated[
    str, typer.Option(help="default, or clevr-dialog for the benchmark's readings.")
]
DOUBTFUL = 0.9
"""An answer below this confidence says so."""


def ask(
    image: Annotated[Path, typer.Argument(help="A CLEVR-like picture.")],
    utterances: Annotated[
        list[str], typer.Argument(help="Statements and questions, each in quotes.")
    ],
    conventions: Conventions = "default",
    perception: Perception = None,
    device: Device = "auto",
) -> None:
    """Say things about a picture in turn, and print a reply to each."""
    talk = hps.Agent(conventions=conventions, perception=perception, device=device).start(image)
    for utterance in utterances:
        print(_reply(talk.say(utterance)))


def chat(
    image: Annotated[
        Path | None, typer.Argument(help="A CLEVR-like picture; by default, a sample.")
    ] = None,
    conventions: Conventions = "default",
    perception: Perception = None,
    device: Device = "auto",
) -> None:
    """Hold a conversation about a picture. End it with "quit" or Ctrl-D."""
    from hps.datasets import sample_picture

    image = image or sample_picture()
    talk = hps.Agent(conventions=conventions, perception=perception, device=device).start(image)
    if interactive := sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (gives `input` line editing and history)
        print(f'Looking at {image}\nTry "What color is the leftmost thing?". Type "quit" to end.')
    with contextlib.suppress(EOFError):
        while (line := input("> " if interactive else "").strip()).lower() not in ("quit", "exit"):
            if line:
                print(_reply(talk.say(line)), flush=True)


def _reply(turn: hps.Turn) -> str:
    if turn.status is hps.Status.ANSWERED and turn.confidence < DOUBTFUL:
        return f"{turn.text} ({turn.confidence:.0%} sure)"
    return turn.text
