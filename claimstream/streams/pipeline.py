"""Runs this process's share of the work.

One process at a time is the leader, and runs the relay. Without Kafka the leader also runs the
stages, so every other process on the same database only enqueues and waits, and takes over if the
leader stops.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from claimstream.concurrency import Job, alongside, every, together
from claimstream.context import Context
from claimstream.llm import presets
from claimstream.memory.checking import submissions
from claimstream.memory.postgres import installation, locks
from claimstream.memory.postgres.database import Database, open_database
from claimstream.memory.work import outbox
from claimstream.models.loading import LARGE, REST_SECONDS
from claimstream.models.service import Models, Role
from claimstream.net.fetcher import Fetcher
from claimstream.processors.claims import reason
from claimstream.schemas.topics import PUBLIC_TOPICS
from claimstream.search import catalogue
from claimstream.services.reembedding import follow_embedder
from claimstream.settings import Settings
from claimstream.streams import chores, kafka, stalls
from claimstream.streams.failures import retry_through_outages
from claimstream.streams.in_process import InProcessRunner
from claimstream.streams.topology import TOPICS, TOPOLOGY, Stage
from claimstream.text import language
from claimstream.text.numbers import units

FLUSH_SECONDS = 5


async def warm(stages: Sequence[Stage]) -> None:
    names = {stage.name for stage in stages}
    if names & {"extract", "classify"}:
        await asyncio.to_thread(language.detector)
    if names & {"extract", "reason"}:
        await asyncio.to_thread(units.registry)


@asynccontextmanager
async def open_context(settings: Settings) -> AsyncIterator[Context]:
    """Check the settings and connect to the services that they name, or raise with the fault."""
    catalogue.providers(settings)
    presets.configured(settings)
    if settings.kafka:
        await kafka.cluster_id(kafka.locate(settings))
    async with open_database(settings) as database, Fetcher(settings) as fetcher:
        models = Models(settings)
        try:
            await follow_embedder(settings, database, models)
            yield Context(settings, database, models, fetcher)
        finally:
            await asyncio.to_thread(models.close)


async def run_service(context: Context, stages: Sequence[Stage]) -> None:
    """Work until cancelled, as `serve` and `worker` do."""
    roles = chores.roles_of(stages)

    async def load(*wanted: Role) -> None:
        for role in wanted:
            await chores.loads(role, context)

    graph_jobs = [partial(asyncio.to_thread, reason.graph)] if "entailer" in roles else []
    await together(partial(load, *(role for role in roles if role != LARGE)), *graph_jobs)
    await together(
        # The large model takes no memory until a claim needs it, but is fetched ahead.
        *([partial(context.models.registry.download, LARGE)] if LARGE in roles else []),
        partial(warm, stages),
        partial(_work, context, [chores.retry_on_model_outage(stage) for stage in stages]),
        partial(every, REST_SECONDS, partial(chores.recover, context, stages)),
    )


async def _work(context: Context, stages: Sequence[Stage]) -> None:
    if not context.settings.kafka:
        await _with_lead(context.database, partial(_lead_in_process, context, stages))
        return
    async with _open_kafka(context) as broker:
        await together(
            partial(_with_lead, context.database, partial(_relay_to_kafka, context, broker)),
            partial(_run_agents, context, stages, broker),
        )


@asynccontextmanager
async def run_stages_if_leader(
    context: Context, stages: Sequence[Stage] = TOPOLOGY
) -> AsyncIterator[None]:
    """Run the stages in the background of the block, whenever no other process is the leader.

    A command that waits for results uses this, so that it works with or without a running service.
    """

    async def lead_on_kafka() -> None:
        async with _open_kafka(context) as broker:
            await together(
                partial(_relay_to_kafka, context, broker),
                partial(_run_agents, context, stages, broker),
            )

    lead = lead_on_kafka if context.settings.kafka else partial(_lead_in_process, context, stages)
    async with alongside(partial(_with_lead, context.database, lead)):
        yield
        await _flush(context.database)


async def _with_lead(database: Database, job: Job) -> None:
    """Wait to become the leader, and then run the job. After an outage, start again."""

    async def lead() -> None:
        async with database.connection() as connection:
            await locks.take_lead(connection)
            await together(partial(locks.hold, connection), job)

    await retry_through_outages(lead)


async def _lead_in_process(context: Context, stages: Sequence[Stage]) -> None:
    database = context.database
    runner = InProcessRunner(context, stages)
    async with database.transaction() as connection:
        await installation.switch_runner(connection, "in-process")
        await submissions.resume(connection)
    await together(
        runner.run,
        partial(chores.send_heartbeats, context, stages),
        partial(chores.publish_outbox, database, runner),
        partial(chores.run_leader_jobs, context, runner.lags),
    )


@asynccontextmanager
async def _open_kafka(context: Context) -> AsyncIterator[kafka.Kafka]:
    async with kafka.connect(
        kafka.locate(context.settings), context.database.installation
    ) as broker:
        await broker.create_topics([*PUBLIC_TOPICS, *TOPICS])
        yield broker


async def _relay_to_kafka(context: Context, broker: kafka.Kafka) -> None:
    database = context.database

    async def publish() -> None:
        cluster = await kafka.cluster_id(broker.cluster)
        async with database.transaction() as connection:
            # Kafka still holds the unfinished work, unless the previous runner was in-process or on
            # another cluster. Only then must that work be queued again.
            if await installation.switch_runner(connection, cluster):
                await submissions.resume(connection)
        await chores.publish_outbox(database, broker)

    await together(
        partial(retry_through_outages, publish),
        partial(chores.run_leader_jobs, context, broker.lags),
        partial(stalls.watch, database, broker.offsets),
    )


async def _run_agents(context: Context, stages: Sequence[Stage], broker: kafka.Kafka) -> None:
    from claimstream.streams.faust_runner import FaustRunner  # Slow to import.

    send_heartbeats = partial(
        retry_through_outages, partial(chores.send_heartbeats, context, stages)
    )
    await together(FaustRunner(context, stages, broker).run, send_heartbeats)


async def _flush(database: Database) -> None:
    """Give the relay a moment to announce the last results before this process exits."""
    with suppress(TimeoutError):
        async with asyncio.timeout(FLUSH_SECONDS):
            async for _ in database.notifications.ticks("events"):
                async with database.transaction() as connection:
                    if await outbox.is_drained(connection):
                        return
