"""Moves a report to the story that an editor has chosen."""

import uuid

from claimstream.memory.checking import comparisons
from claimstream.memory.evidence import stories, story_reports
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.stories import Story


async def move(connection: Connection, document_id: str, story_id: str | None) -> Story | None:
    """Return the report's new story, or None if it is no report or there is no such story."""
    await story_reports.lock(connection)
    left = await story_reports.story_of(connection, document_id)
    chosen = await stories.find(connection, story_id) if story_id else None
    if left is None or (story_id and chosen is None):
        return None
    joined = chosen.story_id if chosen else uuid.uuid4().hex[:16]
    await story_reports.move(connection, document_id, joined)
    await comparisons.queue_of_document(connection, document_id)
    await stories.changed(connection, {left, joined}, [document_id])
    return await stories.find(connection, joined)
