"""Subscriptions, when each is due, and which of its entries have been seen."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel

from claimstream.identity import digest
from claimstream.memory.database import Connection, fetch_all
from claimstream.schemas.fields import storable


class Feed(BaseModel):
    id: str
    url: str
    title: str
    poll_seconds: float
    etag: str | None
    last_modified: str | None
    last_success_at: datetime | None
    failures: int
    error: str | None


async def add(connection: Connection, url: str, title: str, poll_seconds: float) -> Feed:
    (row,) = await fetch_all(
        connection,
        """insert into feeds (id, url, title, poll_seconds) values (%s, %s, %s, %s)
           on conflict (id) do update
           set title = excluded.title, poll_seconds = excluded.poll_seconds, next_poll_at = now()
           returning *""",
        [digest("feed", url)[:12], url, title, poll_seconds],
    )
    return Feed(**row)


async def remove(connection: Connection, url_or_id: str) -> bool:
    query = "delete from feeds where %s in (id, url)"
    return (await connection.execute(query, [storable(url_or_id)])).rowcount > 0


async def subscribed(connection: Connection) -> list[Feed]:
    rows = await fetch_all(connection, "select * from feeds order by added_at")
    return [Feed(**row) for row in rows]


async def lease(connection: Connection, limit: int, seconds: float) -> list[Feed]:
    """Take feeds that are due. Other pollers skip them until the lease runs out."""
    rows = await fetch_all(
        connection,
        """update feeds set next_poll_at = now() + make_interval(secs => %s)
           where id in (select id from feeds where next_poll_at <= now()
                        order by next_poll_at limit %s for update skip locked)
           returning *""",
        [seconds, limit],
    )
    return [Feed(**row) for row in rows]


async def seen(connection: Connection, feed: Feed, fingerprints: Sequence[str]) -> set[str]:
    rows = await fetch_all(
        connection,
        "select fingerprint from feed_entries where feed_id = %s and fingerprint = any(%s)",
        [feed.id, list(fingerprints)],
    )
    return {row["fingerprint"] for row in rows}


async def record_success(connection: Connection, feed: Feed, fingerprints: Sequence[str]) -> bool:
    """Save the feed's validators and new entries. Return False if it was removed meanwhile."""
    updated = await connection.execute(
        """update feeds
           set etag = %(etag)s, last_modified = %(last_modified)s, failures = 0, error = null,
               last_success_at = now(), next_poll_at = now() + make_interval(secs => poll_seconds)
           where id = %(id)s""",
        dict(feed),
    )
    if updated.rowcount:
        await connection.execute(
            "insert into feed_entries select %s, unnest(%s::text[]) on conflict do nothing",
            [feed.id, list(fingerprints)],
        )
    return updated.rowcount > 0


async def record_failure(connection: Connection, feed: Feed, error: str, retry_in: float) -> None:
    await connection.execute(
        """update feeds
           set failures = failures + 1, error = %s, next_poll_at = now() + make_interval(secs => %s)
           where id = %s""",
        [storable(error), retry_in, feed.id],
    )
