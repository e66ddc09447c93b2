"""What the operator has said of each source, and which of a verdict's may still be cited."""

from collections.abc import AsyncIterable, AsyncIterator, Collection, Sequence
from typing import NamedTuple

from claimstream.errors import BadInput
from claimstream.identity import fact_check_document_id, source_of
from claimstream.memory.checking import comparisons, revisits
from claimstream.memory.evidence import documents, passages
from claimstream.memory.postgres.database import Connection, Database, fetch_all
from claimstream.rules.verdict import revision
from claimstream.schemas.desk import Source, SourceSettings
from claimstream.schemas.fields import storable
from claimstream.schemas.verdicts import Finding, Tier, Verdict


async def update(connection: Connection, name: str, wanted: SourceSettings) -> Source:
    """Change a source's settings, and check again the verdicts that rest on it.

    `name` is a domain or any address in it. Raises BadInput if it is neither.
    """
    source = source_of(storable(name if "://" in name else f"//{name}"))
    if not source or len(source) > 253:
        raise BadInput(f"{name[:100]!r} is not a domain, such as example.org")
    mark = await passages.advance(connection)
    await connection.execute("insert into sources values (%s) on conflict do nothing", [source])
    (old,) = await listed(connection, [source])
    new = old.model_copy(update=wanted.model_dump(exclude_none=True))
    await connection.execute(
        "update sources set tier = %(tier)s, watch_only = %(watch_only)s where source = %(source)s",
        dict(new),
    )
    rows = await fetch_all(connection, "select id from documents where source = %s", [source])
    ids = [row["id"] for row in rows]
    if new.watch_only != old.watch_only:
        await documents.index_again(connection, ids)
    elif new.tier != old.tier:
        await revisits.queue_citing(connection, ids, mark)
        await comparisons.queue_citing(connection, ids)
    return new


async def of_tier(connection: Connection, tier: Tier) -> set[str]:
    rows = await fetch_all(connection, "select source from sources where tier = %s", [tier])
    return {row["source"] for row in rows}


async def listed(connection: Connection, only: Sequence[str] | None = None) -> list[Source]:
    """Each source that has documents or settings, the largest first."""
    rows = await fetch_all(
        connection,
        """select source, coalesce(tier, 'unknown') as tier,
                  coalesce(watch_only, false) as watch_only, coalesce(count, 0) as documents
           from sources full join (
               select source, count(*) from documents
               where source is not null and state != 'withdrawn' group by source) stored
               using (source)
           where %(only)s::text[] is null or source = any(%(only)s)
           order by documents desc, source""",
        {"only": only and list(only)},
    )
    return [Source(**row) for row in rows]


async def withdrawn(connection: Connection, ids: Collection[str]) -> set[str]:
    """Return the cited ids whose document is withdrawn, or whose source is watch-only."""
    if not ids:
        return set()
    rows = await fetch_all(
        connection,
        """select cited from unnest(%s::text[]) cited
           join documents on id in (cited, %s || cited) left join sources using (source)
           group by cited having bool_and(state = 'withdrawn' or watch_only is true)""",
        [list(ids), fact_check_document_id("")],
    )
    return {row["cited"] for row in rows}


async def drops_withdrawn(connection: Connection, old: Finding, new: Finding) -> bool:
    """Whether the new finding no longer cites a withdrawn source that the old one does."""
    return bool(await withdrawn(connection, revision.cited(old) - revision.cited(new)))


async def to_publish(connection: Connection, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Return the verdicts without withdrawn sources, which they keep until they are revised."""
    gone = await withdrawn(connection, set().union(*map(revision.cited, verdicts)))
    return [revision.to_publish(verdict, gone) for verdict in verdicts]


async def pages_to_publish(
    database: Database, pages: AsyncIterable[Sequence[Verdict]]
) -> AsyncIterator[list[Verdict]]:
    async for page in pages:
        async with database.autocommit() as connection:
            verdicts = await to_publish(connection, page)
        yield verdicts


class Rating(NamedTuple):
    words: str | None
    vouched: bool
    tier: Tier | None
    """None if the operator has said nothing of its source."""


async def ratings_of(connection: Connection, ids: Sequence[str]) -> dict[str, Rating]:
    query = """select id, rating, vouched, tier from documents left join sources using (source)
               where id = any(%s)"""
    rows = await fetch_all(connection, query, [list(ids)])
    return {row["id"]: Rating(row["rating"], row["vouched"], row["tier"]) for row in rows}
