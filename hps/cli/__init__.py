"""The `hps` command. Each subcommand imports what it needs when it runs, to start quickly."""

from __future__ import annotations

import codecs
import io
import sys
from typing import Annotated

import typer

import hps
from hps.cli import bench, make, serve, talk, visdial

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(talk.ask)
app.command()(talk.chat)
app.command()(serve.serve)
app.command()(make.generate)
app.command()(make.train)
app.add_typer(bench.app, name="bench")
app.add_typer(visdial.app, name="visdial")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"hps {hps.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Visual dialogue that shows its reasoning."""


def _take_any_text() -> None:
    """Under an ASCII locale, text is taken to be UTF-8. What a stream cannot show is escaped."""
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            plain = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding="utf-8" if plain else None, errors=errors)


def main() -> None:
    _take_any_text()
    try:
        app(prog_name="hps")
    except hps.HpsError as error:
        sys.exit(f"hps: {error}")
    except OSError as error:
        sys.exit(f"hps: {error.filename}: {error.strerror}" if error.filename else f"hps: {error}")
