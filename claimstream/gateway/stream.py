"""The WebSocket that streams events."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from pydantic import ValidationError

from claimstream.concurrency import alongside
from claimstream.context import Context
from claimstream.errors import BadInput, Forbidden, NotSignedIn, Outage
from claimstream.gateway import access, callers, credentials, permissions
from claimstream.gateway.callers import Caller
from claimstream.memory.people import accounts
from claimstream.memory.work import events
from claimstream.schemas.checks import Event, Subscribe
from claimstream.schemas.fields import describe

SUBSCRIBE_SECONDS = 30
SEND_SECONDS = 10
"""A client that takes nothing for this long is dropped."""
RECHECK_SECONDS = 30

router = APIRouter()


@router.websocket("/v1/stream")
async def stream(socket: WebSocket) -> None:
    await socket.accept()
    # Returning closes the connection. A client that has stopped reading cannot be told why.
    with suppress(WebSocketDisconnect, TimeoutError):
        try:
            await _serve(socket, socket.app.state.context)
        except (BadInput, NotSignedIn, Forbidden) as error:
            await _refuse(socket, str(error), status.WS_1008_POLICY_VIOLATION)
        except Outage as outage:
            await _refuse(socket, str(outage), status.WS_1013_TRY_AGAIN_LATER)


async def _serve(socket: WebSocket, context: Context) -> None:
    subscription = await _subscription(socket)
    token = subscription.token or access.bearer(socket.headers.get("authorization"))
    caller = await _admit(socket, token)
    async with context.database.transaction() as connection:
        # Any extension can open a WebSocket. Only one with access here can fetch a ticket.
        unproven = not caller.user and not context.settings.token
        if unproven and access.is_extension(socket.headers.get("origin")):
            ticket = credentials.read(token or "", await accounts.secret(connection))
            if "ticket" not in ticket:
                raise NotSignedIn("an extension needs a token from POST /auth/ticket")
        cursor = await events.resolve(connection, subscription.cursor)
    await _send(socket, Event(cursor=cursor, type="subscribed", check_id=None, data={}))
    followed = socket.app.state.hub.follow(cursor, caller.owner, subscription.feeds)
    jobs = partial(_forward, socket, followed), partial(_recheck, socket, token, caller)
    async with alongside(*jobs):
        # Later messages are keep-alives. Reading them is also how a disconnect is noticed.
        while True:
            await _receive(socket)


async def _admit(socket: WebSocket, token: str | None) -> Caller:
    caller = await callers.identify(socket, token)
    permissions.require("WS /v1/stream", caller)
    return caller


async def _recheck(socket: WebSocket, token: str | None, caller: Caller) -> None:
    """Admit the caller again at intervals, so that a stream does not outlast its token or role."""
    while True:
        await asyncio.sleep(RECHECK_SECONDS)
        with suppress(Outage):
            if (await _admit(socket, token)).owner != caller.owner:
                raise Forbidden("the account's role has changed: subscribe again")


async def _subscription(socket: WebSocket) -> Subscribe:
    try:
        async with asyncio.timeout(SUBSCRIBE_SECONDS):
            return Subscribe.model_validate_json(await _receive(socket))
    except TimeoutError:
        raise BadInput(f"no subscribe message came within {SUBSCRIBE_SECONDS} s") from None
    except ValidationError as error:
        raise BadInput(f"expected a subscribe message: {describe(error.errors())}") from None


async def _forward(socket: WebSocket, followed: AsyncGenerator[str, None]) -> None:
    async with aclosing(followed):
        async for event in followed:
            await _send(socket, event)


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    return message.get("text") or message.get("bytes") or ""


async def _send(socket: WebSocket, event: Event | str) -> None:
    async with asyncio.timeout(SEND_SECONDS):
        await socket.send_text(event if isinstance(event, str) else event.model_dump_json())


async def _refuse(socket: WebSocket, reason: str, code: int) -> None:
    await _send(socket, Event(cursor=None, type="error", check_id=None, data={"error": reason}))
    await socket.close(code)
