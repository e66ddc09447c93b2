"""Each claim's vector, and its cluster: the wordings of one fact."""

import uuid
from collections.abc import Sequence

from psycopg import sql

from claimstream.memory.evidence.search import Vector, as_sql, distance_to
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.rules.stories.membership import EVENT_WINDOW

_APART = "apart:"
"""The prefix of a cluster that an editor has split off, and that only an editor may merge."""


async def has_embedding(connection: Connection, claim_id: str) -> bool:
    """Return whether the claim has its embedding, and so has been put in a cluster."""
    query = "select from claims where id = %s and embedding is not null"
    return bool(await fetch_all(connection, query, [claim_id]))


async def save_embedding(
    connection: Connection, claim_id: str, vector: Vector, cluster: str | None
) -> None:
    await connection.execute(
        """update claims set embedding = %s::halfvec, cluster = coalesce(%s, cluster)
           where id = %s and embedding is null""",
        [as_sql(vector), cluster, claim_id],
    )


async def cosines(
    connection: Connection, claim_ids: Sequence[str], others: Sequence[str]
) -> dict[tuple[str, str], float]:
    rows = await fetch_all(
        connection,
        """select claims.id, other.id as other, 1 - (claims.embedding <=> other.embedding) as cosine
           from claims, claims other where claims.id = any(%s) and other.id = any(%s)""",
        [list(claim_ids), list(others)],
    )
    return {(row["id"], row["other"]): row["cosine"] or 0 for row in rows}


async def merge(
    connection: Connection, claim_ids: Sequence[str], *, by_editor: bool = False
) -> None:
    """Put these claims, and all their other wordings, into one cluster."""
    await connection.execute(
        """with merged as (select distinct cluster from claims
                           where id = any(%s) and (%s or not starts_with(cluster, %s)))
           update claims set cluster = (select min(cluster) from merged) where id in (
               select id from claims where cluster in (table merged)
               order by id for no key update)""",
        [list(claim_ids), by_editor, _APART],
    )


async def of_claims(connection: Connection, claim_ids: Sequence[str]) -> dict[str, str]:
    query = "select id, cluster from claims where id = any(%s)"
    return {row["id"]: row["cluster"] for row in await fetch_all(connection, query, [claim_ids])}


async def leave(connection: Connection, claim_id: str) -> None:
    """Give the claim a cluster of its own, unless an editor has chosen the one that it is in."""
    query = "update claims set cluster = %s where id = %s and not starts_with(cluster, %s)"
    await connection.execute(query, [uuid.uuid4().hex, claim_id, _APART])


async def set_apart(connection: Connection, claim_id: str) -> None:
    cluster = f"{_APART}{uuid.uuid4().hex}"
    await connection.execute("update claims set cluster = %s where id = %s", [cluster, claim_id])


async def nearest(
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
    ).format(distance=distance_to(vector))
    rows = await fetch_all(connection, query, [within, claim_id, EVENT_WINDOW, EVENT_WINDOW])
    return [(row["text"], row["cluster"]) for row in rows]
