"""Outlasts an outage, and finds the task that kills its process.

Every task that a process was running when it died is a suspect. Suspects are then run one at a
time, "on trial", so that the next death can be blamed on a single task.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from claimstream.context import Context
from claimstream.errors import Outage
from claimstream.memory.work import attempts
from claimstream.schemas.tasks import Task

log = logging.getLogger(__name__)

Result = TypeVar("Result")

MOST_KILLS = 2
"""A task that has killed this many processes goes to the dead letters."""
TURN_SECONDS = 15
"""The longest that a suspect waits for its turn, since the one on trial may be waiting for it."""
STOP_SECONDS = 2


async def retry_through_outages(
    action: Callable[[], Awaitable[Result]], give_up_on: tuple[type[Outage], ...] = ()
) -> Result:
    """Retry an action for as long as it raises Outage, and return its result.

    The kinds of outage in `give_up_on` are raised instead.
    """
    pause = 0.25
    reported = None
    while True:
        try:
            return await action()
        except give_up_on:
            raise
        except Outage as outage:
            if str(outage) != reported:
                reported = str(outage)
                log.warning("%s; trying again", outage)
        await asyncio.sleep(pause)
        pause = min(2 * pause, 3)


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
