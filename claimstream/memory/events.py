"""The event log that stream cursors read."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from psycopg.types.json import Jsonb
from pydantic import JsonValue

from claimstream.errors import BadInput
from claimstream.memory.database import Connection, Database, fetch_all, fetch_one
from claimstream.schemas.checks import Event, EventType

PAGE = 200


@dataclass(frozen=True)
class Owner:
    name: str
    private: bool


OPERATOR = Owner("operator", private=False)


async def append(
    connection: Connection, check_id: str, kind: EventType, data: dict[str, JsonValue]
) -> None:
    """Log an event about a check, visible to whoever may see that check."""
    await connection.execute(
        """insert into events (type, check_id, owner, private, origin, data)
           select %s, id, owner, private, origin, %s from checks where id = %s""",
        [kind, Jsonb(data), check_id],
    )


async def number(connection: Connection) -> None:
    """Give cursors to the events that have been committed since the last call."""
    await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream cursors'))")
    numbered = await connection.execute(
        """update events set cursor = fresh.cursor
           from (select id, row_number() over (order by id)
                            + (select coalesce(max(cursor), 0) from events) as cursor
                 from events where cursor is null) fresh
           where events.id = fresh.id"""
    )
    if numbered.rowcount:
        await connection.execute("notify claimstream, 'events'")


async def resolve(connection: Connection, cursor: int | None) -> int:
    """Where to read from. Raises BadInput rather than resume with a gap."""
    log = await fetch_one(
        connection,
        "select coalesce(min(cursor), 1) as first, coalesce(max(cursor), 0) as last from events",
    )
    if cursor is None:
        return int(log["last"])
    if cursor < log["first"] - 1:
        raise BadInput(f"cursor {cursor} is too old: the log starts at {log['first']}")
    if cursor > log["last"]:
        raise BadInput(f"cursor {cursor} is not from this log, which ends at {log['last']}")
    return cursor


async def follow(
    database: Database, cursor: int, reader: Owner, *, feeds: bool = True
) -> AsyncIterator[Event]:
    """Every event after the cursor that the reader may see, for ever."""
    async for _ in database.signals.ticks("events"):
        while True:
            async with database.transaction() as connection:
                rows = await fetch_all(
                    connection,
                    """select cursor, type, check_id, data from events
                       where cursor > %s and (not private or owner = %s)
                         and (%s or origin = 'person')
                       order by cursor limit %s""",
                    [cursor, reader.name, feeds, PAGE],
                )
            for row in rows:
                cursor = row["cursor"]
                yield Event(**row)
            if len(rows) < PAGE:
                break
