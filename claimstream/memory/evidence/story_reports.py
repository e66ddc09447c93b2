"""The reports that make up each story."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from psycopg import sql

from claimstream.memory.evidence.search import as_sql
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.rules.stories import membership
from claimstream.rules.stories.membership import Neighbour, Opening
from claimstream.schemas.readings import Peer

NEAREST = 30
MOST_SEARCHED = 20_000
"""Only this many of the newest live reports are searched, so that matching has a bounded cost."""
MOST_LOADED = 40
"""The most reports with which one article is compared, however large its story grows."""

_LIVE = {
    "story_reports": ("joined_at", "true"),
    "comparisons": ("created_at", "story_id is null and embedding is not null"),
}
_NEIGHBOURS = """
    select id, coalesce(story_id, id) as story_id, embedding::real[], names, figures, published_at
    from (select id, story_id, embedding, names, figures, published_at from {table}
          where {wanted} and (
              published_at between %(at)s::timestamptz - %(apart)s
                               and %(at)s::timestamptz + %(apart)s
              or (published_at is null or %(at)s::timestamptz is null)
                 and {arrived} > now() - %(live)s)
          order by {arrived} desc limit {most}) live
    order by live.embedding <=> %(embedding)s::halfvec, id limit {nearest}"""


class Analysis(NamedTuple):
    """A report's analysed sentences as JSON, and their vectors in half precision."""

    sentences: bytes
    vectors: bytes


async def lock(connection: Connection, *, shared: bool = False) -> None:
    """Lock the stories until the transaction ends.

    Without it, a report that joins a story and an article that looks for one could miss each other.
    """
    kind = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    await connection.execute(f"select {kind}(hashtext('claimstream stories'))")


async def reports_near(connection: Connection, opening: Opening) -> list[Neighbour]:
    return await _neighbours(connection, "story_reports", opening)


async def storyless_articles_near(connection: Connection, opening: Opening) -> list[Neighbour]:
    """Return the checked articles that have no story. Each one's `story_id` is its own id."""
    return await _neighbours(connection, "comparisons", opening)


async def _neighbours(connection: Connection, table: str, opening: Opening) -> list[Neighbour]:
    arrived, wanted = _LIVE[table]
    query = sql.SQL(_NEIGHBOURS).format(
        table=sql.Identifier(table),
        arrived=sql.Identifier(arrived),
        wanted=sql.SQL(wanted),
        most=MOST_SEARCHED,
        nearest=NEAREST,
    )
    params = {
        "embedding": as_sql(opening.embedding),
        "at": opening.published_at,
        "apart": membership.EVENT_WINDOW,
        "live": membership.LIVE,
    }
    return [Neighbour(**row) for row in await fetch_all(connection, query, params)]


async def story_of(connection: Connection, document_id: str | None) -> str | None:
    query = "select story_id from story_reports where id = %s"
    return next(
        (row["story_id"] for row in await fetch_all(connection, query, [document_id])), None
    )


async def add_report(
    connection: Connection,
    story_id: str,
    document_id: str,
    opening: Opening,
    group: str,
    *,
    is_copy: bool,
) -> None:
    await _open(connection, story_id)
    await connection.execute(
        """insert into story_reports
               (id, story_id, embedding, names, figures, published_at, source_group, is_copy)
           values (%s, %s, %s::halfvec, %s, %s, %s, %s, %s)
           on conflict (id) do update
           set embedding = excluded.embedding, names = excluded.names, is_copy = excluded.is_copy,
               published_at = excluded.published_at, source_group = excluded.source_group,
               figures = excluded.figures, sentences = null, vectors = null, analysed_as = null""",
        [
            document_id,
            story_id,
            as_sql(opening.embedding),
            opening.names,
            opening.figures,
            opening.published_at,
            group,
            is_copy,
        ],
    )


async def move(connection: Connection, document_id: str, story_id: str) -> None:
    """Put a report, with its checks, into the story that an editor has chosen, which may be new."""
    await _open(connection, story_id)
    params = {"document": document_id, "story": story_id}
    for step in (
        """update stories set is_arranged = true
           where id in (%(story)s, (select story_id from story_reports where id = %(document)s))""",
        # A copy that stays behind takes the place of its original.
        """update story_reports set is_copy = false where (story_id, source_group) in (
               select story_id, source_group from story_reports where id = %(document)s)""",
        "update story_reports set story_id = %(story)s where id = %(document)s",
        """update comparisons set story_id = %(story)s, story_size = 0
           where id in (select id from checks where document_id = %(document)s)""",
    ):
        await connection.execute(step, params)


