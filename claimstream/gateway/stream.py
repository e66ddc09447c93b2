"""The WebSocket that streams events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from pydantic import ValidationError

from claimstream.concurrency import alongside
from claimstream.errors import BadInput, Outage
from claimstream.gateway import access
from claimstream.memory import events
from claimstream.processors.context import Context
from claimstream.schemas.checks import Event, Subscribe
from claimstream.schemas.fields import describe

SUBSCRIBE_SECONDS = 30

router = APIRouter()


@router.websocket("/v1/stream")
async def stream(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            await _serve(socket, socket.app.state.context)
        except BadInput as error:
            await _refuse(socket, str(error), status.WS_1008_POLICY_VIOLATION)
        except Outage as outage:
            await _refuse(socket, str(outage), status.WS_1013_TRY_AGAIN_LATER)


async def _serve(socket: WebSocket, context: Context) -> None:
    subscription = await _subscription(socket)
    token = subscription.token or access.bearer(socket.headers.get("authorization"))
    reader = access.identify(token, context.settings)
    if reader is None:
        raise BadInput("the token is missing or wrong")
    async with context.database.transaction() as connection:
        cursor = await events.resolve(connection, subscription.cursor)
    await _send(socket, Event(cursor=cursor, type="subscribed", check_id=None, data={}))
    followed = events.follow(context.database, cursor, reader, feeds=subscription.feeds)
    async with alongside(partial(_forward, socket, followed)):
        # Later messages are keep-alives. Reading them is also how a disconnect is noticed.
        while True:
            await _receive(socket)


async def _subscription(socket: WebSocket) -> Subscribe:
    try:
        async with asyncio.timeout(SUBSCRIBE_SECONDS):
            return Subscribe.model_validate_json(await _receive(socket))
    except TimeoutError:
        raise BadInput(f"no subscribe message came within {SUBSCRIBE_SECONDS} s") from None
    except ValidationError as error:
        raise BadInput(f"expected a subscribe message: {describe(error.errors())}") from None


async def _forward(socket: WebSocket, followed: AsyncIterator[Event]) -> None:
    async for event in followed:
        await _send(socket, event)


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    return message.get("text") or message.get("bytes") or ""


async def _send(socket: WebSocket, event: Event) -> None:
    await socket.send_text(event.model_dump_json())


async def _refuse(socket: WebSocket, reason: str, code: int) -> None:
    await _send(socket, Event(cursor=None, type="error", check_id=None, data={"error": reason}))
    await socket.close(code)
