"""`hps serve`."""

from __future__ import annotations

from typing import Annotated

import typer

from hps.cli.common import Conventions, Device, FreeForm, Perception, Plugins, World, make_agent
from hps.util.extras import need


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. There is no login: keep it private.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    world: World = "clevr",
    conventions: Conventions = "default",
    plugins: Plugins = None,
    perception: Perception = None,
    freeform: FreeForm = None,
    device: Device = "auto",
) -> None:
    """Serve the web demonstration and its JSON API. End it with Ctrl-C."""
    for module in ("fastapi", "uvicorn"):
        need(module, "web")
    from hps import web

    web.serve(make_agent(world, conventions, plugins, perception, freeform, device), host, port)
