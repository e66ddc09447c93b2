"""Hybrid search: BM25 and nearest vectors, fused by reciprocal rank."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from psycopg import sql

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work.events import VISIBLE, Owner
from claimstream.rules.stories.membership import EVENT_WINDOW
from claimstream.schemas.documents import Passage, Shelf
from claimstream.schemas.verdicts import Verdict

Vector = Sequence[float]

DEPTH = 50
"""How many passages each method offers to the fusion."""
RANK_OFFSET = 60

IS_CURRENT = """(verdict ->> 'review' is not null or exists (
    select from sightings join checks on checks.id = check_id
    where sightings.claim_id = claims.id and not retired))"""
"""SQL that is false for an unreviewed claim that no current check contains.

Such a claim's verdict is no longer kept up to date.
"""

CLAIM_WORDS = "words_of(claims.text || ' ' || coalesce(claims.reading, ''))"
"""SQL for a claim's words, spelled as in their index so that it is used. Match with `query_of`."""

POSTINGS = 12_000
"""The most postings that one search reads, so that its cost does not grow with the evidence."""
SHORTLIST = 200

_GAIN = """idf * frequency * (%(k1)s + 1)
    / (frequency + %(k1)s * (1 - %(b)s + %(b)s * terms / mean_terms))"""
# The postings of the query's rarest terms give a shortlist of passages. The commoner terms are then
# looked up for those passages only.
_BM25 = f"""
with weights as materialized (
    select term, holders, terms::float8 / greatest(passages, 1) as mean_terms,
           ln(1 + (passages::float8 - holders + 0.5) / (holders + 0.5)) as idf,
           greatest(0, %(postings)s + holders - sum(holders) over (order by holders, term)) as room
    from shelves join vocabulary using (shelf)
    where shelf = %(shelf)s
      and term = any(tsvector_to_array(to_tsvector('english', unaccented(%(query)s))))
), shortlist as (
    select passage_id, coalesce(sum({_GAIN}) filter (where room >= holders), 0) as score
    from weights, lateral (
        select passage_id, frequency, terms from postings
        where shelf = %(shelf)s and term = weights.term order by passage_id desc limit room) newest
    group by passage_id order by sum({_GAIN}) desc, passage_id limit %(shortlist)s
)
select passage_id, score + coalesce((
    select sum({_GAIN}) from weights, lateral (
        select frequency, terms from postings
        where shelf = %(shelf)s and term = weights.term and passage_id = shortlist.passage_id
        limit 1) held
    where room < holders), 0) as score
from shortlist order by score desc, passage_id limit %(limit)s
"""


def as_sql(vector: Vector) -> str:
    return json.dumps([round(value, 6) for value in vector])


def fuse(*rankings: Sequence[int]) -> list[int]:
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item in enumerate(ranking, start=1):
            scores[item] += 1 / (RANK_OFFSET + rank)
    return sorted(scores, key=lambda item: -scores[item])


async def is_empty(connection: Connection, shelf: Shelf) -> bool:
    query = "select from shelves where shelf = %s and passages > 0"
    return not await fetch_all(connection, query, [shelf])


async def by_words(
    connection: Connection, query: str, shelf: Shelf = "evidence"
) -> dict[int, float]:
    """BM25 scores by passage id, best first."""
    params = {"query": query, "shelf": shelf, "k1": 1.2, "b": 0.75, "limit": DEPTH}
    params |= {"postings": POSTINGS, "shortlist": SHORTLIST}
    return {row["passage_id"]: row["score"] for row in await fetch_all(connection, _BM25, params)}


async def by_meaning(
    connection: Connection, vector: Vector, shelf: Shelf = "evidence"
) -> list[int]:
    """Return the ids of the passages nearest to the vector, nearest first.

    An empty vector, which callers pass while the embedder is down, finds nothing.
    """
    if not vector:
        return []
    # ef_search is far above DEPTH, because otherwise a large index misses one near passage in 20.
    await connection.execute("set local hnsw.ef_search = 400")
    # The shelf is a literal, or a prepared plan could not use that shelf's index.
    query = sql.SQL("select id from passages where shelf = {} order by {} limit %s")
    rows = await fetch_all(connection, query.format(shelf, _distance(vector)), [DEPTH])
    return [row["id"] for row in rows]


async def passages(
    connection: Connection, query: str, vector: Vector, limit: int, shelf: Shelf = "evidence"
) -> list[Passage]:
    rankings = (
        list(await by_words(connection, query, shelf)),
        await by_meaning(connection, vector, shelf),
    )
    return await by_id(connection, fuse(*rankings)[:limit])


