"""The periodic jobs that a process runs beside its stages."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from claimstream.concurrency import every, together
from claimstream.context import Context
from claimstream.memory.people import queue
from claimstream.memory.postgres import locks
from claimstream.memory.work import counters, heartbeats, retention
from claimstream.processors import coverage
from claimstream.services import broadcasting, caption_requests
from claimstream.streams import admission, relay
from claimstream.streams.topology import Stage

LAG_SECONDS = 10
QUEUE_SECONDS = 5
BROADCAST_SECONDS = 2
LONE_SECONDS = 2
PRUNE_SECONDS = 3600

Lags = Callable[[], Awaitable[dict[str, int]]]


async def run_leader_jobs(context: Context, lags: Lags) -> None:
    """Number events, admit feeds' claims, tend the queue, broadcasts and lone stories, note lag.

    Only the leader runs these jobs.
    """
    chores = (relay.number_events, admission.admit_claims, admission.sample_backlog)
    stop_waiting = partial(caption_requests.stop_waiting, context.database, time.monotonic())
    await together(
        *(partial(chore, context.database) for chore in chores),
        partial(every, QUEUE_SECONDS, partial(queue.catch_up, context.database)),
        partial(every, BROADCAST_SECONDS, stop_waiting),
        partial(every, BROADCAST_SECONDS, partial(broadcasting.read_unattended, context)),
        partial(every, LONE_SECONDS, partial(coverage.look_again, context)),
        partial(every, LAG_SECONDS, partial(_note_lags, context, lags)),
    )


async def _note_lags(context: Context, lags: Lags) -> None:
    lag_by_topic = await lags()
    async with context.database.transaction() as connection:
        await heartbeats.note_lags(connection, lag_by_topic)


async def keep_pruning(context: Context) -> None:
    """Keep deleting the data that is past its retention.

    Only `serve` runs this, so that a command run with other retention settings deletes nothing.
    """
    await every(PRUNE_SECONDS, partial(retention.prune, context.database, context.settings))


async def send_heartbeats(context: Context, stages: Sequence[Stage]) -> None:
    """Keep recording in the database that this process runs the stages, with their timings."""
    topics = [topic for stage in stages for topic in stage.topics]

    async def beat() -> None:
        async with context.database.transaction() as connection:
            await heartbeats.beat(connection, context.meter, topics)
            await counters.add(connection, context.meter.take_totals())

    async def keep_beating() -> None:
        while True:
            await asyncio.sleep(heartbeats.BEAT_SECONDS)
            await beat()

    await beat()
    async with context.database.connection() as connection:
        names = [stage.name for stage in stages]
        await locks.register_worker(connection, context.meter.worker, names)
        await together(partial(locks.hold, connection), keep_beating)
