"""Routes for stories."""

from fastapi import APIRouter, HTTPException

from claimstream.gateway.dependencies import Limit, Offset, Service
from claimstream.memory.evidence import stories
from claimstream.schemas.stories import MoveRequest, Stories, Story
from claimstream.services import arranging

router = APIRouter(prefix="/v1")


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
        story = await arranging.move(connection, request.document_id, request.story_id)
    if story is None:
        raise HTTPException(404, "there is no such report, or no such story")
    return story
