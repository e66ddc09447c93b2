"""Subscriptions, when each is due, and which of its entries have been seen."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from psycopg.types.json import Jsonb
from pydantic import BaseModel, Field, field_serializer

from claimstream.addresses import address_to_show
from claimstream.errors import Conflict
from claimstream.identity import feed_id
from claimstream.memory.evidence import statistics
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.schemas.desk import FeedKind, Health
from claimstream.schemas.fields import storable
from claimstream.schemas.statistics import TableOptions

TABLE_POLL_SECONDS = 6 * 3600


class Feed(BaseModel):
    id: str
    url: str
    """The address to fetch. It is written out without its password or key."""
    title: str
    poll_seconds: float
    health: Health
    last_success_at: datetime | None
    failures: int
    error: str | None
    transcribe: bool = False
    kind: FeedKind = "articles"
    served_at: str | None = Field(default=None, exclude=True)
    """A digest of the address that answered when it was added, after any redirects."""
    read_from: datetime | None = Field(default=None, exclude=True)
    read_until: datetime | None = Field(default=None, exclude=True)
    etag: str | None = Field(exclude=True)
    last_modified: str | None = Field(exclude=True)
    body_hash: str | None = Field(exclude=True)
    conditional_polls: int = Field(exclude=True)
    untrusted: list[str] = Field(exclude=True)
    table_options: TableOptions | None = Field(default=None, exclude=True)
    table_id: str | None = Field(default=None, exclude=True)

    @field_serializer("url")
    def _shown(self, url: str) -> str:
        return address_to_show(url)

    @property
    def kept_table(self) -> str | None:
        """The id of the statistical table that this subscription keeps up to date, if any."""
        options = self.table_options
        return self.table_id or (statistics.id_of(options) if options else None)


async def add(
    connection: Connection,
    url: str,
    title: str,
    poll_seconds: float,
    transcribe: bool | None = None,
    kind: FeedKind = "articles",
    served_at: str | None = None,
) -> Feed:
    """Subscribe to a feed. An existing one is polled again at once, even if it was marked gone.

    If `transcribe` is None, an existing feed keeps its setting.
    """
    (row,) = await fetch_all(
        connection,
        """insert into feeds as old (id, url, title, poll_seconds, transcribe, kind, served_at)
           values (coalesce((select min(id) from feeds where url = %(url)s and kind = %(kind)s),
                            %(id)s),
                   %(url)s, %(title)s, %(seconds)s, coalesce(%(transcribe)s, false), %(kind)s,
                   %(served_at)s)
           on conflict (id) do update
           set title = excluded.title, poll_seconds = excluded.poll_seconds, next_poll_at = now(),
               transcribe = coalesce(%(transcribe)s, old.transcribe),
               served_at = excluded.served_at,
               health = case old.health when 'gone' then 'new' else old.health end
           returning *""",
        {
            "id": feed_id(url if kind == "articles" else f"{url} {kind}"),
            "kind": kind,
            "served_at": served_at,
            "url": url,
            "title": title,
            "seconds": poll_seconds,
            "transcribe": transcribe,
        },
    )
    return Feed(**row)


async def add_table(connection: Connection, url: str, options: TableOptions, table_id: str) -> None:
    """Keep a table up to date from an address. A table has one address, which others may share."""
    old = await of_table(connection, table_id)
    await connection.execute(
        """insert into feeds as old (id, url, title, poll_seconds, table_options, table_id)
           values (%s, %s, %s, %s, %s, %s)
           on conflict (id) do update
           set url = excluded.url, title = excluded.title, table_options = excluded.table_options,
               table_id = excluded.table_id, body_hash = null, next_poll_at = now(),
               health = case old.health when 'gone' then 'new' else old.health end""",
        [
            old.id if old else feed_id(table_id),
            url,
            options.title,
            TABLE_POLL_SECONDS,
            Jsonb(options.model_dump(mode="json")),
            table_id,
        ],
    )


async def of_table(connection: Connection, table_id: str) -> Feed | None:
    return next(
        (feed for feed in await subscribed(connection) if feed.kept_table == table_id), None
    )


async def remove_table(connection: Connection, document_id: str) -> None:
    """End the subscriptions that keep a table up to date."""
    ids = [feed.id for feed in await subscribed(connection) if feed.kept_table == document_id]
    await connection.execute("delete from feeds where id = any(%s)", [ids])


async def remove(connection: Connection, url_or_id: str) -> bool:
    """Unsubscribe by id, or by an address, whole or as listed. Raises Conflict if it is shared."""
    known = await subscribed(connection)
    named = [feed for feed in known if url_or_id in (feed.id, feed.url)] or [
        feed for feed in known if address_to_show(feed.url) == url_or_id
    ]
    if len(named) > 1:
        ids = ", ".join(feed.id for feed in named)
        raise Conflict(f"{len(named)} subscriptions have that address: give an id ({ids})")
    if named:
        await connection.execute("delete from feeds where id = %s", [named[0].id])
    return bool(named)


async def subscribed(connection: Connection) -> list[Feed]:
    rows = await fetch_all(connection, "select * from feeds order by added_at, id")
    return [Feed(**row) for row in rows]


async def titles_and_addresses(connection: Connection) -> list[tuple[str, str]]:
    """Return each feed's title and address to show, if it is followed for its articles."""
    return [
        (feed.title, address_to_show(feed.url))
        for feed in await subscribed(connection)
        if feed.kind == "articles" and not feed.table_options
    ]


