import pytest

from claimstream.ingestors.feeds import poller
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import feeds
from claimstream.memory.work.outbox import Message
from claimstream.streams.topology import TOPOLOGY
from claimstream.telemetry import logs


@pytest.fixture(autouse=True)
def stages_emit_what_the_topology_says(monkeypatch):
    """Fail any test in which a stage sends a kind of task that its `emits` does not list."""
    declared = {(stage.name, task) for stage in TOPOLOGY for task in stage.emits}
    sent, message_of = set(), Message.of

    def noting(task):
        if stage := logs.subject.get().get("stage"):
            sent.add((stage, type(task)))
        return message_of(task)

    monkeypatch.setattr(Message, "of", noting)
    yield
    assert sent - declared == set()


@pytest.fixture
def poll(context, site):
    """Serve a body as the feed, poll it, and return the feed's state."""

    async def polled(body=None, status=200, path="/feed", **headers):
        url = site.url(path) if body is None else site.put(path, body, status, **headers)
        async with context.database.transaction() as connection:
            feed = await feeds.add(connection, url, "Feed", 60)
        await poller.poll(feed, context.database, Crawler(context.fetcher))
        async with context.database.transaction() as connection:
            return next(
                stored for stored in await feeds.subscribed(connection) if stored.id == feed.id
            )

    return polled
