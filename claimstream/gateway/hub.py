"""Reads the event log once for all of a gateway's clients."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field

from claimstream.errors import Forbidden, Outage
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import events
from claimstream.memory.work.events import Logged, Owner

MOST_STREAMS = 20
MOST_WAITING = 200
"""A client that falls further behind than this reads on from the database."""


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
