"""`check --article DRAFT --against SOURCE`: checks a draft against its own sources."""

import asyncio
from collections.abc import Sequence

from claimstream import limits
from claimstream.cli import console, remote, render_articles
from claimstream.ingestors.sources import as_article, read_source
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.processors.drafts import reading
from claimstream.processors.drafts.sources import gather, read_given
from claimstream.schemas.checks import Draft
from claimstream.schemas.fields import valid
from claimstream.schemas.verdicts import Report
from claimstream.settings import Settings

REFUTED, UNVERIFIED = 3, 4
"""The exit statuses for a gate. 1 and 2 are errors, as in every command."""


async def check_draft(
    settings: Settings, name: str, against: Sequence[str], follow_links: bool, as_json: bool
) -> int:
    """Return the exit status. Unless the user has logged in to a server, nothing is stored."""
    async with Fetcher(settings) as fetcher:
        article = as_article(await read_source(name, fetcher, characters=limits.ARTICLE_CHARACTERS))
        sources = [await read_given(source, fetcher) for source in against]
        draft = valid(Draft, dict(article) | {"sources": sources, "follow_links": follow_links})
        if server := remote.chosen(settings):
            report = (await server.check(draft, None)).report
        else:
            report = await _in_this_process(draft, fetcher)
    assert report
    if as_json:
        console.show_json(report.model_dump(mode="json"))
    else:
        console.show(render_articles.draft(report))
    return REFUTED if report.counts.refuted else UNVERIFIED if report.counts.unverified else 0


async def _in_this_process(draft: Draft, fetcher: Fetcher) -> Report:
    sources, models = await gather(draft, draft, fetcher), Models(fetcher.settings)
    try:
        return await reading.read(draft, sources, models)
    finally:
        await asyncio.to_thread(models.close)
