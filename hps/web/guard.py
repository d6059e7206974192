"""What every request passes first: checks of its Host and Origin, and a bound on its body."""

from __future__ import annotations

import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOADS = "/api/conversations"
LARGEST_UPLOAD = 25_000_000
LARGEST_BODY = 64_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_HOST = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d+)?")


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost"


class Guard:
    """With `local`, only a loopback name may be the Host, which defeats DNS rebinding."""

    def __init__(self, app: ASGIApp, local: bool) -> None:
        self.app, self.local = app, local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        most = LARGEST_UPLOAD if scope["path"].endswith(UPLOADS) else LARGEST_BODY
        declared, read = int(headers.get("content-length", 0)), 0

        async def receive_bounded() -> Message:
            nonlocal read
            if declared <= most:
                message = await receive()
                read += len(message.get("body", b""))
                if read <= most:
                    return message
            raise HTTPException(413, f"That is too large: the most is {most:,} bytes.")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        objection = self._objection(headers)
        app = JSONResponse({"detail": objection}, 403) if objection else self.app
        await app(scope, receive_bounded, send_with_headers)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        named = _HOST.fullmatch(host)
        if self.local and not (named and is_loopback(named[1] or named[2])):
            return "This server answers only at localhost or a loopback address."
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return "This server takes no requests from the pages of other sites."
        return None
