"""Wakes each request that waits for a check when that check ends, with one query for them all."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import suppress

import psycopg

from claimstream.errors import Outage

Unfinished = Callable[[Collection[str]], Awaitable[set[str]]]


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
