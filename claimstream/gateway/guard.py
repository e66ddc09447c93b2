"""Refuses foreign and oversized requests, by their headers, before any route sees them."""

import asyncio
import ipaddress
import re
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from claimstream import limits
from claimstream.net.transport import is_loopback
from claimstream.schemas.fields import is_too_nested
from claimstream.settings import Settings

_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
# Any extension's id is accepted, because ours differs from one browser to the next. No web page can
# send such an Origin.
_EXTENSION = re.compile(r"(?:chrome|moz)-extension://[a-z0-9-]+")

_UPLOADS = ("/v1/documents", "/v1/statistics", "/v1/checks/file", "/v1/read")
_WITH_SOURCES = ("/v1/checks", "/mcp")


def refusal(
    host: str | None, origin: str | None, settings: Settings, shared: bool = False
) -> str | None:
    """Return why the request's Host or Origin is refused, or None if both are allowed.

    Listening on loopback is not protection enough: any web page can make a browser call it.
    """
    if not _is_own_host(host or "", settings, shared):
        return "this Host is not allowed: add it to CLAIMSTREAM_ALLOWED_HOSTS"
    own = (f"http://{host}", f"https://{host}")
    if origin is not None and origin.lower() not in own and not is_extension(origin):
        return "this Origin is not allowed"
    return None


def is_extension(origin: str | None) -> bool:
    return bool(_EXTENSION.fullmatch(origin or ""))


def is_from_another_site(headers: Mapping[str, str]) -> bool:
    """Whether a browser says that another site's page caused the request.

    A link, an image or a script makes a GET with no Origin. Another port on this host is another
    site too, although browsers call it "same-site".
    """
    if is_extension(headers.get("origin")):
        return False
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    own = tuple(f"{scheme}://{headers['host']}/" for scheme in ("http", "https"))
    return "referer" in headers and not headers["referer"].startswith(own)


def is_direct(headers: Mapping[str, str]) -> bool:
    """Whether the request names a loopback host, and shows no sign of having passed a proxy."""
    is_forwarded = any(header in headers for header in _FORWARDED)
    return is_loopback(_hostname(headers["host"])) and not is_forwarded


def network(address: str) -> str:
    """Return what a limit by address applies to: for IPv6 the /64, which one subscriber holds."""
    with suppress(ValueError):
        parsed = ipaddress.IPv6Address(address)
        return str(parsed.ipv4_mapped or ipaddress.ip_network((parsed, 64), strict=False))
    return address


def bearer(authorization: str | None) -> str | None:
    scheme, _, token = (authorization or "").partition(" ")
    if scheme.lower() == "basic":
        # Feed readers can send only a name and a password.
        with suppress(ValueError):
            return b64decode(token).decode().partition(":")[2]
    return token.strip() if scheme.lower() == "bearer" else None


def _hostname(host: str) -> str:
    return urlsplit(f"//{host}").hostname or ""


def _is_own_host(host: str, settings: Settings, shared: bool) -> bool:
    try:
        name = _hostname(host)
        if is_loopback(name) or name in settings.allowed_hosts:
            return True
        # A name can be rebound to this machine by whoever owns it. An address cannot.
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return shared or settings.token is not None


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
