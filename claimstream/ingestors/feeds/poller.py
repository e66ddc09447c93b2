"""Polls each subscription when it is due, and decides after a failure when to try again."""

import asyncio
import hashlib
import logging
import random
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import NamedTuple

from claimstream import limits
from claimstream.addresses import address_to_show
from claimstream.concurrency import every, together
from claimstream.errors import BadInput, FetchError, Outage
from claimstream.ingestors.feeds import headlines, teasers
from claimstream.ingestors.feeds.entries import BETWEEN_CHECKS, Arrival, accept, check_edits
from claimstream.ingestors.feeds.formats import by_fingerprint, shared_keys, with_ids
from claimstream.ingestors.pacing import SLOW_DOWN, Crawler
from claimstream.ingestors.parsing import Content
from claimstream.ingestors.rows import claim_reviews
from claimstream.ingestors.sources import read_download
from claimstream.ingestors.statistics.sources import from_bytes
from claimstream.memory.evidence import aliases, documents, feeds, sources, statistics
from claimstream.memory.evidence import headlines as headline_index
from claimstream.memory.evidence.feeds import Feed
from claimstream.memory.postgres.database import Database
from claimstream.net.fetcher import Download
from claimstream.schemas.desk import Health
from claimstream.schemas.documents import Entry

LONGEST_BACKOFF = 6 * 3600
LONGEST_RETRY_AFTER = 7 * 24 * 3600
SLOW_RETRY = 12
"""Multiplies the backoff of a blocked or broken feed, which is unlikely to recover soon."""

LIST_LEASE_SECONDS = 3_600
STORED_AT_ONCE = 500

log = logging.getLogger(__name__)

FEEDS_AT_ONCE = 100
BACKLOG_CHECKED = 10
"""A new subscription delivers its whole history. Only this many of the newest are checked."""
MOST_NEW = 50
"""A poll takes at most this many new entries, and leaves the rest to the next poll."""
MOST_CONDITIONAL = 24
"""A server may answer "not modified" wrongly, so after this many polls one is unconditional."""
PROMPT_CHANGES = 20
"""After this many changes, a teaser's page is fetched only as often as it is checked."""
LEASE_SECONDS = 60
TRANSCRIBING_SECONDS = 3_600
EDIT_SECONDS = 60


class RetryPlan(NamedTuple):
    health: Health
    retry_in: float


def setback(error: Exception, poll_seconds: float, failures: int, jitter: float) -> RetryPlan:
    """Return a feed's health after a failed poll, and the seconds until it is tried again.

    `jitter` is from 0 to 1, and keeps feeds that failed together from returning together.
    """
    status = error.status if isinstance(error, FetchError) else None
    health: Health = "broken" if isinstance(error, BadInput) else "failing"
    if status in (401, 403, 451):
        health = "blocked"
    elif status in SLOW_DOWN:
        health = "limited"
    elif status == 410:
        health = "gone"
    polls = 2 ** min(failures, 20) * (SLOW_RETRY if health in ("blocked", "broken") else 1)
    backoff = max(poll_seconds, min(poll_seconds * polls, LONGEST_BACKOFF)) * (1 + jitter / 4)
    asked = (error.retry_after or 0) if isinstance(error, FetchError) else 0
    return RetryPlan(health, max(backoff, min(asked, LONGEST_RETRY_AFTER)))


async def poll_article_list(feed: Feed, database: Database, crawler: Crawler) -> None:
    """Read GDELT's files, and note each minute as it is done, so that a restart repeats none."""
    minutes = headlines.minutes_due(feed.read_from, feed.read_until, datetime.now(UTC))
    async with database.transaction() as connection:
        await feeds.extend_lease(connection, feed, LIST_LEASE_SECONDS / 6)
    for minute in minutes:
        found = await headlines.of_minute(feed.url, minute, crawler)
        async with database.transaction() as connection:
            if not await feeds.record_minute(connection, feed, minute):
                return
            await headline_index.add(connection, found)
    async with database.transaction() as connection:
        await feeds.record_success(connection, feed)
        if len(minutes) == headlines.GDELT_FILES_A_POLL:
            await feeds.extend_lease(connection, feed, 0)


