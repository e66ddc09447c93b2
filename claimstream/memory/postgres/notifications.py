"""Wakes tasks when another process has committed something for them, such as a check's end."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any, Literal

import psycopg
from psycopg import AsyncConnection

from claimstream.errors import Outage

Channel = Literal["outbox", "unnumbered", "events", "deliveries", "finished"]
"""A logged event notifies twice: "unnumbered" when it is stored, "events" once it has a cursor."""

# Notifications do not cross a transaction pooler, so waiters also poll at this interval.
POLL_SECONDS = 0.5

Unfinished = Callable[[Collection[str]], Awaitable[set[str]]]


class Notifications:
    def __init__(self) -> None:
        self._next: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def listen(self, connection: AsyncConnection[Any]) -> None:
        await connection.set_autocommit(True)
        await connection.execute("listen claimstream")
        async for notification in connection.notifies():
            if event := self._next.pop(notification.payload, None):
                event.set()

    async def ticks(self, channel: Channel) -> AsyncIterator[None]:
        """Yield at once, and then after each notification or `POLL_SECONDS`, whichever is sooner.

        A notification that arrives while the caller is busy is not lost.
        """
        while True:
            event = self._next[channel]
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await event.wait()


class Finishing:
    def __init__(self, unfinished: Unfinished) -> None:
        self._unfinished = unfinished
        self._waiting: dict[asyncio.Event, str] = {}

    async def wait(self, check_id: str) -> None:
        """Return when the check has finished, or when the database cannot say whether it has.

        In an outage this either raises Outage or returns early, so read the check again afterwards.
        """
        ended = asyncio.Event()
        self._waiting[ended] = check_id
        try:
            # The check may have finished already, in which case its notification has been missed.
            if await self._unfinished([check_id]):
                await ended.wait()
        finally:
            del self._waiting[ended]

    async def watch(self, ticks: AsyncIterator[None]) -> None:
        """At each tick, wake the waiters whose checks have finished, or all if the query fails."""
        async for _ in ticks:
            waiting, running = dict(self._waiting), set[str]()
            if waiting:
                with suppress(Outage, psycopg.Error):
                    running = await self._unfinished(set(waiting.values()))
            for ended, check_id in waiting.items():
                if check_id not in running:
                    ended.set()
