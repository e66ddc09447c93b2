"""Queues again the work that Kafka no longer holds, as when a topic's retention has run out.

The topics need never be empty. A *sweep* lasts until a lane's workers have passed all that its
topics held when the sweep began, so every task that still existed then has been taken up.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from claimstream.concurrency import every, together
from claimstream.memory.checking import submissions
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import attempts, outbox
from claimstream.schemas.tasks import LANES, Lane
from claimstream.streams.kafka import Offsets, Partition

log = logging.getLogger(__name__)

LOOK_SECONDS = 10
SWEEPS = 3
"""One sweep can miss a task that is passing between topics. A wrong guess only repeats work."""

ReadOffsets = Callable[[], Awaitable[Mapping[Partition, Offsets]]]


async def watch(database: Database, offsets: ReadOffsets) -> None:
    """For the process with the lead."""
    looks = (partial(_requeue_lost, lane, database, offsets) for lane in LANES)
    await together(*(partial(every, LOOK_SECONDS, look) for look in looks))


async def _requeue_lost(lane: Lane, database: Database, offsets: ReadOffsets) -> None:
    async with database.transaction() as connection:
        began = await attempts.now(connection)
        unseen = {t.work for t in await submissions.unfinished(connection) if t.lane == lane}
    for _ in range(SWEEPS):
        if not unseen:
            return
        await _sweep(lane, database, offsets)
        async with database.transaction() as connection:
            unseen -= await attempts.since(connection, began)
    async with database.transaction() as connection:
        lost = [task for task in await submissions.unfinished(connection) if task.work in unseen]
        await outbox.put(connection, map(outbox.Message.of, lost))
    if lost:
        log.warning("%d unfinished tasks are on no topic; queueing them again", len(lost))


async def _sweep(lane: Lane, database: Database, offsets: ReadOffsets) -> None:
    async with database.transaction() as connection:
        newest = await outbox.newest(connection)
    while True:
        async with database.transaction() as connection:
            if await outbox.is_sent(connection, newest):
                break
        await asyncio.sleep(1)
    ends = {key: now.end for key, now in (await offsets()).items() if key.topic.endswith(lane)}
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        # A topic that was made again ends before the place that it had reached.
        if all(
            now.done >= min(now.end, ends.get(key, 0)) for key, now in (await offsets()).items()
        ):
            return
