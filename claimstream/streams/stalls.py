"""Queues again the work that Kafka no longer holds, as when a topic's retention has run out.

Busy topics may never be empty, so lost work is found by *sweeps*. A sweep lasts until a lane's
workers have consumed all that its topics held when the sweep began. An unfinished task that no
worker took up during several sweeps is taken to be lost.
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
"""Sweeps before a task counts as lost, since one sweep can miss a task that is between topics.

Wrongly counting a task as lost only repeats its work.
"""

ReadOffsets = Callable[[], Awaitable[Mapping[Partition, Offsets]]]


async def watch(database: Database, offsets: ReadOffsets) -> None:
    """Keep looking for lost tasks in every lane, and queue them again. Only the leader runs it."""
    looks = (partial(_requeue_lost, lane, database, offsets) for lane in LANES)
    await together(*(partial(every, LOOK_SECONDS, look) for look in looks))


async def _requeue_lost(lane: Lane, database: Database, offsets: ReadOffsets) -> None:
    async with database.transaction() as connection:
        began = await attempts.now(connection)
        unseen = {
            task.work for task in await submissions.unfinished(connection) if task.lane == lane
        }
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
    """Wait until the lane's workers have consumed all that is now in the outbox or on a topic."""
    async with database.transaction() as connection:
        newest = await outbox.newest(connection)
    while True:
        async with database.transaction() as connection:
            if await outbox.is_sent(connection, newest):
                break
        await asyncio.sleep(1)
    ends = {
        partition: position.end
        for partition, position in (await offsets()).items()
        if partition.topic.endswith(lane)
    }
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        # A topic that was deleted and created again may now end before the offset noted in `ends`.
        if all(
            position.done >= min(position.end, ends.get(partition, 0))
            for partition, position in (await offsets()).items()
        ):
            return
