"""The jobs that a process runs beside its stages, such as relaying the outbox and pruning."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from claimstream.concurrency import every, together
from claimstream.context import Context
from claimstream.errors import ModelDown, Outage
from claimstream.memory.checking import comparisons, revisits
from claimstream.memory.people import queue
from claimstream.memory.postgres import locks
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import backlog, events, metrics, outbox, retention
from claimstream.memory.work.outbox import Message
from claimstream.models.service import Role
from claimstream.processors.articles import coverage
from claimstream.schemas.tasks import Task
from claimstream.services import broadcasts
from claimstream.streams.topology import Stage

BATCH = 200

PER_WORKER = 6
"""The claims admitted at once for each worker.

They are enough to keep each stage busy, and few enough that a more urgent claim that arrives later
can still go ahead of the backlog.
"""
REVISITS_PER_WORKER = 3
"""Waiting revisits have room of their own in the stages, so that busy feeds only slow them."""
PAUSE_SECONDS = 0.2
"""The pause between admissions, since ranking a long backlog at every event would slow checks."""

LAG_SECONDS = 10
QUEUE_SECONDS = 5
BROADCAST_SECONDS = 2
LONE_SECONDS = 2
PRUNE_SECONDS = 3600

Lags = Callable[[], Awaitable[dict[str, int]]]


class Sender(Protocol):
    async def send(self, messages: Sequence[Message]) -> None:
        """Return once the messages are on their topics, or raise Outage."""


async def publish_outbox(database: Database, sender: Sender) -> None:
    async for _ in database.notifications.ticks("outbox"):
        while await _publish_batch(database, sender) == BATCH:
            pass


async def number_events(database: Database) -> None:
    """Keep giving new events their cursors.

    This runs apart from publishing, so that the event stream still flows while the broker is down.
    """
    async for _ in database.notifications.ticks("unnumbered"):
        async with database.transaction() as connection:
            await events.number(connection)


async def _publish_batch(database: Database, sender: Sender) -> int:
    # Send the messages before their removal from the outbox commits, so that a crash in between
    # repeats messages and loses none.
    async with database.transaction() as connection:
        messages = await outbox.take(connection, BATCH)
        await sender.send(messages)
    return len(messages)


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


async def recover(context: Context, stages: Sequence[Stage]) -> None:
    """Queue again the claims and comparisons that lacked a model which now loads.

    Only the models of this process's stages are tried, so that the process loads no others.
    """
    async with context.database.transaction() as connection:
        awaited = await revisits.awaited(connection) | await comparisons.awaited(connection)
    recovered_roles = {
        role for role in roles_of(stages) if role in awaited and await loads(role, context)
    }
    style_models = {name for name in awaited if "style model" in name}
    if style_models and any(stage.name == "classify" for stage in stages):
        style_models -= set((await context.models.style.judge("background", "A test.")).degraded)
    else:
        style_models.clear()
    if recovered_roles or style_models:
        async with context.database.transaction() as connection:
            await revisits.queue_awaiting(connection, {*recovered_roles, *style_models})
            await comparisons.queue_awaiting(connection, recovered_roles)


def roles_of(stages: Sequence[Stage]) -> list[Role]:
    return list(dict.fromkeys(role for stage in stages for role in stage.models))


async def loads(role: Role, context: Context) -> bool:
    """Try to load the role's model, and return whether it loaded."""
    with suppress(ModelDown):
        await context.models.load([role])
        return True
    return False


def retry_on_model_outage(stage: Stage) -> Stage:
    """Wrap a stage so that its work waits for a model that is down, instead of failing.

    Services wrap their stages in this. Commands do not, so that they fail instead of hanging.
    """

    async def handle(tasks: Sequence[Any], context: Context) -> list[Task]:
        try:
            return await stage.handle(tasks, context)
        except ModelDown as down:
            raise Outage(str(down)) from down

    return replace(stage, handle=handle)


async def run_leader_jobs(context: Context, lags: Lags) -> None:
    """Number events, admit feeds' claims, tend the queue, broadcasts and lone stories, note lag.

    Only the leader runs these jobs.
    """
    chores = (number_events, admit_claims, sample_backlog)
    stop_waiting = partial(broadcasts.stop_waiting, context.database, time.monotonic())
    await together(
        *(partial(chore, context.database) for chore in chores),
        partial(every, QUEUE_SECONDS, partial(queue.catch_up, context.database)),
        partial(every, BROADCAST_SECONDS, stop_waiting),
        partial(every, BROADCAST_SECONDS, partial(broadcasts.read_unattended, context)),
        partial(every, LONE_SECONDS, partial(coverage.look_again, context)),
        partial(every, LAG_SECONDS, partial(_note_lags, context, lags)),
    )


async def _note_lags(context: Context, lags: Lags) -> None:
    lag_by_topic = await lags()
    async with context.database.transaction() as connection:
        await metrics.note_lags(connection, lag_by_topic)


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
            await metrics.beat(connection, context.meter, topics)
            await metrics.count(connection, context.meter.take_totals())

    async def keep_beating() -> None:
        while True:
            await asyncio.sleep(metrics.BEAT_SECONDS)
            await beat()

    await beat()
    async with context.database.connection() as connection:
        names = [stage.name for stage in stages]
        await locks.register_worker(connection, context.meter.worker, names)
        await together(partial(locks.hold, connection), keep_beating)
