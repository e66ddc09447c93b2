"""Stories, as they are listed, shown and announced."""

from collections.abc import Collection, Sequence
from typing import Literal

from claimstream.memory.checking import comparisons
from claimstream.memory.evidence import edits
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work import outbox
from claimstream.rules.stories import summary
from claimstream.rules.stories.summary import Member
from claimstream.rules.stories.wordings import Wording
from claimstream.schemas import topics
from claimstream.schemas.fields import storable
from claimstream.schemas.stories import Story

MOST_WORDINGS = 200
"""The most claims that make up a story's table: any that is in dispute, and then the earliest."""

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
              and story_finding -> 'signals' ? 'discrepancy'
              and not retired and state not in ('failed', 'cancelled'))
        order by updated_at desc, id""",
}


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
        # A merged story's last message quotes nothing, since no later one would erase it.
        story = story if story.story_id == story_id else summary.merged(story_id, story)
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
    """Return the story, or the one into which it has been merged."""
    query = """select id, updated_at from stories
               where id = (select coalesce(merged_into, id) from stories where id = %s)"""
    if not (stories := await fetch_all(connection, query, [storable(story_id)])):
        return None
    story_id = stories[0]["id"]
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
    return summary.story(
        story_id,
        [Member(**row) for row in members],
        await wordings(connection, story_id),
        await edits.of_documents(connection, [row["document_id"] for row in members]),
        stories[0]["updated_at"],
    )


async def wordings(connection: Connection, story_id: str, first: str = "") -> list[Wording]:
    """The public claims of the articles that are compared with the story, and any since mended.

    Those of the check `first` are never left out.
    """
    rows = await fetch_all(
        connection,
        f"""select claim_id, cluster, sightings.text, check_id, document_id, worth, story_finding,
                   retired as is_mended, review ->> 'verdict' as reviewed_as,
                   review -> 'flagged' is not distinct from 'true' as needs_another_look
            from comparisons join checks using (id) join sightings on check_id = checks.id
            join claims on claims.id = claim_id
            left join lateral (select verdict -> 'review' as review from verdicts
                               where verdicts.claim_id = claims.id and revision = claims.revision
                              ) latest on true
            where story_id = %s and not checks.private and case when retired then exists (
                      select from edits where edits.claim_id = claims.id
                      and edits.document_id = checks.document_id and {edits.STANDS})
                  else state not in ('failed', 'cancelled') end
            order by (check_id = %s or story_finding -> 'signals' != '{{}}') is true desc,
                     comparisons.created_at, start
            limit {MOST_WORDINGS}""",
        [story_id, first],
    )
    return [Wording(**row) for row in rows]


async def dated_reports(connection: Connection, document_ids: Sequence[str]) -> set[str]:
    """Return the ids of the documents that are in a story and have a publication date."""
    query = "select id from story_reports where id = any(%s) and published_at is not null"
    return {row["id"] for row in await fetch_all(connection, query, [list(document_ids)])}
