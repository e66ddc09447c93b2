"""Runs jobs side by side, so that one's failure stops the others and is raised as itself."""

import asyncio
import logging
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from claimstream.errors import Outage

log = logging.getLogger(__name__)

Job = Callable[[], Coroutine[Any, Any, object]]
Item = TypeVar("Item")
Result = TypeVar("Result")


@asynccontextmanager
async def alongside(*jobs: Job) -> AsyncIterator[list[asyncio.Task[object]]]:
    """Run the jobs for as long as the block does."""
    async with _task_group() as group:
        running = [group.create_task(job()) for job in jobs]
        yield running
        for task in running:
            task.cancel()


@asynccontextmanager
async def _task_group() -> AsyncIterator[asyncio.TaskGroup]:
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except BaseExceptionGroup as failures:
        raise failures.exceptions[0] from failures.exceptions[0].__cause__


async def together(*jobs: Job) -> None:
    """Run the jobs until all have ended."""
    async with alongside(*jobs) as running:
        await asyncio.gather(*running, return_exceptions=True)


async def map_limited(
    function: Callable[[Item], Awaitable[Result]], items: Iterable[Item], at_once: int
) -> list[Result]:
    """The function's result for each item, in order."""
    turns = asyncio.Semaphore(at_once)

    async def in_turn(item: Item) -> Result:
        async with turns:
            return await function(item)

    return await asyncio.gather(*map(in_turn, items))


async def each_limited(
    function: Callable[[Item], Coroutine[Any, Any, None]], items: AsyncIterable[Item], at_once: int
) -> None:
    """Call the function on items as they come. The next is taken only when there is room."""
    room = asyncio.Semaphore(at_once)
    async with _task_group() as group:
        await room.acquire()
        async for item in items:
            group.create_task(function(item)).add_done_callback(lambda _: room.release())
            await room.acquire()


async def every(seconds: float, chore: Job) -> None:
    """Repeat a chore for ever. A failure is logged, since the next turn can make up for it."""
    while True:
        try:
            await chore()
        except Outage:
            pass
        except Exception:
            log.exception("a chore failed")
        await asyncio.sleep(seconds)
