"""Live broadcasts, and their transcripts a sentence at a time."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

from psycopg.types.json import Jsonb

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.schemas.broadcasts import (
    Broadcast,
    BroadcastRequest,
    Caption,
    SpokenLine,
    Transcript,
)
from claimstream.schemas.fields import storable
from claimstream.schemas.verdicts import Match

_COLUMNS = "id as broadcast_id, title, url, transcribed, started_at, heard_at, ended"


class Progress(NamedTuple):
    broadcast: Broadcast
    requests: int
    unfinished: Caption | None
    lines: int


class StoredLine(NamedTuple):
    number: int
    caption: Caption
    is_read: bool


async def add(connection: Connection, wanted: BroadcastRequest) -> Broadcast:
    query = f"""insert into broadcasts (id, title, url, transcribed) values (%s, %s, %s, %s)
                returning {_COLUMNS}"""
    values = [uuid.uuid4().hex, wanted.title, wanted.url, wanted.transcribed]
    return Broadcast(**await fetch_one(connection, query, values))


async def listed(connection: Connection, limit: int, offset: int) -> list[Broadcast]:
    query = f"select {_COLUMNS} from broadcasts order by started_at desc limit %s offset %s"
    return [Broadcast(**row) for row in await fetch_all(connection, query, [limit, offset])]


async def remove(connection: Connection, broadcast_id: str) -> bool:
    query = "delete from broadcasts where id = %s"
    return (await connection.execute(query, [storable(broadcast_id)])).rowcount > 0


async def lock(connection: Connection, broadcast_id: str) -> Progress | None:
    query = f"select {_COLUMNS}, requests, unfinished from broadcasts where id = %s for update"
    rows = await fetch_all(connection, query, [storable(broadcast_id)])
    if not rows:
        return None
    (row,) = rows
    query = "select coalesce(max(number), 0) as lines from broadcast_lines where broadcast_id = %s"
    lines = (await fetch_one(connection, query, [broadcast_id]))["lines"]
    unfinished = row["unfinished"] and Caption(**row["unfinished"])
    return Progress(Broadcast(**row), row["requests"], unfinished, lines)


async def advance(connection: Connection, progress: Progress, captions: Sequence[Caption]) -> None:
    """Append sentences after line `progress.lines`, and save the broadcast's progress."""
    broadcast, unfinished = progress.broadcast, progress.unfinished
    await connection.execute(
        """update broadcasts set requests = %s, unfinished = %s, ended = %s, heard_at = now()
           where id = %s""",
        [
            progress.requests,
            unfinished and Jsonb(unfinished.model_dump()),
            broadcast.ended,
            broadcast.broadcast_id,
        ],
    )
    await connection.cursor().executemany(
        """insert into broadcast_lines (broadcast_id, number, text, at_seconds, speaker)
           values (%s, %s, %s, %s, %s)""",
        [
            (broadcast.broadcast_id, number, line.text, line.at_seconds, line.speaker)
            for number, line in enumerate(captions, start=progress.lines + 1)
        ],
    )


async def unread_lines(
    connection: Connection, broadcast_id: str, before: int, most: int
) -> list[StoredLine]:
    """Return the next `most` lines to search for claims, after `before` read lines as context."""
    rows = await fetch_all(
        connection,
        """select * from broadcast_lines
           where broadcast_id = %(id)s and number >= (
               select min(number) - %(before)s from broadcast_lines
               where broadcast_id = %(id)s and not is_read)
           order by number limit %(most)s""",
        {"id": broadcast_id, "before": before, "most": before + most},
    )
    return [StoredLine(row["number"], Caption(**row), row["is_read"]) for row in rows]


async def mark_read(
    connection: Connection,
    broadcast_id: str,
    number: int,
    check_id: str | None = None,
    fact_checks: Sequence[Match] = (),
) -> None:
    matches = Jsonb([match.model_dump(mode="json") for match in fact_checks])
    await connection.execute(
        """update broadcast_lines set is_read = true, check_id = %s, fact_checks = %s
           where broadcast_id = %s and number = %s""",
        [check_id, matches, broadcast_id, number],
    )


async def transcript(
    connection: Connection, broadcast_id: str, after: int | None, limit: int
) -> Transcript | None:
    """Return up to `limit` lines after line `after`, or the latest lines if `after` is None."""
    query = f"""select {_COLUMNS}, coalesce(unfinished ->> 'text', '') as unfinished
                from broadcasts where id = %s"""
    found = await fetch_all(connection, query, [storable(broadcast_id)])
    if not found:
        return None
    rows = await fetch_all(
        connection,
        """select line.*, verdict, error,
                  not is_read or (checks.id is not null and finished_at is null) as is_checking
           from broadcast_lines line
           left join checks on checks.id = check_id left join sightings using (check_id)
           where broadcast_id = %(id)s and number > coalesce(%(after)s, (
               select max(number) - %(limit)s from broadcast_lines where broadcast_id = %(id)s))
           order by number limit %(limit)s""",
        {"id": broadcast_id, "after": after, "limit": limit},
    )
    return Transcript(**found[0], lines=[SpokenLine(**row) for row in rows])
