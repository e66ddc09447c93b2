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
        """Raises Outage, or may return in one, which the caller then meets for itself."""
        ended = asyncio.Event()
        self._waiting[ended] = check_id
        try:
            # It may have ended already, and that signal has gone by.
            if await self._unfinished([check_id]):
                await ended.wait()
        finally:
            del self._waiting[ended]

    async def watch(self, ticks: AsyncIterator[None]) -> None:
        async for _ in ticks:
            waiting, going = dict(self._waiting), set[str]()
            if waiting:
                with suppress(Outage, psycopg.Error):
                    going = await self._unfinished(set(waiting.values()))
            for ended, check_id in waiting.items():
                if check_id not in going:
                    ended.set()
