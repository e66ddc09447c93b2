"""Polls subscribed feeds. A new entry becomes evidence and has its claims checked."""

import asyncio
import logging
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from claimstream import limits
from claimstream.concurrency import map_limited, together
from claimstream.errors import BadInput, FetchError, Outage
from claimstream.identity import digest
from claimstream.ingestors import reviews
from claimstream.ingestors.feeds import fingerprint
from claimstream.ingestors.fetcher import Fetcher
from claimstream.ingestors.sources import as_document, complete, read_download
from claimstream.memory import documents, feeds
from claimstream.memory.database import Connection, Database
from claimstream.memory.feeds import Feed
from claimstream.memory.submissions import submit
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Entry

log = logging.getLogger(__name__)

FEEDS_AT_ONCE = 16
PAGES_AT_ONCE = 4
BACKLOG_CHECKED = 10
"""A new subscription delivers its whole history. Only this many of the newest are checked."""
LEASE_SECONDS = 60
LONGEST_BACKOFF = 6 * 3600

_UNDATED = datetime.min.replace(tzinfo=UTC)


async def poll_feeds(database: Database, fetcher: Fetcher) -> None:
    """Poll each feed when it is due, for ever. A slow feed holds up no other."""
    due: asyncio.Queue[Feed] = asyncio.Queue()
    in_hand: set[str] = set()

    async def schedule() -> None:
        while True:
            with suppress(Outage):
                async with database.transaction() as connection:
                    room = FEEDS_AT_ONCE - len(in_hand)
                    leased = await feeds.lease(connection, room, LEASE_SECONDS)
                for feed in leased:
                    if feed.id not in in_hand:
                        in_hand.add(feed.id)
                        due.put_nowait(feed)
            await asyncio.sleep(0.5)

    async def work() -> None:
        while True:
            feed = await due.get()
            with suppress(Outage):  # The lease runs out, and the feed is due again.
                await poll(feed, database, fetcher)
            in_hand.remove(feed.id)

    await together(schedule, *[work] * FEEDS_AT_ONCE)


async def poll(feed: Feed, database: Database, fetcher: Fetcher) -> None:
    try:
        await _poll(feed, database, fetcher)
    except Outage:
        raise
    except Exception as error:  # No feed, however strange, may stop the others.
        cause = str(error) if isinstance(error, FetchError | BadInput) else f"{feed.url}: {error!r}"
        log.warning("%s", cause)
        backoff = min(feed.poll_seconds * 2 ** min(feed.failures, 20), LONGEST_BACKOFF)
        async with database.transaction() as connection:
            await feeds.record_failure(connection, feed, cause, max(backoff, feed.poll_seconds))


async def _poll(feed: Feed, database: Database, fetcher: Fetcher) -> None:
    download = await fetcher.get(feed.url, feed.etag, feed.last_modified)
    listed: dict[str, Entry] = {}
    if not download.unchanged:
        content = await asyncio.to_thread(read_download, feed.url, download)
        if content.kind != "feed":
            raise BadInput(f"{feed.url} is a {content.kind}, not a feed")
        listed = {fingerprint(entry): entry for entry in content.entries}
        feed = feed.model_copy(
            update={"etag": download.etag, "last_modified": download.last_modified}
        )
    async with database.transaction() as connection:
        seen = await feeds.seen(connection, feed, list(listed))
    new = [entry for key, entry in listed.items() if key not in seen]
    new.sort(key=lambda entry: entry.published_at or _UNDATED, reverse=True)
    checked = len(new) if feed.last_success_at else BACKLOG_CHECKED
    fresh = await map_limited(partial(complete, fetcher=fetcher), new[:checked], PAGES_AT_ONCE)
    # One transaction, so that an entry is never marked as seen without being queued.
    async with database.transaction() as connection:
        if await feeds.record_success(connection, feed, list(listed)):
            await _accept(connection, database.installation, fresh, new[checked:])


async def _accept(
    connection: Connection, installation: str, fresh: list[Entry], backlog: list[Entry]
) -> None:
    evidence, articles = [], []
    for number, entry in enumerate(fresh + backlog):
        try:
            document = as_document(entry)
        except BadInput as error:
            log.warning("skipped the entry %s: its %s", entry.url or repr(entry.title), error)
            continue
        evidence += [document, *reviews.of_entry(entry)]
        if number < len(fresh):
            text = document.text[: limits.ARTICLE_CHARACTERS]
            cut = entry.partial or text != document.text
            articles.append(Article(**dict(entry) | {"text": text, "partial": cut}))
    await documents.add(connection, evidence, "background")
    for article in articles:
        check_id = digest("feed", article.id, article.text)
        await submit(
            connection, installation, article, lane="background", origin="feed", check_id=check_id
        )