async def by_id(connection: Connection, passage_ids: Sequence[int]) -> list[Passage]:
    rows = await fetch_all(
        connection,
        """select passages.id as passage_id, document_id, url, source, title, published_at,
                  heading, passages.text, coalesce(tier, 'unknown') as tier, credit,
                  transcribed_from
           from unnest(%s::bigint[]) with ordinality ranked (id, rank)
           join passages using (id) join documents on documents.id = document_id
           left join sources using (source)
           order by rank""",
        [list(passage_ids)],
    )
    return [Passage(**row) for row in rows]


async def cosines(
    connection: Connection, vector: Vector, passage_ids: Sequence[int]
) -> dict[int, float]:
    if not vector:
        return {}
    query = sql.SQL("select id, 1 - ({}) as cosine from passages where id = any(%s)")
    rows = await fetch_all(connection, query.format(_distance(vector)), [list(passage_ids)])
    return {row["id"]: row["cosine"] for row in rows}


async def claims(
    connection: Connection, vector: Vector, viewer: Owner, limit: int, within: float
) -> list[Verdict]:
    """The latest verdicts on the nearest claims, up to a cosine distance."""
    query = sql.SQL(
        """select verdict from claims
           join verdicts on claim_id = id and verdicts.revision = claims.revision
           where {visible} and {distance} <= %(within)s and {current}
           order by ({distance}) {exact} limit %(limit)s"""
    ).format(
        visible=sql.SQL(VISIBLE),
        distance=_distance(vector),
        current=sql.SQL(IS_CURRENT),
        # "+ 0" keeps the planner off the vector index for a private viewer. The index would return
        # the nearest claims of all owners, of which few or none are this viewer's.
        exact=sql.SQL("+ 0" if viewer.private else ""),
    )
    rows = await fetch_all(connection, query, {"within": within, "limit": limit} | viewer.params)
    return [Verdict(**row["verdict"]) for row in rows]


async def claims_by_words(
    connection: Connection, query: str, viewer: Owner, limit: int
) -> list[Verdict]:
    """The latest verdicts on the newest claims that have all the words."""
    # The matches are materialised first. Otherwise the planner may walk all claims by date and
    # compute the words of each.
    statement = f"""
        with having_them as materialized (
            select id, created_at, revision, owner, private from claims
            where {CLAIM_WORDS} @@ query_of(%(query)s))
        select verdict from (select * from having_them where {VISIBLE}
                             order by created_at desc) claims
        join verdicts on claim_id = id and verdicts.revision = claims.revision
        where {IS_CURRENT} order by claims.created_at desc limit %(limit)s"""
    params = {"query": query, "limit": limit} | viewer.params
    rows = await (await connection.execute(statement, params, prepare=False)).fetchall()
    return [Verdict(**row["verdict"]) for row in rows]


async def stems(connection: Connection, query: str) -> list[str]:
    row = await fetch_one(connection, "select tsvector_to_array(stems_of(%s)) as stems", [query])
    return [re.sub(r"^acronym(\w+)q$", r"\1", stem) for stem in row["stems"]]


async def wordings(
    connection: Connection, claim_id: str, vector: Vector, within: float
) -> list[tuple[str, str]]:
    """Return the text and cluster of the nearest claims whose cluster a new claim may join."""
    query = sql.SQL(
        """select text, cluster from (
               select coalesce(reading, text) as text, cluster, owner, private, occasion,
                      {distance} as distance
               from claims order by {distance} limit 10) nearest
           where distance <= %s and exists (
               select from claims new where id = %s and embedding is null
               and new.private = nearest.private and (not private or new.owner = nearest.owner)
               and (new.occasion - nearest.occasion between -%s and %s) is not false)"""
    ).format(distance=_distance(vector))
    rows = await fetch_all(connection, query, [within, claim_id, EVENT_WINDOW, EVENT_WINDOW])
    return [(row["text"], row["cluster"]) for row in rows]


async def has_newer(connection: Connection, claim_id: str, mark: int, within: float) -> bool:
    """Whether a passage near the claim, by cosine distance, was indexed after the mark."""
    row = await fetch_one(
        connection,
        """select exists (
               select from passages, claims
               where claims.id = %s and mark > %s
                 and passages.embedding <=> claims.embedding <= %s) as found""",
        [claim_id, mark, within],
    )
    return bool(row["found"])


def _distance(vector: Vector) -> sql.Composed:
    # The cast must be spelled as in the index, or the index is not used.
    return sql.SQL("embedding::halfvec({0}) <=> {1}::halfvec({0})").format(
        len(vector), as_sql(vector)
    )
