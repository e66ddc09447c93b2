"""The event log that stream cursors read."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb
from pydantic import JsonValue

from claimstream.errors import BadInput
from claimstream.memory.postgres.database import Connection, Database, fetch_all, fetch_one
from claimstream.schemas.checks import Event, EventType

PAGE = 200

VISIBLE = "case when private then owner = %(reader)s else not %(is_reader)s end"
"""`Owner.sees` for a query, which takes `Owner.params`."""


@dataclass(frozen=True)
class Owner:
    name: str
    private: bool

    def sees(self, other: "Owner") -> bool:
        """Private work is its owner's alone. Public work is for those whose own is public."""
        return other.name == self.name if other.private else not self.private

    @property
    def params(self) -> dict[str, object]:
        return {"reader": self.name, "is_reader": self.private}


OPERATOR = Owner("operator", private=False)
ANONYMOUS = "anonymous:"
"""How the name of an owner with no account begins."""


@dataclass(frozen=True)
class Logged:
    cursor: int
    owner: Owner
    asked: bool
    """A person asked for its check."""
    json: str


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
    await connection.execute(
        """with numbered as (
               update events set cursor = fresh.cursor
               from (select id, last + row_number() over (order by id) as cursor
                     from events, event_log where cursor is null) fresh
               where events.id = fresh.id returning events.cursor)
           update event_log set last = (select max(cursor) from numbered)
           where exists (select from numbered)
           returning pg_notify('claimstream', 'events')"""
    )


async def resolve(connection: Connection, cursor: int | None) -> int:
    """Where to read from. Raises BadInput rather than resume with a gap."""
    log = await fetch_one(connection, "select pruned, last from event_log")
    if cursor is None:
        return int(log["last"])
    if cursor < log["pruned"]:
        raise BadInput(f"cursor {cursor} is too old: the log starts at {log['pruned'] + 1}")
    if cursor > log["last"]:
        raise BadInput(f"cursor {cursor} is not from this log, which ends at {log['last']}")
    return cursor


async def oldest(connection: Connection) -> int:
    """The cursor that replays all that is kept."""
    return int((await fetch_one(connection, "select pruned from event_log"))["pruned"])


async def page(
    connection: Connection, cursor: int, reader: Owner | None, *, feeds: bool = True
) -> list[Logged]:
    """The next events that the reader may see. With no reader, everyone's."""
    rows = await fetch_all(
        connection,
        f"""select cursor, type, check_id, data::text, owner, private, origin from events
            where cursor > %(cursor)s and {VISIBLE if reader else "true"}
              and (%(feeds)s or origin = 'person')
            order by cursor limit {PAGE}""",
        {"cursor": cursor, "feeds": feeds} | (reader.params if reader else {}),
    )
    return [
        Logged(
            row["cursor"],
            Owner(row["owner"], row["private"]),
            row["origin"] == "person",
            _as_json(row),
        )
        for row in rows
    ]


def _as_json(row: DictRow) -> str:
    """The stored data goes out unparsed, since one revision may bring thousands of events."""
    head = json.dumps({name: row[name] for name in ("cursor", "type", "check_id")})
    return f'{head[:-1]}, "data": {row["data"]}}}'


async def follow(database: Database, cursor: int, reader: Owner) -> AsyncIterator[Event]:
    """Every event after the cursor that the reader may see, for ever."""
    async for _ in database.notifications.ticks("events"):
        while True:
            async with database.transaction() as connection:
                found = await page(connection, cursor, reader)
            for one in found:
                cursor = one.cursor
                yield Event.model_validate_json(one.json)
            if len(found) < PAGE:
                break
