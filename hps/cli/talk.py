"""`hps ask` and `hps chat`."""

from __future__ import annotations

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import hps
from hps.cli.common import Conventions, Device, FreeForm, Perception, Plugins, World, make_agent
from hps.util.files import check_outputs

Caption = Annotated[
    str | None, typer.Option(metavar="TEXT", help="A statement about the picture, to begin with.")
]
Explain = Annotated[bool, typer.Option("--explain", help="Print the steps behind each reply.")]
DOUBTFUL = 0.9
"""An answer below this confidence says so."""


def ask(
    image: Annotated[Path, typer.Argument(help="A picture of the world, or any with --freeform.")],
    utterances: Annotated[
        list[str], typer.Argument(help="Statements and questions, each in quotes.")
    ],
    explain: Explain = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the conversation and its traces as JSON.")
    ] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it all in an .html or .svg file.")
    ] = None,
    caption: Caption = None,
    world: World = "clevr",
    conventions: Conventions = "default",
    plugins: Plugins = None,
    perception: Perception = None,
    freeform: FreeForm = None,
    device: Device = "auto",
) -> None:
    """Say things about a picture in turn, and print a reply to each."""
    agent = make_agent(world, conventions, plugins, perception, freeform, device)
    check_outputs([export], [image, *agent.files])
    talk = agent.start(image, caption and _as_typed(caption))
    for utterance in utterances:
        talk.say(_as_typed(utterance))
    if as_json:
        from hps.viz import to_json

        print(json.dumps(to_json(talk), indent=2))
    elif explain:
        print("\n\n".join(f"> {turn.utterance}\n{_reply(turn, True)}" for turn in talk.turns))
    else:
        print("\n".join(_reply(turn, False) for turn in talk.turns))
    if export:
        talk.export(export)


def chat(
    image: Annotated[
        Path | None, typer.Argument(help="A picture of the world; by default, a sample.")
    ] = None,
    explain: Explain = False,
    caption: Caption = None,
    world: World = "clevr",
    conventions: Conventions = "default",
    plugins: Plugins = None,
    perception: Perception = None,
    freeform: FreeForm = None,
    device: Device = "auto",
) -> None:
    """Hold a conversation about a picture. End it with "quit" or Ctrl-D."""
    from hps.datasets import sample_picture

    image = image or sample_picture(world=world)
    agent = make_agent(world, conventions, plugins, perception, freeform, device)
    talk = agent.start(image, caption and _as_typed(caption))
    if interactive := sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (gives `input` line editing and history)
        hint = "" if talk.scene is None else 'Try "How many red things are there?". '
        print(f'Looking at {image}\n{hint}Type "quit" to end.')
    for turn in talk.turns:
        print(_reply(turn, explain), flush=True)
    with contextlib.suppress(EOFError):
        while (line := input("> " if interactive else "").strip()).lower() not in ("quit", "exit"):
            if line:
                print(_reply(talk.say(line), explain), flush=True)


def _as_typed(argument: str) -> str:
    """Python keeps an argument's bytes that the locale cannot decode. They are read as UTF-8."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def _reply(turn: hps.Turn, explain: bool) -> str:
    if explain:
        from hps.viz import to_text

        return f"{turn.text}\n{to_text(turn)}"
    if turn.backend != "hps":
        from hps.viz.records import verdict

        return f"{turn.text} ({verdict(turn)})"
    if turn.status is hps.Status.ANSWERED and turn.confidence < DOUBTFUL:
        return f"{turn.text} ({turn.confidence:.0%} sure)"
    return turn.text
