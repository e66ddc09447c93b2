"""Which of a verdict's sources may still be cited, and whose ratings they carry."""

from collections.abc import AsyncIterable, AsyncIterator, Collection, Sequence
from typing import NamedTuple

from claimstream.identity import fact_check_document_id
from claimstream.memory.postgres.database import Connection, Database, fetch_all
from claimstream.rules.verdict import revision
from claimstream.schemas.verdicts import Finding, Tier, Verdict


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
