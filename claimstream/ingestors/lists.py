"""Polls the subscriptions that are lists, and bring no article: headlines and fact-checks."""

import asyncio
import tempfile
from datetime import UTC, datetime
from itertools import islice

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.ingestors import claim_reviews, headlines
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import documents, feeds
from claimstream.memory.evidence import headlines as index
from claimstream.memory.evidence.feeds import Feed
from claimstream.memory.postgres.database import Database

LEASE_SECONDS = 3_600
STORED_AT_ONCE = 500


async def poll_article_list(feed: Feed, database: Database, crawler: Crawler) -> None:
    """Read GDELT's files, and note each minute as it is done, so that a restart repeats none."""
    minutes = headlines.minutes_due(feed.read_from, feed.read_until, datetime.now(UTC))
    async with database.transaction() as connection:
        await feeds.extend_lease(connection, feed, LEASE_SECONDS / 6)
    for minute in minutes:
        found = await headlines.of_minute(feed.url, minute, crawler)
        async with database.transaction() as connection:
            if not await feeds.record_minute(connection, feed, minute):
                return
            await index.add(connection, found)
    async with database.transaction() as connection:
        await feeds.record_success(connection, feed)
        if len(minutes) == headlines.GDELT_FILES_A_POLL:
            await feeds.extend_lease(connection, feed, 0)


async def poll_fact_checks(feed: Feed, database: Database, crawler: Crawler) -> None:
    """Take in a schema.org DataFeed, which is too large to hold in memory.

    Its ratings are not vouched for, and replace none that the operator has imported or withdrawn.
    """
    async with database.transaction() as connection:
        await feeds.extend_lease(connection, feed, LEASE_SECONDS)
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
