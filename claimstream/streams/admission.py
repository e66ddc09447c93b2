"""Lets feeds' claims and waiting revisits into the stages a few at a time, on the leader."""

import asyncio

from claimstream.memory.checking import revisits
from claimstream.memory.postgres import locks
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import backlog

PER_WORKER = 6
"""The claims admitted at once for each worker.

They are enough to keep each stage busy, and few enough that a more urgent claim that arrives later
can still go ahead of the backlog.
"""
REVISITS_PER_WORKER = 3
"""Waiting revisits have room of their own in the stages, so that busy feeds only slow them."""
PAUSE_SECONDS = 0.2
"""The pause between admissions, since ranking a long backlog at every event would slow checks."""


async def admit_claims(database: Database) -> None:
    async for _ in database.notifications.ticks("events"):
        async with database.transaction() as connection:
            workers = (await locks.workers(connection, ["reason"]))["reason"]
            await backlog.admit(connection, PER_WORKER * max(workers, 1))
        async with database.transaction() as connection:
            await revisits.admit(connection, REVISITS_PER_WORKER * max(workers, 1))
        await asyncio.sleep(PAUSE_SECONDS)


async def sample_backlog(database: Database) -> None:
    while True:
        async with database.transaction() as connection:
            await backlog.sample(connection)
        await asyncio.sleep(backlog.SAMPLE_SECONDS)
