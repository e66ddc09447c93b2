"""Puts newly indexed reports into stories, and finds the story of an article that is checked."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from claimstream.context import Context
from claimstream.identity import digest
from claimstream.memory.checking import comparisons
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import documents, stories, story_reports
from claimstream.memory.evidence.passages import StoredDocument
from claimstream.memory.postgres.database import Connection
from claimstream.rules.stories import membership
from claimstream.rules.stories.alterations import alterations
from claimstream.rules.stories.membership import Opening, Others
from claimstream.rules.stories.outline import NO_PEER, NO_STORY
from claimstream.schemas.tasks import Lane


async def opening_of(
    title: str, text: str, published_at: datetime | None, lane: Lane, context: Context
) -> Opening:
    (vector,) = await context.models.embed(lane, [membership.opening_text(title, text)])
    names = await asyncio.to_thread(membership.opening_names, text)
    return Opening(vector, names, membership.opening_figures(text), published_at)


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
    changed = await story_reports.remove_reports(
        connection, [document.id for document in indexed if document not in reports]
    )
    if reports:
        await story_reports.lock(connection)
    for report in reports:
        changed |= await _join(connection, report, known[report.id])
    if changed:
        await stories.changed(connection, changed, [document.id for document in indexed])


async def story_for(
    connection: Connection, document_id: str | None, opening: Opening | None
) -> str | None:
    """Return the story that the document is in, else the nearest live one, else None."""
    if own := await story_reports.story_of(connection, document_id):
        return own
    if opening is None:
        return None
    neighbours = await story_reports.reports_near(connection, opening)
    # A feed's article takes the story that its stored report joins, once that is indexed.
    is_current = not document_id and membership.may_be_current(opening, datetime.now(UTC))
    return next(iter(membership.stories_for(opening, neighbours, is_current=is_current)), None)


async def others_for(
    connection: Connection, check: StoredCheck, story_id: str | None, opening: Sequence[float]
) -> tuple[Others, str | None]:
    """The reports to compare an article with, and why none is independent if that is so."""
    assert check.article is not None
    reports = await story_reports.originals(connection, story_id, opening) if story_id else []
    others = await asyncio.to_thread(membership.others_of, check.article, reports)
    # One outlet's version of a wire story is not held to another's.
    original = None if check.document_id else others.original
    altered = alterations(check.article.text or "", original) if original else ()
    if not await asyncio.to_thread(any, altered):
        others = others._replace(original=None)
    if others.peers or others.original:
        return others, None
    is_alone = membership.is_alone(check.article, check.document_id, reports)
    return others, NO_STORY if is_alone else NO_PEER


async def _join(connection: Connection, report: StoredDocument, opening: Opening) -> set[str]:
    """Put the report into a story, and return the ids of the stories that this changes."""
    changed = set()
    if not (story_id := await story_reports.story_of(connection, report.id)):
        neighbours = await story_reports.reports_near(connection, opening)
        near = membership.stories_for(opening, neighbours)[:2]
        story_id = near[0] if near else digest("story", report.id)[:16]
        both = [[one for one in neighbours if one.story_id == name] for name in near]
        is_bridge = len(near) == 2 and membership.are_one_story([opening, *both[0]], both[1])
        if is_bridge and (kept := await story_reports.merge(connection, near)):
            story_id, changed = kept, set(near)
    originals = await story_reports.originals(
        connection, story_id, opening.embedding, citable=False
    )
    others = [document for document in originals if document.document_id != report.id]
    group, is_copy = await asyncio.to_thread(
        membership.source_group, report.id, report.url, report.text, others
    )
    await story_reports.add_report(connection, story_id, report.id, opening, group, is_copy=is_copy)
    articles = await story_reports.storyless_articles_near(connection, opening)
    waiting = membership.stories_for(opening, articles, is_current=True)
    await comparisons.adopt(connection, story_id, report.id, waiting)
    return changed | {story_id}
