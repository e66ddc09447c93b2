"""`stories`: lists the stories that the news in memory is grouped into."""

import logging

from claimstream.cli import console, remote, render_articles
from claimstream.cli.waiting import finish_pending
from claimstream.memory.evidence import stories
from claimstream.schemas.stories import Story
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context

log = logging.getLogger(__name__)


async def list_stories(settings: Settings, as_json: bool) -> None:
    found = await _latest(settings)
    for story in found:
        if as_json:
            console.show_json(story.model_dump(mode="json"))
        else:
            console.show(render_articles.story(story))
    if not found:
        log.info("There is no story yet. Add news with `claimstream ingest` or `feeds add`.")


async def _latest(settings: Settings) -> list[Story]:
    if server := remote.chosen(settings):
        return await server.stories()
    async with open_context(settings) as context:
        await finish_pending(context)
        async with context.database.transaction() as connection:
            return await stories.latest(connection)
