"""Hybrid search: BM25 and nearest vectors, fused by reciprocal rank."""

import json
from collections import defaultdict
from collections.abc import Sequence

from psycopg import sql

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.schemas.documents import Passage, Shelf

Vector = Sequence[float]

DEPTH = 50
"""How many passages each method offers to the fusion."""
RANK_OFFSET = 60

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
    rows = await fetch_all(connection, query.format(shelf, distance_to(vector)), [DEPTH])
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
    rows = await fetch_all(connection, query.format(distance_to(vector)), [list(passage_ids)])
    return {row["id"]: row["cosine"] for row in rows}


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


def distance_to(vector: Vector) -> sql.Composed:
    # The cast must be spelled as in the index, or the index is not used.
    return sql.SQL("embedding::halfvec({0}) <=> {1}::halfvec({0})").format(
        len(vector), as_sql(vector)
    )
