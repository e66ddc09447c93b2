"""Wakes tasks when another process has committed something for them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Literal

from psycopg import AsyncConnection

Channel = Literal["outbox", "unnumbered", "events", "deliveries", "finished"]
"""An event is signalled twice: when it is logged, and when it has its cursor."""

# Notifications do not cross a transaction pooler, so waiters also look this often.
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

    async def ticks(self, signal: Channel) -> AsyncIterator[None]:
        """Yield now, and again whenever there may be news, even if it came during the last turn."""
        while True:
            event = self._next[signal]
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await event.wait()
