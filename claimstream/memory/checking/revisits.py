"""Watched claims that are due to be checked again, because the evidence has changed."""

from collections.abc import Collection, Sequence

from psycopg import sql
from psycopg.rows import DictRow

from claimstream.memory.checking.claim_search import CLAIM_WORDS
from claimstream.memory.checking.comparisons import EXCLUDED_FOR_CLAIM
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work import outbox
from claimstream.rules.verdict.reopening import Neighbour
from claimstream.schemas.documents import Passage
from claimstream.schemas.tasks import ClaimTask

URGENT = 5
"""The most revisits that may be in the interactive lane at once.

Only claims that have had an interactive check are eligible.
"""


async def queue(
    connection: Connection, claim_ids: Collection[str], mark: int, waiting: Collection[str] = ()
) -> None:
    """Queue a revisit of each claim, which must see the evidence up to `mark`.

    The claims in `waiting` are queued too, but enter the stages only when `admit` finds room.
    A claim that is already in the stages gets no second task. Its mark is raised instead, so that
    `finish` refuses a run that began too early.
    """
    await connection.execute(
        """insert into revisits as old (claim_id, mark, lane, waiting_since)
           select id, %s, 'background', now() from claims where id = any(%s) order by id
           on conflict (claim_id) do update set mark = greatest(old.mark, excluded.mark)""",
        [mark, [*claim_ids, *waiting]],
    )
    await _start(connection, claim_ids, URGENT)


async def admit(connection: Connection, room: int) -> None:
    """Start the revisits that have waited longest, until `room` revisits are in the stages."""
    rows = await fetch_all(
        connection,
        """select claim_id from revisits where waiting_since is not null order by waiting_since
           limit greatest(0, %s - (select count(*) from revisits where waiting_since is null))
           for update skip locked""",
        [room],
    )
    await _start(connection, [row["claim_id"] for row in rows], 0)


async def _start(connection: Connection, claim_ids: Collection[str], urgent: int) -> None:
    """Send those of the revisits that are waiting to the stages. The caller has locked them."""
    if not claim_ids:
        return
    rows = await fetch_all(
        connection,
        """with chosen as (
               select id, text,
                      exists (select from sightings join checks on checks.id = check_id
                              where claim_id = claims.id and checks.lane = 'interactive') as asked
               from claims join revisits on claim_id = id
               where id = any(%(ids)s) and waiting_since is not null
           ), laned as (
               select id, text,
                      case when asked and row_number() over (partition by asked) <= %(urgent)s
                               - (select count(*) from revisits where lane = 'interactive')
                           then 'interactive' else 'background' end as lane
               from chosen)
           update revisits set waiting_since = null, lane = laned.lane from laned
           where claim_id = id returning claim_id, revisits.lane, text""",
        {"ids": list(claim_ids), "urgent": urgent},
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
    query = """select claim_id, lane, text from revisits join claims on id = claim_id
               where waiting_since is null"""
    return [ClaimTask(**row) for row in await fetch_all(connection, query)]


async def near(
    connection: Connection, passage: Passage, within: float, limit: int | None
) -> dict[int, Neighbour]:
    """Return the watched claims within a cosine distance that have not seen the passage.

    Each is under its place among all the nearest, from 1. With a `limit` on those places the index
    is used, and without one every claim is compared.
    """
    found = await fetch_all(
        connection,
        "select embedding, vector_dims(embedding) as length, mark from passages where id = %s",
        [passage.passage_id],
    )
    if not found:
        return {}
    setting = ("hnsw.ef_search", str(limit)) if limit else ("enable_indexscan", "off")
    await connection.execute("select set_config(%s, %s, true)", setting)
    query = sql.SQL(
        """select id, text, distance, least_relevance, place from (
               select *, row_number() over (order by distance) as place from (
                   select id, coalesce(reading, text) as text, least_relevance, searched_mark,
                          occasion, embedding::halfvec({length}) <=> {embedding}::halfvec({length})
                          as distance
                   from claims where not resting order by distance limit %s) nearest) claims
           where distance <= %s and searched_mark < {mark} and not {beyond}"""
    ).format(**found[0], beyond=sql.SQL(EXCLUDED_FOR_CLAIM.format(document="%s")))
    rows = await fetch_all(connection, query, [limit, within, passage.document_id])
    return {row["place"]: _neighbour(row, passage) for row in rows}


async def sharing_words(connection: Connection, passage: Passage) -> list[Neighbour]:
    """Return the watched claims that have two of a passage's adjacent words, and have not seen it.

    A passage on several subjects is near none of them in meaning.
    """
    query = f"""
        with pairs as (
            select stem || ' & ' || lead(stem) over (order by place) as pair
            from unnest(stems_of(%(text)s)), unnest(positions) place,
                 cast(array_to_tsvector(array[lexeme]) as text) stem
        ), sharing as materialized (
            select id, coalesce(reading, text) as text, least_relevance, embedding, occasion,
                   searched_mark
            from claims where not resting and embedding is not null and {CLAIM_WORDS} @@ (
                select string_agg(distinct pair, ' | ')::tsquery from pairs))
        select claims.id, claims.text, least_relevance,
               claims.embedding <=> passages.embedding as distance
        from sharing claims, passages
        where passages.id = %(id)s and searched_mark < passages.mark
          and not {EXCLUDED_FOR_CLAIM.format(document="passages.document_id")}"""
    rows = await fetch_all(connection, query, {"text": passage.titled, "id": passage.passage_id})
    return [_neighbour(row, passage) for row in rows]


def _neighbour(row: DictRow, passage: Passage) -> Neighbour:
    return Neighbour(
        row["id"], row["text"], passage.titled, row["distance"], row["least_relevance"]
    )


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
