"""Chooses the lane for a command's work, and waits with a progress bar until it is done."""

import asyncio
from collections.abc import Awaitable, Callable

from claimstream.cli import console
from claimstream.context import Context
from claimstream.memory.evidence import documents
from claimstream.memory.postgres import installation
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.tasks import Lane
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.streams.recovery import recover
from claimstream.streams.topology import TOPOLOGY

BULK = 20
"""More items than this would hold up other people in the interactive lane."""


def lane_for(count: int) -> Lane:
    return "background" if count > BULK else "interactive"


async def wait_for_all(
    context: Context, label: str, count: Callable[[Connection], Awaitable[int]]
) -> None:
    """Show progress, and help with the work, until the count of what remains is zero."""

    async def remaining() -> int:
        async with context.database.transaction() as connection:
            return await count(connection)

    total = await remaining()
    if not total:
        return
    async with run_stages_if_leader(context):
        with console.progress(label, total) as report_progress:
            while left := await remaining():
                report_progress(max(0, total - left))
                await asyncio.sleep(0.25)


async def finish_pending(context: Context) -> None:
    await recover(context, TOPOLOGY)
    await wait_for_all(context, "Finishing pending work", installation.pending)


async def wait_until_indexed(context: Context, ids: list[str]) -> int:
    """Wait until none of the documents is pending, and return how many could not be indexed."""

    async def pending(connection: Connection) -> int:
        return await documents.count(connection, ids, "pending")

    await wait_for_all(context, "Indexing", pending)
    async with context.database.transaction() as connection:
        return await documents.count(connection, ids, "failed")
