import pytest

from claimstream.ingestors import poller
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import feeds


@pytest.fixture
def poll(context, site):
    """Serve a body as the feed, poll it, and return the feed's state."""

    async def polled(body=None, status=200, path="/feed", **headers):
        url = site.url(path) if body is None else site.put(path, body, status, **headers)
        async with context.database.transaction() as connection:
            feed = await feeds.add(connection, url, "Feed", 60)
        await poller.poll(feed, context.database, Crawler(context.fetcher))
        async with context.database.transaction() as connection:
            return next(one for one in await feeds.subscribed(connection) if one.id == feed.id)

    return polled
