"""Puts newly indexed reports into stories, and finds the story of an article that is checked."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from claimstream.context import Context
from claimstream.identity import digest
from claimstream.memory.checking import comparisons
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import documents, stories
from claimstream.memory.evidence.passages import StoredDocument
from claimstream.memory.postgres.database import Connection
from claimstream.rules.stories import membership
from claimstream.rules.stories.membership import Opening
from claimstream.rules.stories.outline import NO_PEER, NO_STORY
from claimstream.schemas.comparisons import Peer
from claimstream.schemas.tasks import Lane


async def opening_of(
    title: str, text: str, published_at: datetime | None, lane: Lane, context: Context
) -> Opening:
    (vector,) = await context.models.embed(lane, [membership.opening_text(title, text)])
    return Opening(vector, await asyncio.to_thread(membership.opening_names, text), published_at)


async def openings(
    found: Sequence[StoredDocument], lane: Lane, context: Context
) -> dict[str, Opening]:
    """Return the opening of each document that may be a report, by the document's id."""
    reports = [
        document
        for document in found
        if document.shelf == "evidence"
        and membership.is_report(document.id, document.url, document.text)
    ]
    made = (
        opening_of(document.title, document.text, document.published_at, lane, context)
        for document in reports
    )
    return dict(
        zip([document.id for document in reports], await asyncio.gather(*made), strict=True)
    )


async def join(
    connection: Connection, indexed: Sequence[StoredDocument], known: dict[str, Opening]
) -> None:
    """Put the newly indexed reports into stories. `known` holds their openings.

    An edited report stays in its story, unless it is no longer a report at all.
    """
    fact_checks = await documents.fact_checks_among(
        connection, [document.id for document in indexed if document.id in known]
    )
    reports = [
        document for document in indexed if document.id in known and document.id not in fact_checks
    ]
    changed = await stories.remove_reports(
        connection, [document.id for document in indexed if document not in reports]
    )
    if reports:
        await stories.lock(connection)
    for report in reports:
        changed.add(await _join(connection, report, known[report.id]))
    if changed:
        await stories.changed(connection, changed, [document.id for document in indexed])


async def story_for(
    connection: Connection, document_id: str | None, opening: Opening | None
) -> str | None:
    """Return the story that the document is in, else the nearest live one, else None."""
    if own := await stories.story_of(connection, document_id):
        return own
    if opening is None:
        return None
    near = membership.same_event(opening, await stories.reports_near(connection, opening))
    return near[0].story_id if near else None


async def peers_for(
    connection: Connection, check: StoredCheck, story_id: str | None, opening: Sequence[float]
) -> tuple[list[Peer], str | None]:
    """The reports to compare an article with, or else why there are none."""
    assert check.article is not None
    reports = await stories.originals(connection, story_id, opening) if story_id else []
    if peers := await asyncio.to_thread(membership.peers_of, check.article, reports):
        return peers, None
    is_alone = membership.is_alone(check.article, check.document_id, reports)
    return [], NO_STORY if is_alone else NO_PEER


async def _join(connection: Connection, report: StoredDocument, opening: Opening) -> str:
    story_id = await story_for(connection, report.id, opening) or digest("story", report.id)[:16]
    originals = await stories.originals(connection, story_id, opening.embedding, citable=False)
    others = [document for document in originals if document.document_id != report.id]
    group, is_copy = await asyncio.to_thread(
        membership.source_group, report.id, report.url, report.text, others
    )
    await stories.add_report(connection, story_id, report.id, opening, group, is_copy=is_copy)
    waiting = membership.same_event(
        opening, await stories.storyless_articles_near(connection, opening)
    )
    await comparisons.adopt(connection, story_id, report.id, [article.id for article in waiting])
    return story_id
