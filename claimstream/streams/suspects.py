"""Finds the task that kills its process, by crashing a library or exhausting memory.

Every task that a process was running when it died is a suspect. Suspects are then run one at a
time, "on trial", so that the next death can be blamed on a single task.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from claimstream.context import Context
from claimstream.errors import Outage
from claimstream.memory.work import attempts
from claimstream.schemas.tasks import Task
from claimstream.streams.outages import retry_through_outages

MOST_KILLS = 2
"""A task that has killed this many processes goes to the dead letters."""
TURN_SECONDS = 15
"""The longest that a suspect waits for its turn, since the one on trial may be waiting for it."""
STOP_SECONDS = 2


@asynccontextmanager
async def record_attempts(tasks: Sequence[Task], context: Context) -> AsyncIterator[dict[str, int]]:
    """Record that this process is running the tasks, for as long as the block runs.

    Yields the `work` key of each suspect among them, with the number of processes it has killed.
    """
    work, worker, database = [task.work for task in tasks], context.meter.worker, context.database

    async def begin() -> dict[str, int]:
        async with database.autocommit() as connection:
            return await attempts.begin(connection, work, worker)

    async def finish() -> None:
        async with database.autocommit() as connection:
            await attempts.finish(connection, work, worker)

    try:
        yield await retry_through_outages(begin)
        await retry_through_outages(finish)
    except BaseException:
        with suppress(Outage, TimeoutError):
            async with asyncio.timeout(STOP_SECONDS), database.autocommit() as connection:
                await attempts.release(connection, work, worker)
        raise


@asynccontextmanager
async def on_trial(task: Task, context: Context) -> AsyncIterator[None]:
    """Blame the task if this process dies while the block runs.

    If another suspect is still on trial after TURN_SECONDS, the block runs without a trial.
    """
    worker, database = context.meter.worker, context.database
    try:
        async with asyncio.timeout(TURN_SECONDS):
            await context.trials.acquire()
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
