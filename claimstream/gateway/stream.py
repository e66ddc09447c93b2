"""The WebSocket that streams events, from one reading of the log for all of a gateway's clients."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from pydantic import ValidationError

from claimstream.concurrency import alongside
from claimstream.context import Context
from claimstream.errors import BadInput, Forbidden, NotSignedIn, Outage
from claimstream.gateway import callers, credentials, guard, permissions
from claimstream.gateway.callers import Caller
from claimstream.memory.people import accounts
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import events
from claimstream.memory.work.events import Logged, Owner
from claimstream.schemas.checks import Event, Subscribe
from claimstream.schemas.fields import describe

SUBSCRIBE_SECONDS = 30
SEND_SECONDS = 10
"""A client that takes nothing for this long is dropped."""
RECHECK_SECONDS = 30

router = APIRouter()

MOST_STREAMS = 20
MOST_WAITING = 200
"""A client that falls further behind than this reads on from the database."""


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
    token = subscription.token or guard.bearer(socket.headers.get("authorization"))
    caller = await _admit(socket, token)
    async with context.database.transaction() as connection:
        # Any extension can open a WebSocket. Only one with access here can fetch a ticket.
        unproven = not caller.user and not context.settings.token
        if unproven and guard.is_extension(socket.headers.get("origin")):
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


@dataclass(eq=False)
class _Follower:
    viewer: Owner
    feeds: bool
    waiting: asyncio.Queue[Logged] = field(default_factory=lambda: asyncio.Queue(MOST_WAITING))


class Hub:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cursor = -1
        self._followers: set[_Follower] = set()
        self._open = Counter[Owner]()

    @property
    def clients(self) -> int:
        return self._open.total()

    async def run(self) -> None:
        async for _ in self._database.notifications.ticks("events"):
            with suppress(Outage):
                while await self._pass_on() == events.PAGE:
                    pass

    async def _pass_on(self) -> int:
        """Give the log's next page to the followers, and return how many events it held."""
        async with self._database.autocommit() as connection:
            if not self._followers:
                last = await events.resolve(connection, None)
                self._cursor = self._cursor if self._followers else last
                return 0
            found = await events.page(connection, self._cursor, None)
        for event in found:
            self._cursor = event.cursor
            for follower in list(self._followers):
                if not follower.viewer.sees(event.owner):
                    continue
                if follower.waiting.full():
                    self._followers.remove(follower)
                elif follower.feeds or event.asked:
                    follower.waiting.put_nowait(event)
        return len(found)

    async def follow(self, cursor: int, viewer: Owner, feeds: bool) -> AsyncGenerator[str, None]:
        """Yield, as JSON and without end, every event after the cursor that `viewer` may see."""
        if viewer.private and self._open[viewer] >= MOST_STREAMS:
            raise Forbidden(f"a reader may have {MOST_STREAMS} streams open at a gateway")
        self._open[viewer] += 1
        follower = _Follower(viewer, feeds)
        try:
            while True:
                while not self._join(follower, cursor):
                    found, cursor = await self._catch_up(follower, cursor)
                    for event in found:
                        yield event.json
                while follower in self._followers or not follower.waiting.empty():
                    event = await follower.waiting.get()
                    if event.cursor > cursor:
                        cursor = event.cursor
                        yield event.json
        finally:
            self._followers.discard(follower)
            self._open -= Counter([viewer])

    def _join(self, follower: _Follower, cursor: int) -> bool:
        """Add the follower if it has caught up with the hub, and return whether it has."""
        if not 0 <= self._cursor <= cursor:
            return False
        self._followers.add(follower)
        return True

    async def _catch_up(self, follower: _Follower, cursor: int) -> tuple[list[Logged], int]:
        async with self._database.transaction() as connection:
            last = await events.resolve(connection, None)
            found = await events.page(connection, cursor, follower.viewer, feeds=follower.feeds)
            # Validate the cursor after reading, in case the log was pruned meanwhile.
            await events.resolve(connection, cursor)
        newest = found[-1].cursor if found else cursor
        return found, newest if len(found) == events.PAGE else max(newest, last)
