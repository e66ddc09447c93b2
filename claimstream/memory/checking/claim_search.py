"""Finds the latest verdicts: by meaning, by words, or all in turn."""

import re
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from psycopg import sql

from claimstream.memory.evidence.search import Vector, distance_to
from claimstream.memory.postgres.database import Connection, Database, fetch_all, fetch_one
from claimstream.memory.work.events import VISIBLE, Owner
from claimstream.schemas.verdicts import Verdict

IS_CURRENT = """(verdict ->> 'review' is not null or exists (
    select from sightings join checks on checks.id = check_id
    where sightings.claim_id = claims.id and not retired))"""
"""SQL that is false for an unreviewed claim that no current check contains.

Such a claim's verdict is no longer kept up to date.
"""

CLAIM_WORDS = "words_of(claims.text || ' ' || coalesce(claims.reading, ''))"
"""SQL for a claim's words, spelled as in their index so that it is used. Match with `query_of`."""

VERDICTS_AT_ONCE = 100


async def verdicts_by_meaning(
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
        distance=distance_to(vector),
        current=sql.SQL(IS_CURRENT),
        # "+ 0" keeps the planner off the vector index for a private viewer. The index would return
        # the nearest claims of all owners, of which few or none are this viewer's.
        exact=sql.SQL("+ 0" if viewer.private else ""),
    )
    rows = await fetch_all(connection, query, {"within": within, "limit": limit} | viewer.params)
    return [Verdict(**row["verdict"]) for row in rows]


async def verdicts_by_words(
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


async def latest_verdicts(database: Database, viewer: Owner) -> AsyncIterator[list[Verdict]]:
    """Yield the latest verdicts that the viewer may see, in pages, oldest claim first.

    No connection is held between pages.
    """
    after = {"created_at": datetime.fromtimestamp(0, UTC), "id": ""}
    while True:
        async with database.autocommit() as connection:
            rows = await fetch_all(
                connection,
                f"""select claims.created_at, id, verdict from claims
                    join verdicts on claim_id = id and verdicts.revision = claims.revision
                    where {VISIBLE} and {IS_CURRENT}
                      and (claims.created_at, id) > (%(created_at)s, %(id)s)
                    order by claims.created_at, id limit {VERDICTS_AT_ONCE}""",
                viewer.params | after,
            )
        if not rows:
            return
        after = {name: rows[-1][name] for name in after}
        yield [Verdict(**row["verdict"]) for row in rows]
