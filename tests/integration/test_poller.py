import threading
from functools import partial

import pytest

from claimstream.concurrency import alongside
from claimstream.ingestors.feeds import poller
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import feeds
from tests.support.feeds import item, json_feed
from tests.support.memory import query
from tests.support.waiting import eventually


async def stored(context):
    """The texts kept as evidence, and the texts queued for checking."""
    evidence = await query(context.database, "select text from documents")
    checked = await query(context.database, "select article->>'text' as text from checks")
    return sorted(row["text"] for row in evidence), sorted(row["text"] for row in checked)


async def test_only_what_is_new_is_stored_and_checked(context, poll):
    await poll(json_feed(item(1)))
    await poll(json_feed(item(2), item(1, id="renumbered")))
    assert await stored(context) == (["Boat number 1 sank.", "Boat number 2 sank."],) * 2


async def test_a_corrected_entry_replaces_its_document(context, poll):
    await poll(json_feed(item(1)))
    await poll(json_feed(item(1, content_text="No boat sank.")))
    assert await stored(context) == (["No boat sank."], ["Boat number 1 sank.", "No boat sank."])


async def test_a_backlog_is_all_evidence_but_only_its_newest_are_checked(context, poll):
    await poll(json_feed(*(item(n, date_published=f"2026-01-{n}") for n in range(10, 25))))
    evidence, checked = await stored(context)
    assert (len(evidence), checked) == (15, evidence[5:])


async def test_a_teaser_gives_way_to_its_page_or_is_marked_partial(context, poll):
    teasers = [
        {"id": 1, "summary": "Two landmarks…", "url": "/gazette/open-day.html"},
        {"id": 2, "summary": "A page that is gone…", "url": "/gone"},
    ]
    await poll(json_feed(*teasers))
    rows = await query(context.database, "select article from checks")
    partial_by_text = {row["article"]["text"]: row["article"]["partial"] for row in rows}
    assert partial_by_text.pop("A page that is gone…") is True
    ((text, is_partial),) = partial_by_text.items()
    assert "41 metres" in text and not is_partial


async def test_validators_are_sent_back_and_304_is_a_success(context, poll, site):
    await poll(json_feed(item(1)), ETag='"v1"')
    feed = await poll("", 304)
    assert site.requests[-1][1]["If-None-Match"] == '"v1"'
    assert (feed.error, feed.etag) == (None, '"v1"')


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("", 500, "answered 500"),
        ("Access denied", 200, "not a feed"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01", 200, "binary"),
    ],
)
async def test_a_broken_feed_shows_its_error_until_it_recovers(poll, body, status, cause):
    assert cause in (await poll(body, status)).error
    assert (await poll(json_feed(item(1)))).error is None


async def test_feeds_are_polled_again_and_a_stalled_one_holds_up_no_other(context, site):
    release = threading.Event()
    site.routes["/stalled"] = lambda _: (release.wait(), (500, {}, b""))[1]
    async with context.database.transaction() as connection:
        await feeds.add(connection, site.url("/stalled"), "Stalled", 1)
        await feeds.add(connection, site.put("/feed", json_feed(item(1))), "Feed", 1)
    async with alongside(partial(poller.poll_feeds, context.database, Crawler(context.fetcher))):
        await eventually(lambda: query(context.database, "select 1 from documents"))
        site.put("/feed", json_feed(item(2)))
        await eventually(lambda: query(context.database, "select 1 from documents offset 1"))
    release.set()
    assert not await query(context.database, "select 1 from feeds where failures > 0")
