"""Finds an article's other reports among the headlines, and fetches the best into its story.

The match is made here, so no word of the article leaves the machine. Only a news provider that the
check may use for live search is sent its title's words.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.ingestors.sources import as_document
from claimstream.memory.checking import checks, comparisons
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import aliases, documents, headlines, passages, tombstones
from claimstream.net.fetcher import Unavailable
from claimstream.processors.articles import story_members
from claimstream.processors.articles.article_claims import publish_report
from claimstream.processors.claims import routes
from claimstream.processors.evidence.index import index
from claimstream.rules.evidence.queries import Query
from claimstream.rules.stories import coverage, membership
from claimstream.rules.stories.coverage import Match
from claimstream.rules.stories.membership import Opening
from claimstream.schemas.checks import Article, Notes
from claimstream.schemas.documents import GDELT_CREDIT, Document, Headline
from claimstream.schemas.tasks import DocumentTask, Lane
from claimstream.schemas.verdicts import Coverage
from claimstream.search.collecting import read_hit
from claimstream.search.provider import Hit, Provider
from claimstream.search.web import OutOfBudget, ProviderCall, RemainingBudget

FETCH_SECONDS = 8
PROVIDER_SECONDS = 5


async def look(check: StoredCheck, opening: Opening, lane: Lane, context: Context) -> Notes:
    """Return what was found, once the reports that were fetched are in their story.

    The notes are empty if there is nowhere to look. Raises ModelDown.
    """
    assert check.article
    async with context.database.transaction() as connection:
        providers = [
            provider
            for provider in await routes.providers(connection, check, context)
            if provider.kind == "news"
        ]
        is_followed = await headlines.are_followed(connection)
        if not (is_followed or providers):
            return Notes()
        terms = coverage.terms_of(check.article)
        found = await headlines.search(connection, terms) if is_followed else []
        searched = await headlines.count(connection) if is_followed else 0
        story_id = await story_members.story_for(connection, check.document_id, opening)
        others, _ = await story_members.others_for(connection, check, story_id, opening.embedding)
    has_enough = len({peer.group for peer in others.peers}) >= coverage.ENOUGH_SOURCES
    matches = await _ranked(check.article, opening, found, lane, context)
    if providers and not has_enough and len(matches) < coverage.MOST_FETCHED:
        asked = await asyncio.gather(*(_ask(one, check, lane, context) for one in providers))
        more = [headline for own in asked for headline in own]
        matches = await _ranked(check.article, opening, found + more, lane, context)
        searched += len(more)

    async def show(found: list[Coverage]) -> None:
        if found and lane == "interactive":
            async with context.database.transaction() as connection:
                await checks.save_coverage(connection, check.id, found, None)

    await show(coverage.listed(matches))
    wanted = [] if has_enough or check.search is False else await _unread(matches, context)
    pages = await asyncio.gather(*(_fetch(one, opening, lane, context) for one in wanted))
    verdicts = {one.url: page[1] for one, page in zip(wanted, pages, strict=True) if page}
    if verdicts:
        await show(coverage.listed(matches, verdicts))
        await _store([page for page, is_kept in filter(None, pages) if is_kept], lane, context)
    account = coverage.account(searched, len(matches), len(wanted), verdicts)
    return Notes(coverage=coverage.listed(matches, verdicts), looked_at=account)


async def look_again(context: Context) -> None:
    """Look for the next article that still has no other report, since others come later."""
    async with context.database.transaction() as connection:
        due = await comparisons.take_lone(connection, context.settings.lone_stories_hourly)
        if not due:
            return
        check = await checks.load(connection, due[0])
    notes = await look(check, due[1], "background", context)
    async with context.database.transaction() as connection:
        notes = await tombstones.cleaned(connection, notes)
        await checks.save_coverage(connection, check.id, notes.coverage, notes.looked_at)
        if await checks.owner_of(connection, check.id):
            await publish_report(connection, check.id)


async def _ranked(
    article: Article, opening: Opening, found: Sequence[Headline], lane: Lane, context: Context
) -> list[Match]:
    distinct = {headline.url: headline for headline in found}.values()
    found = [one for one in distinct if coverage.may_be_another_report(one, article)]
    vectors = await context.models.embed(lane, [headline.title for headline in found])
    cosines = [float(np.dot(vector, opening.embedding)) for vector in vectors]
    return coverage.ranked(article, found, cosines)


async def _ask(
    provider: Provider, check: StoredCheck, lane: Lane, context: Context
) -> list[Headline]:
    assert check.article
    budget = RemainingBudget(lane, 1, PROVIDER_SECONDS, check.owner)
    call = ProviderCall(provider, budget, time.monotonic() + PROVIDER_SECONDS)
    with suppress(Unavailable, OutOfBudget):
        query = Query(coverage.keywords(check.article))
        hits = await provider.search(query, partial(context.web.ask, call))
        return [
            Headline(one.url, one.title, one.published_at, provider.name == "gdelt") for one in hits
        ]
    return []


async def _unread(matches: Sequence[Match], context: Context) -> list[Headline]:
    """Choose what to fetch, without pages that are stored or withdrawn, or may not be cited."""
    async with context.database.transaction() as connection:
        barred = await documents.stored_or_barred(connection, [one.headline.url for one in matches])
    return coverage.to_fetch([match for match in matches if match.headline.url not in barred])


async def _fetch(
    headline: Headline, opening: Opening, lane: Lane, context: Context
) -> tuple[Document, bool] | None:
    """Return the report and whether it is of the event, or None if no whole report can be had."""
    hit = Hit(headline.url, headline.title, headline.published_at)
    entry = await read_hit(hit, context.web.crawler, FETCH_SECONDS)
    if not entry or entry.partial or entry.fact_checks:
        return None
    try:
        page = as_document(entry)
    except BadInput:
        return None
    if not membership.is_report(page.id, page.url, page.text):
        return None
    page.title = page.title or headline.title
    page.credit = GDELT_CREDIT if headline.is_from_gdelt else None
    theirs = await story_members.opening_of(page.title, page.text, page.published_at, lane, context)
    return page, membership.is_of_the_event(opening, theirs)


async def _store(pages: Sequence[Document], lane: Lane, context: Context) -> None:
    """Add the pages as evidence, and return once they are in their story."""
    distinct = list({page.id: page for page in pages}.values())
    async with context.database.transaction() as connection:
        await passages.lock(connection)
        kept = await documents.wanted(connection, await aliases.not_withdrawn(connection, distinct))
        await documents.add(connection, kept, lane, found=True)
    # The stage `index` is sent these too. Whichever comes second finds nothing left to do.
    left: Sequence[Any] = [DocumentTask(lane=lane, document_id=page.id) for page in kept]
    while left:
        left = await index(left, context)
