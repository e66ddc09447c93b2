"""Feeds, servers and pages as they really behave."""

import json

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.feeds import poller
from claimstream.ingestors.feeds.discovery import discover
from claimstream.ingestors.feeds.entries import PROMPT_CHECKS, check_edits
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import documents, sources
from claimstream.schemas.desk import SourceSettings
from tests.support.feeds import atom, item, json_feed, page
from tests.support.memory import query
from tests.support.site import serving

TEASER = "Harbour board votes to dredge the north channel"
STORY = "The harbour board has voted to dredge the north channel, which had silted up. " * 6


async def column(context, text):
    return sorted(next(iter(row.values())) for row in await query(context.database, text))


async def texts(context):
    return await column(context, "select text from documents where state != 'withdrawn'")


async def checks(context):
    return len(await query(context.database, "select 1 from checks"))


async def test_a_new_id_with_a_new_headline_is_the_same_article(context, poll):
    await poll(json_feed(item(1, url="/boat", title="Boat lost")))
    await poll(json_feed(item(1, id="moved", url="/boat?utm_source=x#ref=rss", title="Boat sinks")))
    assert await column(context, "select title from documents") == ["Boat sinks"]
    assert await checks(context) == 1


async def test_one_story_in_two_feeds_and_at_an_amp_address_is_one_article(context, poll):
    await poll(json_feed(item(1, url="/news/boat")))
    await poll(json_feed(item(1, url="/news/boat/amp", title="Boat")), path="/other")
    await poll(json_feed({"id": 9, "summary": "Boat…", "url": "/news/boat"}), path="/teasers")
    assert (await texts(context), await checks(context)) == (["Boat number 1 sank."], 1)


@pytest.mark.parametrize("shared", [{"id": "same"}, {"id": None, "url": "/same"}])
async def test_a_feed_that_once_shared_an_id_or_a_link_is_not_trusted_again(context, poll, shared):
    await poll(json_feed(item(1, **shared), item(2, **shared)))
    await poll(json_feed(item(3, **shared)))
    await poll(json_feed(item(4, **shared)))
    assert len(await texts(context)) == 4


async def test_a_live_blog_stays_checked_at_a_bounded_rate(context, poll):
    current = "select article ->> 'text' from checks where not retired"
    for goals in range(PROMPT_CHECKS + 2):
        await poll(json_feed(item(1, content_text=f"Goals so far: {goals}.")))
        await check_edits(context.database)
    assert await texts(context) == [f"Goals so far: {goals}."]
    assert await column(context, current) == [f"Goals so far: {PROMPT_CHECKS - 1}."]

    await query(
        context.database, "update checks set created_at = created_at - interval '1 h' returning 1"
    )
    for _ in range(2):
        await check_edits(context.database)
    assert await column(context, current) == [f"Goals so far: {goals}."]
    assert len(await query(context.database, "select from checks")) == PROMPT_CHECKS + 1


async def test_a_correction_that_is_taken_back_is_a_change_too(context, poll):
    for text in ("Two died.", "Three died.", "Two died."):
        await poll(json_feed(item(1, content_text=text)))
    assert await texts(context) == ["Two died."]
    current = "select article ->> 'text' from checks where not retired and state = 'queued'"
    assert await column(context, current) == ["Two died."]


async def test_a_teaser_can_be_corrected_to_a_short_notice(context, poll):
    for summary in (TEASER, "Retracted."):
        await poll(json_feed({"id": 1, "summary": summary}))
    assert await texts(context) == ["Retracted."]


async def test_stories_that_share_only_a_stock_line_stay_apart(context, poll):
    line = "This is a developing story."
    await poll(json_feed(*(item(n, title=f"No. {n}", content_text=line) for n in (1, 2))))
    assert await texts(context) == [line, line]


async def test_another_feeds_comment_does_not_replace_the_article(context, poll):
    await poll(json_feed(item(1, url="/story", content_text=STORY)))
    for comment in ("I doubt it.", "I still doubt it."):
        await poll(json_feed(item(1, url="/story", content_text=comment)), path="/blog")
    assert await texts(context) == [STORY.strip()]


async def test_what_was_withdrawn_does_not_come_back_with_an_edit(context, poll, site):
    await poll(json_feed(item(1, url="/boat")))
    async with context.database.transaction() as connection:
        await documents.withdraw(connection, [site.url("/boat")])
    await poll(json_feed(item(1, url="/boat", content_text="Two boats sank.")))
    assert await texts(context) == []


async def test_a_flood_is_taken_in_over_several_polls(context, poll, monkeypatch):
    monkeypatch.setattr(poller, "MOST_NEW", 2)
    await poll(json_feed())
    for stored in (2, 3):
        await poll(json_feed(item(1), item(2), item(3)), ETag="same")
        assert len(await texts(context)) == stored


async def test_a_fact_checkers_rating_is_read_from_its_page_and_kept_current(context, poll, site):
    async with context.database.transaction() as connection:
        await sources.update(connection, site.url("/"), SourceSettings(tier="fact-checker"))
    for edition, claim in enumerate(["The boat sank.", "A ferry sank."]):
        review = {"@type": "ClaimReview", "claimReviewed": claim, "reviewRating": {"name": "False"}}
        site.put(
            "/check",
            page(STORY, f'<script type="application/ld+json">{json.dumps(review)}</script>'),
        )
        await poll(json_feed(item(1, url="/check", content_text=f"{STORY} {edition}")))
    assert await texts(context) == ["A ferry sank.", f"{STORY} 1"]


