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

VISIBLE = "case when private then owner = %(viewer)s else not %(is_reader)s end"
"""`Owner.sees` as an SQL condition. Its parameters come from the viewer's `Owner.params`."""


@dataclass(frozen=True)
class Owner:
    name: str
    private: bool

    def sees(self, other: "Owner") -> bool:
        """Return whether this owner may see the other's work.

        Private work is visible only to its owner, and public work only to owners who are not
        private.
        """
        return other.name == self.name if other.private else not self.private

    @property
    def sender(self) -> str:
        """Whose share of the workers the owner's files are read in. The anonymous have one."""
        return ANONYMOUS if self.name.startswith(ANONYMOUS) else self.name

    @property
    def params(self) -> dict[str, object]:
        return {"viewer": self.name, "is_reader": self.private}


OPERATOR = Owner("operator", private=False)
ANONYMOUS = "anonymous:"
"""The prefix of the name of an owner who has no account."""


@dataclass(frozen=True)
class Logged:
    cursor: int
    owner: Owner
    asked: bool
    """Whether a person asked for the event's check, rather than a feed or a topic."""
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
    """Return the cursor to read after, which is the end of the log if none is given.

    Raises BadInput if the cursor's events have been pruned, or if it is beyond the end of the log.
    """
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
    connection: Connection, cursor: int, viewer: Owner | None, *, feeds: bool = True
) -> list[Logged]:
    """Return the next events that the viewer may see, or everyone's if the viewer is None."""
    rows = await fetch_all(
        connection,
        f"""select cursor, type, check_id, data::text, owner, private, origin from events
            where cursor > %(cursor)s and {VISIBLE if viewer else "true"}
              and (%(feeds)s or origin = 'person')
            order by cursor limit {PAGE}""",
        {"cursor": cursor, "feeds": feeds} | (viewer.params if viewer else {}),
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
    """Serialise an event without parsing its data, since one revision may bring thousands."""
    head = json.dumps({name: row[name] for name in ("cursor", "type", "check_id")})
    return f'{head[:-1]}, "data": {row["data"]}}}'


async def follow(database: Database, cursor: int, viewer: Owner) -> AsyncIterator[Event]:
    """Every event after the cursor that the viewer may see, for ever."""
    async for _ in database.notifications.ticks("events"):
        while True:
            async with database.transaction() as connection:
                found = await page(connection, cursor, viewer)
            for logged in found:
                cursor = logged.cursor
                yield Event.model_validate_json(logged.json)
            if len(found) < PAGE:
                break