async def lease(
    connection: Connection, limit: int, seconds: float, being_polled: Collection[str]
) -> list[Feed]:
    """Take feeds that are due. Other pollers skip them until the lease runs out."""
    rows = await fetch_all(
        connection,
        """update feeds set next_poll_at = now() + make_interval(secs => %s)
           where id in (select id from feeds
                        where next_poll_at <= now() and health != 'gone' and id != all(%s::text[])
                        order by next_poll_at, id limit %s for update skip locked)
           returning *""",
        [seconds, list(being_polled), limit],
    )
    return [Feed(**row) for row in rows]


async def extend_lease(connection: Connection, feed: Feed, seconds: float) -> None:
    query = "update feeds set next_poll_at = now() + make_interval(secs => %s) where id = %s"
    await connection.execute(query, [seconds, feed.id])


async def exists(connection: Connection, feed: Feed) -> bool:
    return (await connection.execute("select from feeds where id = %s", [feed.id])).rowcount > 0


async def record_minute(connection: Connection, feed: Feed, minute: datetime) -> bool:
    """Widen the run of minutes that have been read, or begin another after a gap.

    Return False if the subscription was removed meanwhile.
    """
    updated = await connection.execute(
        """update feeds
           set read_from = case when %(minute)s <= read_until + interval '1 minute'
                                then least(read_from, %(minute)s) else %(minute)s end,
               read_until = greatest(read_until, %(minute)s)
           where id = %(id)s""",
        {"id": feed.id, "minute": minute},
    )
    return updated.rowcount > 0


async def seen(connection: Connection, feed: Feed, fingerprints: Sequence[str]) -> set[str]:
    rows = await fetch_all(
        connection,
        "select fingerprint from feed_entries where feed_id = %s and fingerprint = any(%s)",
        [feed.id, list(fingerprints)],
    )
    return {row["fingerprint"] for row in rows}


async def changed_often(
    connection: Connection, feed: Feed, times: int, lately: timedelta
) -> set[str]:
    """Return the ids of entries that have changed at least `times` times, the last one lately."""
    query = """select entry_id from feed_entries
               where feed_id = %s and changes >= %s and first_seen_at > now() - %s"""
    return {row["entry_id"] for row in await fetch_all(connection, query, [feed.id, times, lately])}


async def mark_seen(connection: Connection, feed: Feed, ids: Mapping[str, str | None]) -> None:
    """Record entries as seen. `ids` maps each fingerprint to its entry's id.

    An entry's earlier fingerprint is forgotten, so an edit that is reverted counts as a change.
    """
    await connection.execute(
        """with new as (select * from unnest(%(keys)s::text[], %(ids)s::text[]) _ (key, entry_id)),
           old as (delete from feed_entries
                   where feed_id = %(feed)s and entry_id = any(%(ids)s) returning entry_id, changes)
           insert into feed_entries (feed_id, fingerprint, entry_id, changes)
           select %(feed)s, key, entry_id, coalesce(changes + 1, 0)
           from new left join old using (entry_id) on conflict do nothing""",
        {"feed": feed.id, "keys": list(ids), "ids": list(ids.values())},
    )


async def record_success(connection: Connection, feed: Feed) -> bool:
    """Save what a poll learned of the feed. Return False if it was removed meanwhile."""
    updated = await connection.execute(
        """update feeds
           set url = %(url)s, title = %(title)s, etag = %(etag)s, last_modified = %(last_modified)s,
               body_hash = %(body_hash)s, conditional_polls = %(conditional_polls)s,
               untrusted = %(untrusted)s, health = 'ok', failures = 0, error = null,
               last_success_at = now(), next_poll_at = now() + make_interval(secs => poll_seconds)
           where id = %(id)s""",
        dict(feed),
    )
    return updated.rowcount > 0


async def record_failure(
    connection: Connection, feed: Feed, error: str, health: Health, retry_in: float
) -> None:
    await connection.execute(
        """update feeds
           set failures = failures + 1, error = %s, health = %s,
               next_poll_at = now() + make_interval(secs => %s)
           where id = %s""",
        [storable(error), health, retry_in, feed.id],
    )