async def test_a_correction_behind_an_unchanged_teaser_is_found_by_its_date(context, poll, site):
    teaser = {"id": 1, "summary": TEASER, "url": "/story"}
    site.put("/story", page(STORY))
    await poll(json_feed(teaser))
    site.put("/story", page(STORY.replace("has voted", "has not voted")))
    await poll(json_feed(teaser | {"date_modified": "2026-02-01T10:00:00Z"}))
    (text,) = await texts(context)
    assert "has not voted" in text


async def test_a_tombstone_withdraws_its_entry(context, poll):
    await poll(atom("<entry><id>a&amp;b</id><content>Boat sank.</content></entry>"))
    assert await texts(context) == ["Boat sank."]
    await poll(atom('<at:deleted-entry ref="a&amp;b" when="2026-01-01T00:00:00Z"/>'))
    assert (await texts(context), await column(context, "select retired from checks")) == (
        [],
        [True],
    )


async def test_only_a_backlog_is_quiet_and_a_backdated_entry_is_still_new(context, poll):
    await poll(json_feed(item(1, date_published="2090-01-01")))
    await poll(json_feed(item(2, date_published="2001-01-01")))
    assert await column(context, "select quiet from checks") == [False, True]


async def test_a_stuck_validator_is_passed_over_now_and_then(context, poll, site, monkeypatch):
    monkeypatch.setattr(poller, "MOST_CONDITIONAL", 2)
    await poll(json_feed(item(1)), ETag="stuck")
    fresh = json_feed(item(2)).encode()
    site.routes["/feed"] = lambda request: (
        (304, {}, b"") if request.headers["If-None-Match"] else (200, {"ETag": "stuck"}, fresh)
    )
    for stored in (1, 1, 2):
        await poll()
        assert len(await texts(context)) == stored


@pytest.mark.parametrize(
    ("reply", "health", "least_wait"),
    [
        (("", 429, {"Retry-After": "7200"}), "limited", 7100),
        (("", 503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "limited", 86_400),
        (("", 403, {}), "blocked", 600),
        ((page("Checking your browser before you continue."), 200, {}), "broken", 600),
        (("", 304, {}), "failing", 55),
        (("", 410, {}), "gone", 55),
    ],
)
async def test_each_failure_has_its_health_and_its_wait(context, poll, reply, health, least_wait):
    body, status, headers = reply
    assert (await poll(body, status, **headers)).health == health
    (wait,) = await column(context, "select extract(epoch from next_poll_at - now()) from feeds")
    assert wait > least_wait


@pytest.mark.parametrize(
    ("status", "target", "path"),
    [
        (301, json_feed(item(1)), "/new"),
        (302, json_feed(item(1)), "/feed"),
        (301, "Parked", "/feed"),
    ],
)
async def test_only_a_permanent_move_to_a_feed_is_adopted(poll, site, status, target, path):
    site.put("/new", target)
    assert (await poll("", status, Location="/new")).url == site.url(path)


async def test_robots_txt_keeps_a_page_unread(context, poll, site):
    site.put("/robots.txt", "User-agent: claimstream\nDisallow: /*private")
    teasers = [
        {"id": n, "summary": f"{TEASER} {n}", "url": site.put(f"/a/{n}", page(STORY))}
        for n in ("private", "open")
    ]
    await poll(json_feed(*teasers))
    assert "/a/private" not in [path for path, _ in site.requests]
    assert await column(context, "select article -> 'partial' from checks") == [False, True]


@pytest.mark.parametrize(
    "bodies", [["We and our partners use cookies to store data on your device. " * 8], [STORY] * 2]
)
async def test_a_wall_is_not_taken_for_the_article(context, poll, site, bodies):
    teasers = [
        {"id": n + 1, "summary": f"{TEASER} {n}", "url": site.put(f"/{n}", page(body))}
        for n, body in enumerate(bodies)
    ]
    await poll(json_feed(*teasers))
    assert await texts(context) == [teaser["summary"] for teaser in teasers]


async def test_a_link_through_an_aggregator_is_credited_to_the_publisher(context, poll, site):
    with serving() as publisher:
        story = publisher.put("/story", page(STORY))
        link = site.put("/out", "", 302, Location=story)
        await poll(json_feed({"id": 1, "summary": TEASER, "url": link}))
    assert await column(context, "select url from documents") == [story]


async def test_a_site_gives_the_feed_that_it_announces_or_keeps_in_a_usual_place(context, site):
    crawler = Crawler(context.fetcher)
    home = site.put("/", page("Welcome"))
    with pytest.raises(BadInput, match="does not seem to have one"):
        await discover(home, crawler)
    usual = site.put("/atom.xml", atom(""))
    assert (await discover(home, crawler)).url == usual
    site.put("/comments", atom(""))
    links = "".join(
        f'<link rel="alternate" type="application/rss+xml" href="{href}">'
        for href in ("/comments", "gazette/rss.xml")
    )
    site.put("/", page("Welcome", links))
    assert (await discover(home, crawler)).url == site.url("/gazette/rss.xml")
