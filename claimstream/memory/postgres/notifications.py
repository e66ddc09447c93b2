"""Wakes tasks when another process has committed something for them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Literal

from psycopg import AsyncConnection

Channel = Literal["outbox", "unnumbered", "events", "deliveries", "finished"]
"""A logged event notifies twice: "unnumbered" when it is stored, "events" once it has a cursor."""

# Notifications do not cross a transaction pooler, so waiters also poll at this interval.
POLL_SECONDS = 0.5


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
