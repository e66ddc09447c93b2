"""Refuses foreign and oversized requests before any route sees them."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from claimstream import limits
from claimstream.gateway.access import refusal
from claimstream.settings import Settings

_TOO_LARGE = f"the body is larger than {limits.REQUEST_BYTES // limits.MEGABYTE} MB"


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if reason := refusal(headers.get("host"), headers.get("origin"), self._settings):
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})  # before the handshake, this is a 403
            else:
                await JSONResponse({"detail": reason}, 403)(scope, receive, send)
        elif int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            await JSONResponse({"detail": _TOO_LARGE}, 413)(scope, receive, send)
        else:
            await self._app(scope, _limited(receive), send)


def _limited(receive: Receive) -> Receive:
    """A chunked body states no length, so count it as it comes."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limits.REQUEST_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return counted
