"""Routes for stories, and for moving a report to another."""

import uuid

from fastapi import APIRouter, HTTPException

from claimstream.gateway.dependencies import Limit, Offset, Service
from claimstream.memory.checking import comparisons
from claimstream.memory.evidence import stories, story_reports
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.stories import MoveRequest, Stories, Story

router = APIRouter(prefix="/v1")


async def _move(connection: Connection, document_id: str, story_id: str | None) -> Story | None:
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


@router.get("/stories")
async def list_stories(
    context: Service,
    limit: Limit = 50,
    offset: Offset = 0,
    view: stories.View = "latest",
) -> Stories:
    """The last to change first, or those that most sources have lately, or those in dispute."""
    async with context.database.transaction() as connection:
        return Stories(stories=await stories.latest(connection, limit, offset, view))


@router.get("/stories/{story_id}")
async def get_story(story_id: str, context: Service) -> Story:
    async with context.database.transaction() as connection:
        story = await stories.find(connection, story_id)
    if story is None:
        raise HTTPException(404, "there is no such story")
    return story


@router.post("/stories/move")
async def move_report(request: MoveRequest, context: Service) -> Story:
    """Move a report to another story, and return that. Neither is merged with any other again."""
    async with context.database.transaction() as connection:
        story = await _move(connection, request.document_id, request.story_id)
    if story is None:
        raise HTTPException(404, "there is no such report, or no such story")
    return story