async def poll_fact_checks(feed: Feed, database: Database, crawler: Crawler) -> None:
    """Take in a schema.org DataFeed, which is too large to hold in memory.

    Its ratings are not vouched for, and replace none that the operator has imported or withdrawn.
    """
    async with database.transaction() as connection:
        await feeds.extend_lease(connection, feed, LIST_LEASE_SECONDS)
    with tempfile.TemporaryFile() as file:
        download = await crawler.fetcher.get(
            feed.url, feed.etag, feed.last_modified, limits.DATA_FEED_BYTES, into=file
        )
        file.seek(0)
        rows, read, last = claim_reviews.read_data_feed(file), 0, None
        while not download.unchanged and (
            part := await asyncio.to_thread(list, islice(rows, STORED_AT_ONCE))
        ):
            found = list({row.value.id: row.value for row in part if row.value}.values())
            read, last = read + len(found), part[-1]
            async with database.transaction() as connection:
                if not await feeds.exists(connection, feed):
                    return
                wanted = await documents.wanted(connection, found)
                await documents.add(connection, wanted, "background", found=True)
    polled = feed.model_copy()
    if not download.unchanged:
        if not read or (last and last.place.startswith("after")):
            cause = last.problem if read and last else "it holds no fact-checks"
            raise BadInput(f"cannot read all of {feed.url}: {cause}")
        polled.etag, polled.last_modified = download.etag, download.last_modified
    async with database.transaction() as connection:
        await feeds.record_success(connection, polled)


async def poll_feeds(database: Database, crawler: Crawler) -> None:
    """Poll each feed when it is due, until cancelled. A slow feed holds up no other."""
    due: asyncio.Queue[Feed] = asyncio.Queue()
    in_progress: set[str] = set()

    async def schedule() -> None:
        while True:
            with suppress(Outage):
                async with database.transaction() as connection:
                    room = FEEDS_AT_ONCE - len(in_progress)
                    leased = await feeds.lease(connection, room, LEASE_SECONDS, in_progress)
                for feed in leased:
                    in_progress.add(feed.id)
                    due.put_nowait(feed)
            await asyncio.sleep(0.25)

    async def work() -> None:
        while True:
            feed = await due.get()
            with suppress(Outage):  # The lease runs out, and the feed is due again.
                await poll(feed, database, crawler)
            in_progress.remove(feed.id)

    await together(
        schedule,
        partial(every, EDIT_SECONDS, partial(check_edits, database)),
        *[work] * FEEDS_AT_ONCE,
    )


async def poll(feed: Feed, database: Database, crawler: Crawler) -> None:
    try:
        await _poll(feed, database, crawler)
    except Outage:
        raise
    except Exception as error:  # No feed, however strange, may stop the others.
        cause = str(error) if isinstance(error, FetchError | BadInput) else f"{feed.url}: {error!r}"
        cause = cause.replace(feed.url, address_to_show(feed.url))
        log.warning("%s", cause)
        health, retry_in = setback(error, feed.poll_seconds, feed.failures, random.random())
        async with database.transaction() as connection:
            await feeds.record_failure(connection, feed, cause, health, retry_in)


async def _poll(feed: Feed, database: Database, crawler: Crawler) -> None:
    if feed.kind == "fact_checks":
        await poll_fact_checks(feed, database, crawler)
    elif feed.kind == "headlines" and headlines.is_article_list(feed.url):
        await poll_article_list(feed, database, crawler)
    elif feed.kind == "headlines":
        await _poll_headlines(feed, database, crawler)
    else:
        await _poll_articles(feed, database, crawler)


async def _poll_headlines(feed: Feed, database: Database, crawler: Crawler) -> None:
    """The request is never conditional, since a sitemap index stays as its sitemaps change."""
    found = await headlines.read(feed.url, await crawler.fetch_feed(feed.url), crawler)
    async with database.transaction() as connection:
        if await feeds.record_success(connection, feed):
            await headline_index.add(connection, found)


