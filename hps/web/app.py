"""The application, and serving it."""

from __future__ import annotations

import contextlib
import gc
import mimetypes
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

import hps
from hps.datasets import sample_pictures
from hps.web.api import routes
from hps.web.guard import Guard, is_loopback

MOST_CONNECTIONS = 256
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Windows' registry may give others, and a browser runs no module that is served as plain text."""


def create_app(agent: hps.Agent | None = None, *, local: bool = True) -> FastAPI:
    """The page and its API, as an ASGI application. Unless `local` is false, it answers only
    requests that are addressed to localhost or a loopback address."""
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    # FastAPI's own documentation pages would load their scripts from a CDN.
    app = FastAPI(title="hps", version=hps.__version__, docs_url=None, redoc_url=None)
    app.include_router(routes(agent or hps.Agent()))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, local=local)
    for kind in (hps.HpsError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refusal)
    return app


def _refusal(_: Request, error: Exception) -> JSONResponse:
    """Every error is `{"detail": one line}`."""
    status, detail = 500 if isinstance(error, hps.PluginError) else 400, str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, detail = 422, f"{' '.join(map(str, first['loc']))}: {first['msg']}"
    elif isinstance(error, hps.NotClevrScene):
        status, detail = 422, detail.replace("hps.Agent(freeform=...)", "hps serve --freeform SPEC")
    return JSONResponse({"detail": detail}, status)


def serve(agent: hps.Agent, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Serve until Ctrl-C. The address is printed once it takes connections."""
    with _listener(host, port) as listener:
        address, port = listener.getsockname()[:2]
        local = is_loopback(address)
        _warm_up(agent)
        config = uvicorn.Config(
            create_app(agent, local=local),
            log_level="warning",  # an access log would hold the conversations' ids
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=3,
        )
        name = f"[{address}]" if ":" in address else address
        print(f"Serving at http://{name}:{port}/ until Ctrl-C", flush=True)
        if not local:
            print("Anyone who can reach that address can use it: there is no login.", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _warm_up(agent: hps.Agent) -> None:
    """Load what the first visitor would wait for. Bad weights are reported here, too."""
    with contextlib.suppress(hps.NotClevrScene):
        for sample in sample_pictures(agent.world.name or "clevr")[:1]:
            agent.start(sample, "There are several objects.").to_svg()
    gc.freeze()  # a collection that walked all of torch would stall a turn for 100 ms or more


def _listener(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise hps.HpsError(f"cannot listen on {host}, port {port}: {error}") from error
    # asyncio leaves this off for a socket that it did not make, and each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
