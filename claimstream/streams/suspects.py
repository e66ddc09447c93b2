"""Finds the task that kills its process, as one that crashes a library or exhausts memory does.

All work that was in hand at a death is a suspect. Suspects are then run one at a time, so that the
next death points to one of them.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from claimstream.context import Context
from claimstream.errors import Outage
from claimstream.memory.work import attempts
from claimstream.schemas.tasks import Task
from claimstream.streams.outages import through_outages

MOST_KILLS = 2
TURN_SECONDS = 15
"""A suspect waits no longer for its trial, since the one before it may be waiting for it."""
STOP_SECONDS = 2


@asynccontextmanager
async def in_hand(tasks: Sequence[Task], context: Context) -> AsyncIterator[dict[str, int]]:
    """Yield the suspects among the tasks' work, each with the processes that it has killed."""
    work, worker, database = [task.work for task in tasks], context.meter.worker, context.database

    async def begin() -> dict[str, int]:
        async with database.autocommit() as connection:
            return await attempts.begin(connection, work, worker)

    async def finish() -> None:
        async with database.autocommit() as connection:
            await attempts.finish(connection, work, worker)

    try:
        yield await through_outages(begin)
        await through_outages(finish)
    except BaseException:
        with suppress(Outage, TimeoutError):
            async with asyncio.timeout(STOP_SECONDS), database.autocommit() as connection:
                await attempts.put_down(connection, work, worker)
        raise


@asynccontextmanager
async def on_trial(task: Task, context: Context) -> AsyncIterator[None]:
    """While the block runs, a death of this process is put down to the task."""
    worker, database = context.meter.worker, context.database
    try:
        await asyncio.wait_for(context.trials.acquire(), TURN_SECONDS)
    except TimeoutError:
        yield
        return
    try:
        with suppress(Outage):
            async with database.autocommit() as connection:
                await attempts.put_on_trial(connection, task.work, worker)
        yield
        with suppress(Outage):
            async with database.autocommit() as connection:
                await attempts.finish(connection, [task.work], worker)
    finally:
        context.trials.release()