async def merge(connection: Connection, story_ids: Sequence[str]) -> str | None:
    """Merge stories into the oldest, and return its id, or None if an editor has arranged one."""
    rows = await fetch_all(
        connection,
        """select stories.id, is_arranged from stories join story_reports on story_id = stories.id
           where stories.id = any(%s) group by stories.id order by min(joined_at)""",
        [list(story_ids)],
    )
    if any(row["is_arranged"] for row in rows):
        return None
    kept, *gone = (str(row["id"]) for row in rows)
    for step in (
        "update story_reports set story_id = %(kept)s where story_id = any(%(gone)s)",
        "update comparisons set story_id = %(kept)s, story_size = 0 where story_id = any(%(gone)s)",
        """update stories set merged_into = %(kept)s
           where id = any(%(gone)s) or merged_into = any(%(gone)s)""",
    ):
        await connection.execute(step, {"kept": kept, "gone": gone})
    return kept


async def _open(connection: Connection, story_id: str) -> None:
    query = "insert into stories values (%s) on conflict (id) do update set merged_into = null"
    await connection.execute(query + " where stories.merged_into is not null", [story_id])


async def remove_reports(connection: Connection, document_ids: Sequence[str]) -> set[str]:
    """Remove documents from their stories, and return the ids of those stories."""
    rows = await fetch_all(
        connection,
        """with gone as (delete from story_reports where id = any(%(ids)s) returning *),
           -- A copy takes the place of an original that has gone.
           promoted as (
               update story_reports set is_copy = false
               where id != all(%(ids)s) and (story_id, source_group) in (
                   select story_id, source_group from gone where not is_copy))
           select story_id from gone""",
        {"ids": list(document_ids)},
    )
    return {row["story_id"] for row in rows}


async def originals(
    connection: Connection, story_id: str, opening: Sequence[float], *, citable: bool = True
) -> list[Peer]:
    """Return the reports that are not copies, those whose openings are nearest to this first."""
    rows = await fetch_all(
        connection,
        """select id as document_id, version, title, text, url, source, documents.published_at,
                  coalesce(tier, 'unknown') as tier, credit, source_group as group, locators,
                  transcribed_from
           from (select id, source_group, embedding <=> %(opening)s::halfvec as distance
                 from story_reports where story_id = %(story)s and not is_copy) report
           join documents using (id) left join sources using (source)
           where watch_only is not true or not %(citable)s
           order by row_number() over (partition by source_group order by distance, id),
                    distance, id
           limit %(most)s""",
        {
            "story": story_id,
            "opening": as_sql(opening) if opening else None,
            "citable": citable,
            "most": MOST_LOADED,
        },
    )
    return [Peer(**row) for row in rows]


async def as_peers(connection: Connection, document_ids: Sequence[str]) -> dict[str, Peer]:
    """Return those of the documents that are evidence, in or out of a story, by id."""
    rows = await fetch_all(
        connection,
        """select id as document_id, version, title, text, url, source, published_at, credit,
                  id as group, locators, transcribed_from
           from documents where id = any(%s) and shelf = 'evidence' and state != 'withdrawn'""",
        [list(document_ids)],
    )
    return {row["document_id"]: Peer(**row) for row in rows}


async def analyses(connection: Connection, names: Mapping[str, str]) -> dict[str, Analysis]:
    """Return, by report id, the stored analyses that were made under the names given."""
    rows = await fetch_all(
        connection,
        """select id, sentences, vectors from story_reports
           join unnest(%s::text[], %s::text[]) _ (id, analysed_as) using (id, analysed_as)""",
        [list(names), list(names.values())],
    )
    return {row["id"]: Analysis(row["sentences"], row["vectors"]) for row in rows}


async def save_analysis(
    connection: Connection, document_id: str, name: str, analysis: Analysis
) -> None:
    query = "update story_reports set sentences = %s, vectors = %s, analysed_as = %s where id = %s"
    await connection.execute(query, [*analysis, name, document_id])
