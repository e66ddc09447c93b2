"""Refuses foreign and oversized requests before any route sees them."""

import asyncio

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from claimstream import limits
from claimstream.gateway.access import is_extension, refusal
from claimstream.schemas.fields import is_too_nested
from claimstream.settings import Settings

_UPLOADS = ("/v1/documents", "/v1/statistics", "/v1/checks/file", "/v1/read")
_WITH_SOURCES = ("/v1/checks", "/mcp")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, shared: bool) -> None:
        self._app = app
        self._settings = settings
        self._shared = shared

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        reason = refusal(headers.get("host"), headers.get("origin"), self._settings, self._shared)
        if scope["type"] == "websocket":
            # Closing a WebSocket before its handshake gives the client a 403.
            await (send({"type": "websocket.close"}) if reason else self._app(scope, receive, send))
            return
        try:
            if reason or (reason := _extension_refusal(scope["method"], headers)):
                raise HTTPException(403, reason)
            # An upload is left for its route to read, once that knows who is calling.
            most = limits.CHECK_BYTES if scope["path"] in _WITH_SOURCES else limits.REQUEST_BYTES
            is_upload = _is_upload(scope, headers)
            buffered = [] if is_upload else [await _whole_body(headers, receive, most)]
        except HTTPException as error:
            await JSONResponse({"detail": error.detail}, error.status_code)(scope, receive, send)
            return

        async def replay_body() -> Message:
            return buffered.pop() if buffered else await receive()

        await self._app(scope, replay_body, send)


def _is_upload(scope: Scope, headers: Headers) -> bool:
    is_form = headers.get("content-type", "").startswith("multipart/form-data")
    if not (is_form and scope["path"] in _UPLOADS):
        return False
    if "content-length" not in headers or "transfer-encoding" in headers:
        raise HTTPException(411, "an upload must state its length")
    if int(headers["content-length"]) > limits.UPLOAD_BYTES:
        most = limits.UPLOAD_BYTES // limits.MEGABYTE
        raise HTTPException(
            413, f"the file is larger than {most} MB: use `claimstream ingest` or `check`"
        )
    return True


def _extension_refusal(method: str, headers: Headers) -> str | None:
    """Return why an extension's POST is refused, or None if the request may go on.

    Any extension can post a form, but only one with access to this address can post JSON.
    """
    is_json = headers.get("content-type", "").startswith("application/json")
    if method == "POST" and is_extension(headers.get("origin")) and not is_json:
        return "an extension must send 'Content-Type: application/json'"
    return None


async def _whole_body(headers: Headers, receive: Receive, most: int) -> Message:
    too_large = HTTPException(413, f"the body is larger than {most // limits.MEGABYTE} MB")
    if int(headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    message: Message = {"more_body": True}
    try:
        async with asyncio.timeout(limits.REQUEST_SECONDS):
            while message.get("more_body"):
                message = await receive()
                body += message.get("body", b"")
                # A chunked body states no length.
                if len(body) > most:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, f"the body took over {limits.REQUEST_SECONDS} s") from None
    if is_too_nested(bytes(body)):
        raise HTTPException(422, f"the body is nested more than {limits.NESTING} deep")
    return {**message, "body": bytes(body)}