async def _poll_articles(feed: Feed, database: Database, crawler: Crawler) -> None:
    conditional = feed.body_hash is not None and feed.conditional_polls < MOST_CONDITIONAL
    validators = (feed.etag, feed.last_modified) if conditional else ()
    download = await crawler.fetch_feed(feed.url, *validators)
    polled = _updated_feed(feed, download, conditional)
    if polled.body_hash == feed.body_hash:
        async with database.transaction() as connection:
            await feeds.record_success(connection, polled)
        return
    if (options := feed.table_options) and (table_id := feed.kept_table):
        table = await from_bytes(feed.url, download.body, options)
        async with database.transaction() as connection:
            is_withdrawn = await documents.is_withdrawn(connection, table_id)
            if await feeds.record_success(connection, polled) and not is_withdrawn:
                await statistics.save(
                    connection, table_id, table, options, polled.url, "background"
                )
        return
    content = await read_download(feed.url, download)
    if content.kind != "feed":
        raise BadInput(f"{feed.url} is a {content.kind}, not a feed")
    await _take_in(polled, content, feed.body_hash is None, database, crawler)


def _updated_feed(feed: Feed, download: Download, conditional: bool) -> Feed:
    """Return the feed's record as it will be stored, if the download proves to be a feed."""
    updated = feed.model_copy()
    updated.conditional_polls = feed.conditional_polls + 1 if conditional else 0
    if not download.unchanged:
        updated.url = download.moved_to or feed.url
        updated.etag, updated.last_modified = download.etag, download.last_modified
        updated.body_hash = hashlib.sha256(download.body).hexdigest()
    return updated


async def _take_in(
    feed: Feed, content: Content, first: bool, database: Database, crawler: Crawler
) -> None:
    untrusted, listed = await asyncio.to_thread(_identified, feed, content)
    feed = feed.model_copy()
    feed.untrusted, feed.title = untrusted, content.title or feed.title
    async with database.transaction() as connection:
        seen = await feeds.seen(connection, feed, list(listed))
        often_changed = await feeds.changed_often(connection, feed, PROMPT_CHANGES, BETWEEN_CHECKS)
        fact_checkers = await sources.of_tier(connection, "fact-checker")
    changed = [(key, entry) for key, entry in listed.items() if key not in seen]
    unseen = [
        (key, entry) for key, entry in changed if not (entry.partial and entry.id in often_changed)
    ]
    unseen.sort(key=lambda pair: _newness(pair[1]), reverse=True)
    # An episode takes minutes to transcribe, so each has a poll to itself.
    unseen = unseen if first else unseen[: 1 if feed.transcribe else MOST_NEW]
    if len(unseen) < len(changed):
        # The next poll must read the feed again for what was left, though it has not changed.
        feed.body_hash, feed.etag, feed.last_modified = "", None, None
    new = [entry for _, entry in unseen]
    checked = 1 if feed.transcribe else BACKLOG_CHECKED if first else len(new)
    if feed.transcribe:
        async with database.transaction() as connection:
            await feeds.extend_lease(connection, feed, TRANSCRIBING_SECONDS)
    read = await teasers.with_full_text(
        new[:checked], crawler, fact_checkers, transcribe=feed.transcribe
    )
    read += new[checked:]
    arrivals = [
        Arrival(entry, whole, "link" not in untrusted, checked=place < checked, quiet=first)
        for place, (entry, whole) in enumerate(zip(new, read, strict=True))
    ]
    deleted = with_ids(feed.id, [Entry(id=own_id) for own_id in content.deleted], [])
    # One transaction, so that an entry is never marked as seen without being queued.
    async with aliases.locked(database) as connection:
        if await feeds.record_success(connection, feed):
            await feeds.mark_seen(connection, feed, {key: entry.id for key, entry in unseen})
            await accept(connection, database.installation, arrivals)
            if gone := await aliases.documents(connection, [entry.id or "" for entry in deleted]):
                await documents.withdraw(connection, list(gone.values()))


def _identified(feed: Feed, content: Content) -> tuple[list[str], dict[str, Entry]]:
    """Return the kinds of key that the feed reuses, and its entries by fingerprint."""
    untrusted = sorted({*feed.untrusted, *shared_keys(content.listed)})
    return untrusted, by_fingerprint(with_ids(feed.id, content.listed, untrusted))


def _newness(entry: Entry) -> float:
    """Return a sort key for choosing from a backlog.

    Entries with no date, or one in the future, rank as the oldest and keep the feed's own order.
    """
    stated = entry.published_at
    return stated.timestamp() if stated and stated <= datetime.now(UTC) else float("-inf")
