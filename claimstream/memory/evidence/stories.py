"""Stories, and the reports that make them up."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from psycopg import sql

from claimstream.memory.checking import comparisons
from claimstream.memory.evidence.search import as_sql
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work import outbox
from claimstream.rules.stories import membership, summary
from claimstream.rules.stories.membership import Neighbour, Opening
from claimstream.rules.stories.summary import Member, Wording
from claimstream.schemas import topics
from claimstream.schemas.comparisons import Peer
from claimstream.schemas.fields import storable
from claimstream.schemas.stories import Story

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
    select id, story_id, names, 1 - (embedding <=> %(embedding)s::halfvec) as cosine
    from (select id, story_id, names, embedding from {table}
          where {wanted} and (
              published_at between %(at)s::timestamptz - %(apart)s
                               and %(at)s::timestamptz + %(apart)s
              or (published_at is null or %(at)s::timestamptz is null)
                 and {arrived} > now() - %(live)s)
          order by {arrived} desc limit {most}) live
    order by cosine desc, id limit {nearest}"""

View = Literal["latest", "moving", "disputed"]

_VIEWS: dict[View, str] = {
    "latest": """select id from stories
        where exists (select from story_reports where story_id = stories.id)
        order by updated_at desc, id""",
    # Stories rank higher with more independent sources, and lower as their last report ages.
    "moving": """select story_id as id from story_reports
        where story_id in (select id from stories order by updated_at desc limit 5000)
        group by story_id
        order by count(distinct source_group) ^ 1.5
                 / (4 + extract(epoch from now() - max(joined_at)) / 3600) desc, story_id""",
    "disputed": """select id from stories where id in (
            select story_id from sightings join comparisons on comparisons.id = check_id
            join checks on checks.id = check_id
            where story_finding ->> 'verdict' in ('refuted', 'mixed') and document_id is not null
              and not retired and state not in ('failed', 'cancelled'))
        order by updated_at desc, id""",
}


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
        "apart": membership.SAME_NEWS,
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
    await connection.execute("insert into stories values (%s) on conflict do nothing", [story_id])
    await connection.execute(
        """insert into story_reports
               (id, story_id, embedding, names, published_at, source_group, is_copy)
           values (%s, %s, %s::halfvec, %s, %s, %s, %s)
           on conflict (id) do update
           set embedding = excluded.embedding, names = excluded.names, is_copy = excluded.is_copy,
               published_at = excluded.published_at, source_group = excluded.source_group,
               sentences = null, vectors = null, analysed_as = null""",
        [
            document_id,
            story_id,
            as_sql(opening.embedding),
            opening.names,
            opening.published_at,
            group,
            is_copy,
        ],
    )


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


async def changed(
    connection: Connection, story_ids: Collection[str], document_ids: Sequence[str]
) -> None:
    """Reopen comparisons and announce the stories, after these documents join, leave or change."""
    await comparisons.reopen(connection, story_ids, document_ids)
    for story_id in sorted(story_ids):
        await announce(connection, story_id)


async def announce(connection: Connection, story_id: str) -> None:
    """Publish a story's current state. Call it last in a transaction.

    It locks the story's row, which keeps the story's messages in order.
    """
    await connection.execute("update stories set updated_at = now() where id = %s", [story_id])
    if story := await find(connection, story_id):
        await outbox.put(connection, [outbox.Message.public(topics.STORIES, story_id, story)])


async def latest(
    connection: Connection, limit: int | None = None, offset: int = 0, view: View = "latest"
) -> list[Story]:
    """Return a page of the stories that have reports, chosen and ordered as the view says."""
    rows = await fetch_all(connection, f"{_VIEWS[view]} limit %s offset %s", [limit, offset])
    return [story for row in rows if (story := await find(connection, row["id"]))]


async def of_documents(connection: Connection, document_ids: Sequence[str]) -> list[str]:
    """Return the ids of the documents' stories, in the order of the documents."""
    query = """select story_id from unnest(%s::text[]) with ordinality _ (id, place)
               join story_reports using (id) group by story_id order by min(place)"""
    return [row["story_id"] for row in await fetch_all(connection, query, [list(document_ids)])]


async def of_checks(connection: Connection, check_ids: Collection[str]) -> set[str]:
    """Return the ids of the stories that show these checks' claims."""
    query = """select story_id from comparisons join checks using (id)
               where id = any(%s) and story_id is not null and document_id is not null"""
    return {row["story_id"] for row in await fetch_all(connection, query, [list(check_ids)])}


async def find(connection: Connection, story_id: str) -> Story | None:
    query = "select updated_at from stories where id = %s"
    if not (stories := await fetch_all(connection, query, [storable(story_id)])):
        return None
    members = await fetch_all(
        connection,
        """select id as document_id, title, url, source, documents.published_at,
                  source_group as group, left(text, 200) as opening,
                  (select checks.id from checks
                   where checks.document_id = documents.id and not retired limit 1) as check_id
           from story_reports join documents using (id) where story_id = %s
           order by coalesce(documents.published_at, joined_at), joined_at""",
        [story_id],
    )
    story_wordings = await wordings(connection, story_id)
    return summary.story(
        story_id, [Member(**row) for row in members], story_wordings, stories[0]["updated_at"]
    )


async def wordings(connection: Connection, story_id: str) -> list[Wording]:
    """The public claims of the articles that are compared with the story."""
    rows = await fetch_all(
        connection,
        """select claim_id, cluster, sightings.text, check_id, document_id, worth, story_finding,
                  (select label from reviews join verdicts using (claim_id, revision)
                   where claim_id = claims.id order by revision desc limit 1) as reviewed_as
           from comparisons join checks using (id) join sightings on check_id = checks.id
           join claims on claims.id = claim_id
           where story_id = %s and not checks.private and not retired
             and state not in ('failed', 'cancelled')
           order by comparisons.created_at, start""",
        [story_id],
    )
    return [Wording(**row) for row in rows]


async def dated_reports(connection: Connection, document_ids: Sequence[str]) -> set[str]:
    """Return the ids of the documents that are in a story and have a publication date."""
    query = "select id from story_reports where id = any(%s) and published_at is not null"
    return {row["id"] for row in await fetch_all(connection, query, [list(document_ids)])}
