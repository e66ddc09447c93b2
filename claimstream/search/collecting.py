"""Turns a provider's hits into documents, fetching the pages of those that are only pointers."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from claimstream.errors import BadInput
from claimstream.identity import digest, page_key
from claimstream.ingestors.feeds import teasers
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.rows import claim_reviews
from claimstream.ingestors.sources import as_document, read_page
from claimstream.schemas.documents import Document, Entry
from claimstream.search.provider import Hit
from claimstream.search.web import OutOfBudget, ProviderCall

log = logging.getLogger(__name__)

FETCHED = 3
PAGE_SECONDS = 8
CHARACTERS = 40_000
"""The most text that is kept of one page, because a person waits while it is embedded."""


@dataclass
class Collected:
    documents: list[Document] = field(default_factory=list)
    missed: int = 0
    """How many pages were pointed to and could not be read."""


def id_of(hit: Hit) -> str:
    return hit.id or digest("page", page_key(hit.url))


async def collect(
    hits: Sequence[Hit],
    provider_call: ProviderCall,
    crawler: Crawler,
    barred: Collection[str | None],
) -> Collected:
    """Turn hits into documents, leaving out the pages whose keys are in `barred`."""
    distinct = {id_of(hit): hit for hit in hits if page_key(hit.url) not in barred}.values()
    entries: list[Entry | None] = [
        Entry(**vars(hit) | {"id": id_of(hit)}) for hit in distinct if hit.text
    ]
    pointers = [hit for hit in distinct if not hit.text][:FETCHED]
    entries += await asyncio.gather(*(_fetch(hit, provider_call, crawler) for hit in pointers))
    collected = Collected(missed=entries.count(None))
    for entry in filter(None, entries):
        if page_key(entry.url) in barred:
            continue
        collected.documents += claim_reviews.of_entry(entry)
        try:
            shortened = entry.model_copy()
            shortened.text = _opening(entry.text)
            document = as_document(shortened)
        except BadInput:
            continue
        credited = document.model_copy()
        credited.credit = provider_call.provider.credit
        collected.documents.append(credited)
    return collected


async def _fetch(hit: Hit, provider_call: ProviderCall, crawler: Crawler) -> Entry | None:
    try:
        return await read_hit(hit, crawler, min(provider_call.spend(), PAGE_SECONDS))
    except OutOfBudget:
        return None


async def read_hit(hit: Hit, crawler: Crawler, seconds: float) -> Entry | None:
    """Return the start of the article that a hit points to, or None if it cannot be had in time."""
    try:
        async with asyncio.timeout(seconds):
            found = await read_page(hit.url, crawler)
    except Exception as error:  # No page, however strange, may cost a verdict.
        log.debug("a search result was not read: %s", error)
        return None
    if found.kind != "page":
        return None
    page = found.entries[0]
    if not page.fact_checks and not teasers.is_linked_article(Entry(title=hit.title), page):
        return None
    dated = page.model_copy()
    dated.published_at, dated.text = page.published_at or hit.published_at, _opening(page.text)
    return dated


def _opening(text: str) -> str:
    """Cut a long text at a paragraph's end, so no sentence loses the one that calls it false."""
    if len(text) <= CHARACTERS:
        return text
    return text[: max(text.rfind("\n", CHARACTERS // 2, CHARACTERS), 0) or CHARACTERS]
