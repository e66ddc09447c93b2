"""The index of headlines, the reports that it leads to, and the feed of earlier fact-checks."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.feeds import headlines, poller, subscriptions
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import documents, erasure, feeds
from claimstream.memory.work import retention
from claimstream.memory.work.events import Owner
from claimstream.processors.articles import coverage
from claimstream.schemas.documents import Document
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.text.words import WORD
from tests.support.feeds import json_feed
from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, as_article, edited
from tests.support.gateway import configured
from tests.support.headlines import Gdelt, publish, sitemap
from tests.support.memory import check, ingest, query
from tests.support.site import serving
from tests.support.traces import places_with

ELSEWHERE = Document(
    id="elsewhere",
    title="Council votes to buy electric ferry",
    published_at=SQUALL.published_at,
    text="Lake Tahoma's rowing club held its spring dinner on Saturday, at which Hector Bloom won "
    "the raffle. He took home a canoe, two oars and a hamper from Dawson's of Pine Street.\n\n"
    "The club's president, Edith Crane, thanked the cooks. She said that the boathouse roof would "
    "be painted in July, and that the club's council votes on a toy ferry for the pond on Sunday.",
)
EXTRA = "The old diesel ferry will be sold to a museum in Bergen after its last crossing."


@pytest.fixture
def outlets():
    with serving("127.0.0.2") as first, serving("127.0.0.3") as second:
        yield first, second


async def follow(context, address):
    crawler = Crawler(context.fetcher)
    found, failed = await subscriptions.find([address], crawler, "headlines")
    if failed:
        raise BadInput(failed[0])
    (feed,) = await subscriptions.subscribe(context.database, found, 900, kind="headlines")
    return await polled(context, feed)


async def polled(context, feed):
    await poller.poll(feed, context.database, Crawler(context.fetcher))
    async with context.database.transaction() as connection:
        return next(one for one in await feeds.subscribed(connection) if one.id == feed.id)


async def titles(context):
    return {row["title"] for row in await query(context.database, "select title from headlines")}


def headline(number, **more):
    return {"url": f"https://a.example/{number}", "title": f"News {number}", "date": ""} | more


async def test_a_sites_news_sitemap_is_found_through_robots_and_an_index(context, site):
    site.put("/", "<html><body><p>Home</p></body></html>")
    site.put("/robots.txt", f"Sitemap: {site.url('/pages.xml')}\nSitemap: {site.url('/all.xml')}")
    site.put("/pages.xml", "<urlset><url><loc>https://a.example/about</loc></url></urlset>")
    inner = site.put("/news.xml", sitemap([headline(1), headline(2, lang="zh-cn")]))
    site.put("/all.xml", f"<sitemapindex><sitemap><loc>{inner}</loc></sitemap></sitemapindex>")
    feed = await follow(context, site.url("/"))
    assert (feed.url, feed.health, await titles(context)) == (
        site.url("/all.xml"),
        "ok",
        {"News 1"},
    )
    assert await query(context.database, "select from documents") == []

    await query(context.database, "update headlines set seen_at = '2001-01-01' returning id")
    await retention.prune(context.database, context.settings)
    assert await titles(context) == set()


async def test_a_feed_gives_only_its_headlines_and_stays_followed_for_its_articles(context, site):
    url = site.put("/feed", json_feed({"id": "1", "content_text": "Words."} | headline(1)))
    async with context.database.transaction() as connection:
        whole = await feeds.add(connection, url, "Feed", 60)
    assert (await follow(context, url)).id != whole.id and await titles(context) == {"News 1"}
    del site.routes["/feed"]
    with pytest.raises(BadInput, match="no news sitemap or feed"):
        await follow(context, site.put("/plain.txt", "Nothing here."))


async def test_gdelts_minutes_are_each_read_once_and_an_outage_loses_none(context, site):
    gdelt = Gdelt(
        site, [headline(1), headline(2, lang="ko"), {"url": "javascript:1", "title": "A"}]
    )
    gdelt.status = 503
    feed = await follow(context, gdelt.url)
    assert feed.health == "limited" and await titles(context) == set()
    failed, gdelt.status = site.requests.pop()[0], 200
    feed = await polled(context, await polled(context, feed))
    asked = [path for path, _ in site.requests]
    assert failed in asked and len(asked) == len(set(asked)) > 100
    assert feed.health == "ok" and await titles(context) == {"News 1"}


def test_after_a_long_stop_the_newest_minutes_come_first():
    now = datetime(2026, 6, 9, 12, 10, 30, tzinfo=UTC)
    old, noon = now - timedelta(days=2), now.replace(minute=0, second=0)
    assert headlines.minutes_due(old, old, now)[:2] == [noon, noon - timedelta(minutes=1)]
    assert headlines.minutes_due(noon - timedelta(hours=12), noon, now) == []


async def test_a_private_check_finds_reads_and_lists_other_reports_and_sends_no_word(
    kafka, context, site, outlets
):
    first, second = outlets
    longer = [edited(one, text=f"{one.text}\n\n{EXTRA}") for one in (GAZETTE, RADIO)]
    found = [publish(first, longer[0], "/a"), publish(second, longer[1], "/b")]
    found += [publish(second, ELSEWHERE, "/c"), found[0] | {"url": first.url("/barred")}]
    first.put("/robots.txt", "User-agent: *\nDisallow: /barred")
    await follow(context, Gdelt(site, [*found, headline(1)]).url)
    reader = Owner("anonymous:1", private=True)
    async with run_stages_if_leader(context):
        report = (await check(context, as_article(SQUALL), owner=reader)).report
    assert RIGHT in [one.correction.source_says for one in report.sentences if one.correction]
    read = {one.url for one in report.coverage if one.is_read}
    assert read == {first.url("/a"), second.url("/b")}
    assert second.url("/c") not in [one.url for one in report.coverage]
    assert all("GDELT" in one.credit for one in report.coverage)
    assert "2 of this event, 1 of other events, 1 could not be read" in report.looked_at
    (omission,) = [one for one in report.omitted if one.text == EXTRA]
    assert omission.independent_sources == 2
    shown = "select data from events where data ? 'coverage' order by id"
    (early, *_) = await query(context.database, shown)
    assert early["data"]["coverage"] and not any(
        one["is_read"] for one in early["data"]["coverage"]
    )

    sent = " ".join(
        f"{unquote(path)} {headers}" for one in (site, *outlets) for path, headers in one.requests
    )
    words = {word.lower() for word in WORD.findall(SQUALL.text) if len(word) > 4}
    assert words.isdisjoint(WORD.findall(sent.lower())) and "/barred" not in sent

    async with context.database.transaction() as connection:
        await erasure.erase_documents(connection, sorted(read))
    assert await places_with(context.database, "Bergen") == set()


async def test_with_search_refused_headlines_are_listed_and_nothing_is_fetched(
    context, site, outlets
):
    close = edited(GAZETTE, title="Orrowmere Council votes to buy an electric ferry for Gullhaven")
    await follow(context, site.put("/news.xml", sitemap([publish(outlets[0], close)])))
    async with run_stages_if_leader(context):
        report = (await check(context, as_article(SQUALL), search=False)).report
    assert [(one.title, one.is_read) for one in report.coverage] == [(close.title, False)]
    assert outlets[0].requests == []


@pytest.mark.parametrize(("hourly", "is_found"), [(1, True), (0, False)])
async def test_a_feeds_lone_story_gets_other_reports_within_its_budget(
    context, site, outlets, poll, hourly, is_found
):
    context = configured(context, lone_stories_hourly=hourly)
    entry = {"id": "1", "url": SQUALL.url, "title": SQUALL.title, "content_text": SQUALL.text}
    await poll(json_feed(entry | {"date_published": SQUALL.published_at.isoformat()}))
    await ingest(context)
    await follow(context, site.put("/news.xml", sitemap([publish(outlets[0], GAZETTE)])))
    await coverage.look_again(context)
    await ingest(context)
    (row,) = await query(context.database, "select report from checks")
    assert bool(row["report"]["compared_with"]) == bool(outlets[0].requests) == is_found


def data_feed(*reviews):
    items = [
        {"@type": "ClaimReview", "claimReviewed": claim, "url": url}
        | {"reviewRating": {"alternateName": "False"}}
        for claim, url in reviews
    ]
    elements = [{"@type": "DataFeedItem", "item": [item]} for item in items]
    return json.dumps({"@type": "DataFeed", "dataFeedElement": elements})


async def test_the_data_feed_is_followed_and_only_known_publishers_decide(context, site):
    known, stranger = "The Skerrin Bridge is made of glass.", "The Varn Tunnel is full of bats."
    body = data_feed((known, "https://fullfact.org/a"), (stranger, "https://spam.example/b"))
    url = site.put("/data.json", body[:-60], **{"Content-Type": "application/json"})
    settings = context.settings.model_copy(update={"fact_check_feed_url": url})
    (feed,) = await subscriptions.follow_fact_checks(context.database, settings)
    assert "not valid JSON" in (await polled(context, feed)).error
    site.put("/data.json", body, ETag="1")
    feed = await polled(context, feed)
    await ingest(context)
    async with run_stages_if_leader(context):
        verdicts = [(await check(context, one)).verdicts[0].verdict for one in (known, stranger)]
    assert (feed.health, verdicts) == ("ok", ["refuted", "unverified"])

    async with context.database.transaction() as connection:
        await documents.withdraw(connection, ["https://fullfact.org/a"])
    await polled(context, feed)
    assert site.requests[-1][1]["If-None-Match"] == "1"
    states = await query(context.database, "select state from documents order by url")
    assert [row["state"] for row in states] == ["withdrawn", "indexed"]
