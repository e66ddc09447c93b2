"""Publishes the outbox and gives events their cursors. Only the process with the lead runs it."""

from collections.abc import Sequence
from typing import Protocol

from claimstream.memory.postgres.database import Database
from claimstream.memory.work import events, outbox
from claimstream.memory.work.outbox import Message

BATCH = 200


class Sender(Protocol):
    async def send(self, messages: Sequence[Message]) -> None:
        """Return once the messages are on their topics, or raise Outage."""


async def publish_outbox(database: Database, sender: Sender) -> None:
    async for _ in database.notifications.ticks("outbox"):
        while await _publish_some(database, sender) == BATCH:
            pass


async def number_events(database: Database) -> None:
    """Apart from publishing, so that the stream still flows while the broker is away."""
    async for _ in database.notifications.ticks("unnumbered"):
        async with database.transaction() as connection:
            await events.number(connection)


async def _publish_some(database: Database, sender: Sender) -> int:
    # Sent before the removal commits: a crash in between repeats messages and loses none.
    async with database.transaction() as connection:
        messages = await outbox.take(connection, BATCH)
        await sender.send(messages)
    return len(messages)
