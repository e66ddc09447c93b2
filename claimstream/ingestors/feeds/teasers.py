"""Puts the linked article in place of a feed's teaser, or an episode's transcript."""

import asyncio
import logging
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from urllib.parse import urlsplit

from claimstream import limits
from claimstream.concurrency import map_limited
from claimstream.identity import page_key, source_of
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.sources import read_link
from claimstream.schemas.documents import Entry
from claimstream.text.words import content, coverage

log = logging.getLogger(__name__)

PAGES_AT_ONCE = 4
LEAST_OVERLAP = 0.25

_GATE = re.compile(r"(?:consent|guce|login|signin|accounts?|auth|subscribe|myprivacy)\.")


async def with_full_text(
    entries: Sequence[Entry],
    crawler: Crawler,
    fact_checkers: Collection[str] = (),
    *,
    transcribe: bool = False,
) -> list[Entry]:
    """Return the entries with each teaser replaced by its linked article or its transcript.

    Where the article cannot be had, the teaser stays, and stays marked as partial.
    A fact-checker's page is always fetched, because a feed carries no ClaimReview.
    """

    async def page_of(entry: Entry) -> Entry | None:
        wanted = entry.partial or source_of(entry.url) in fact_checkers
        return await _page(entry.url, crawler) if wanted and entry.url else None

    with_words = partial(_with_spoken_words, crawler=crawler, transcribe=transcribe)
    entries = await map_limited(with_words, entries, PAGES_AT_ONCE)
    pages = await map_limited(page_of, entries, PAGES_AT_ONCE)
    return await asyncio.to_thread(_with_pages, entries, pages)


def _with_pages(entries: Sequence[Entry], pages: Sequence[Entry | None]) -> list[Entry]:
    # The same text at several addresses is a paywall or a consent page, not an article.
    places = Counter(text for text, _ in {(p.text, page_key(p.url)) for p in pages if p})
    return [
        _merged(entry, page, walled=places[page.text] > 1) if page else entry
        for entry, page in zip(entries, pages, strict=True)
    ]


def is_linked_article(teaser: Entry, page: Entry) -> bool:
    """Return whether the page is the article that the teaser announces.

    It is not if it is a consent wall, a sign-up box, or a stub that says less than the teaser.
    """
    if _GATE.match(urlsplit(page.url or "").hostname or "") or len(page.text) < len(teaser.text):
        return False
    overlaps = [coverage(text, page.text) for text in (teaser.title, teaser.text) if text]
    # Word overlap proves nothing for unspaced scripts (Chinese, Thai) or a teaser of few words.
    unspaced = page.text.count(" ") < len(page.text) / 20
    too_few = len(content(f"{teaser.title} {teaser.text}")) < 4
    return unspaced or too_few or max(overlaps) >= LEAST_OVERLAP


async def _with_spoken_words(entry: Entry, crawler: Crawler, transcribe: bool) -> Entry:
    """Give an episode its transcript as its text, keeping its own title and address."""
    transcript = await _page(entry.transcript_url, crawler) if entry.transcript_url else None
    if transcript is None and transcribe and entry.recording_url:
        async with crawler.recording_turn:
            transcript = await _page(entry.recording_url, crawler, limits.RECORDING_MINUTES)
    if transcript is None:
        return entry
    episode = entry.model_copy()
    episode.text, episode.locators = transcript.text, transcript.locators
    # Hosts make their transcripts by machine, and the feed does not say if a person corrected one.
    episode.transcribed_from = transcript.transcribed_from or "speech"
    episode.url, episode.partial = entry.url or entry.recording_url, False
    return episode


async def _page(url: str, crawler: Crawler, minutes: int = 0) -> Entry | None:
    try:
        found = await read_link(url, crawler, minutes)
    except Exception as error:  # No page, however strange, may hold up the rest of its feed.
        log.log(
            logging.WARNING if minutes else logging.INFO,
            "%s; keeping only what its feed gave",
            error,
        )
        return None
    return found.entries[0] if found.is_one_text else None


def _merged(teaser: Entry, page: Entry, *, walled: bool) -> Entry:
    if walled or not teaser.partial or not is_linked_article(teaser, page):
        merged = teaser.model_copy()
        merged.fact_checks = page.fact_checks
        return merged
    stated = teaser.model_dump(include={"title", "published_at"}, exclude_defaults=True)
    return page.model_copy(update=stated)
