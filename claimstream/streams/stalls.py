"""Queues again the work that Kafka no longer holds, as when a topic's retention has run out."""

import logging

from claimstream.concurrency import every
from claimstream.memory import installation, outbox, submissions
from claimstream.memory.database import Database
from claimstream.streams.chores import Lags

log = logging.getLogger(__name__)

LOOK_SECONDS = 10
LOOKS = 3
"""One look can miss a task that is passing between topics. A wrong guess only repeats work."""


async def watch(database: Database, lags: Lags) -> None:
    """For the process with the lead."""
    stalled = 0

    async def look() -> None:
        nonlocal stalled
        async with database.transaction() as connection:
            sent = await installation.pending(connection) and await outbox.is_drained(connection)
        stalled = stalled + 1 if sent and not any((await lags()).values()) else 0
        if stalled >= LOOKS:
            log.warning("unfinished work is on no topic; queueing it again")
            async with database.transaction() as connection:
                await submissions.resume(connection)
            stalled = 0

    await every(LOOK_SECONDS, look)
