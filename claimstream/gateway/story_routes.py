"""Routes for stories."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from claimstream.gateway.dependencies import Service
from claimstream.memory import stories
from claimstream.schemas.stories import Stories, Story

router = APIRouter(prefix="/v1")


@router.get("/stories")
async def list_stories(
    context: Service,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> Stories:
    """The last to change first."""
    async with context.database.transaction() as connection:
        return Stories(stories=await stories.latest(connection, limit, offset))


@router.get("/stories/{story_id}")
async def get_story(story_id: str, context: Service) -> Story:
    async with context.database.transaction() as connection:
        story = await stories.find(connection, story_id)
    if story is None:
        raise HTTPException(404, "there is no such story")
    return story
