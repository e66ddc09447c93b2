"""Publishes the outbox and gives events their cursors. Only the leader runs it."""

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
