"""Watched claims that are due to be checked again, because the evidence has changed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from psycopg import sql

from claimstream.memory.checking.comparisons import EXCLUDED_FOR_CLAIM
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work import outbox
from claimstream.schemas.tasks import ClaimTask

URGENT = 5
"""The most revisits that may be in the interactive lane at once.

Only claims that have had an interactive check are eligible.
"""
NEAREST = 200


@dataclass(frozen=True)
class WatchedClaim:
    """A watched claim near a new passage."""

    id: str
    text: str
    least_relevance: float
    """What a passage must score to earn the claim a revisit."""
    distance: float


async def queue(connection: Connection, claim_ids: Collection[str], mark: int) -> None:
    """Queue a revisit of each claim, which must see the evidence up to `mark`.

    A claim that is already queued gets no second task. Its mark is raised instead, so that `finish`
    refuses a run that began too early.
    """
    rows = await fetch_all(
        connection,
        """with chosen as (
               select id, exists (select from sightings join checks on checks.id = check_id
                                  where claim_id = claims.id and lane = 'interactive') as asked
               from claims where id = any(%(ids)s)
           ), queued as (
               insert into revisits as old (claim_id, mark, lane)
               select id, %(mark)s,
                      case when asked and row_number() over (partition by asked) <= %(urgent)s
                               - (select count(*) from revisits where lane = 'interactive')
                           then 'interactive' else 'background' end
               from chosen order by id
               on conflict (claim_id) do update set mark = greatest(old.mark, excluded.mark)
               returning claim_id, lane, xmax = 0 as new)
           select claim_id, lane, text from queued join claims on id = claim_id where new""",
        {"ids": list(claim_ids), "mark": mark, "urgent": URGENT},
    )
    await outbox.put(connection, [outbox.Message.of(ClaimTask(**row)) for row in rows])


async def queue_citing(connection: Connection, document_ids: Sequence[str], mark: int) -> None:
    """Queue a revisit of each watched claim whose latest run read one of the documents."""
    rows = await fetch_all(
        connection,
        """select distinct claim_id from citations join claims on id = claim_id
           where document_id = any(%s) and searched_mark is not null""",
        [list(document_ids)],
    )
    await queue(connection, [row["claim_id"] for row in rows], mark)


async def in_all_wordings(connection: Connection, claim_ids: Collection[str]) -> list[str]:
    """Return the ids of the watched claims that share a cluster with these, or with their texts."""
    rows = await fetch_all(
        connection,
        """select other.id from claims join claims copy on lower(copy.text) = lower(claims.text)
           join claims other on other.cluster = copy.cluster
           where claims.id = any(%s) and other.searched_mark is not null and not other.resting
           group by other.id""",
        [list(claim_ids)],
    )
    return [row["id"] for row in rows]


async def is_queued(connection: Connection, claim_id: str) -> bool:
    return bool(await fetch_all(connection, "select from revisits where claim_id = %s", [claim_id]))


async def finish(connection: Connection, claim_id: str, mark: int | None = None) -> bool:
    """End a revisit whose run saw the evidence up to `mark`. With no mark, end it regardless.

    Return False if the revisit stays queued, because it needs newer evidence than the run saw.
    """
    await connection.execute(
        "delete from revisits where claim_id = %s and mark <= coalesce(%s, mark)", [claim_id, mark]
    )
    return not await is_queued(connection, claim_id)


async def unfinished(connection: Connection) -> list[ClaimTask]:
    query = "select claim_id, lane, text from revisits join claims on id = claim_id"
    return [ClaimTask(**row) for row in await fetch_all(connection, query)]


async def near(connection: Connection, passage_id: int, within: float) -> list[WatchedClaim]:
    """Return the watched claims within a cosine distance that have not seen the passage.

    The nearest come first.
    """
    found = await fetch_all(
        connection,
        """select embedding, vector_dims(embedding) as length, mark, document_id as document
           from passages where id = %s""",
        [passage_id],
    )
    if not found:
        return []
    await connection.execute(sql.SQL("set local hnsw.ef_search = {}").format(NEAREST))
    query = sql.SQL(
        """select id, text, bar as least_relevance, distance from (
               select id, coalesce(reading, text) as text, bar, searched_mark, occasion,
                      embedding::halfvec({length}) <=> {embedding}::halfvec({length}) as distance
               from claims where not resting order by distance limit %s) claims
           where distance <= %s and searched_mark < {mark} and not {beyond}
           order by distance"""
    ).format(**found[0], beyond=sql.SQL(EXCLUDED_FOR_CLAIM.format(document="%s")))
    rows = await fetch_all(connection, query, [NEAREST, within, found[0]["document"]])
    return [WatchedClaim(**row) for row in rows]


async def awaited(connection: Connection) -> set[str]:
    """Return the models that were unavailable in some claim's latest run."""
    query = "select distinct unnest(missing) as name from claims where missing != '{}'"
    return {row["name"] for row in await fetch_all(connection, query)}


async def queue_awaiting(connection: Connection, models: Collection[str]) -> None:
    """Queue a revisit of each claim whose latest run lacked one of these models."""
    rows = await fetch_all(
        connection,
        """update claims set missing = '{}' where id in (
               select id from claims where missing != '{}' and missing && %s
               order by id for no key update)
           returning id""",
        [list(models)],
    )
    await queue(connection, [row["id"] for row in rows], 0)
