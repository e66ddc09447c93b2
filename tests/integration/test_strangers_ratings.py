"""Anyone can publish ClaimReview. Whose ratings decide a verdict?"""

import json

import pytest

from claimstream.cli.commands.ingest import fact_checks_in
from claimstream.ingestors.feeds.subscriptions import starters
from claimstream.ingestors.pages.article import parse_page
from claimstream.ingestors.rows.claim_reviews import of_entry
from claimstream.memory.evidence import sources
from claimstream.rules.factchecks import ratings
from claimstream.schemas.desk import SourceSettings
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.evidence import match
from tests.support.memory import FALSE, after, check, ingest

STRANGER = "https://pills.example/bridge"
LICENCE = "https://creativecommons.org/licenses/by/4.0/"


def review(url, rating="False"):
    return {"url": url, "claimReviewed": FALSE, "reviewRating": {"alternateName": rating}}


def data_feed(*reviews):
    licensed = {"sdLicense": LICENCE, "sdPublisher": {"name": "The Commons"}}
    return json.dumps({"dataFeedElement": [{"item": [each | licensed]} for each in reviews]})


def page(url):
    return f'<html><script type="application/ld+json">{json.dumps(review(url))}</script><p>No.</p>'


async def imported(context, source):
    return [document async for document in fact_checks_in(str(source), context.fetcher, [])]


async def verdict_on_the_claim(context):
    async with run_stages_if_leader(context):
        return (await check(context, FALSE)).verdicts[0]


async def test_a_stranger_s_rating_is_shown_and_decides_once_the_source_has_a_tier(context):
    await ingest(context, *of_entry(parse_page(page(STRANGER), STRANGER)))
    verdict = await verdict_on_the_claim(context)
    (shown,) = verdict.fact_checks
    assert (verdict.verdict, shown.relation, shown.rating) == ("unverified", "same", "False")
    assert not shown.trusted and "not a known fact-checker" in verdict.explanation

    await after(context, sources.update, STRANGER, SourceSettings(tier="fact-checker"))
    assert (await verdict_on_the_claim(context)).verdict == "refuted"


async def test_in_a_data_feed_only_a_known_publisher_decides_and_is_credited(context, tmp_path):
    known = "https://www.snopes.com/fact-check/bridge"
    reviews = review(STRANGER, "True"), review(None, "True"), review(known)
    (feed := tmp_path / "feed.json").write_text(data_feed(*reviews))
    await ingest(context, *await imported(context, feed))
    verdict = await verdict_on_the_claim(context)
    (cited,) = verdict.evidence
    assert (verdict.verdict, cited.url, len(verdict.fact_checks)) == ("refuted", known, 3)
    assert cited.credit == f"Compiled by The Commons, and licensed under {LICENCE}"


async def test_an_imported_rating_decides_even_after_a_feed_meets_its_page(context, tmp_path):
    (table := tmp_path / "ours.csv").write_text(f'claim,rating,url\n"{FALSE}",False,{STRANGER}\n')
    await ingest(context, *await imported(context, table))
    await ingest(context, *of_entry(parse_page(page(STRANGER), STRANGER)))
    assert (await verdict_on_the_claim(context)).verdict == "refuted"


async def test_an_import_vouches_for_what_it_names_and_no_further(context, site):
    own = site.put("/own", page(None))
    other = site.put("/other", page(None)).replace("127.0.0.1", "localhost")
    items = [{"id": url, "url": url, "title": "Bridge"} for url in (own, other)]
    for source, expected in {
        own: [True],
        site.put("/feed", json.dumps({"items": items})): [True, False],
        site.put("/list.json", json.dumps([review(STRANGER)])): [True],
        site.put("/data.json", data_feed(review(STRANGER))): [False],
    }.items():
        assert [document.vouched for document in await imported(context, source)] == expected


@pytest.mark.parametrize(
    ("url", "tier", "is_known"),
    [
        ("https://snopes.com.pills.example/a", None, False),
        ("https://www.snopes.com/a", "unknown", False),
        (STRANGER, "news", True),
    ],
)
def test_the_operator_s_tier_outranks_the_list(url, tier, is_known):
    assert ratings.is_known_publisher(url, tier) == is_known


def test_each_starter_fact_checker_is_known():
    listed = starters(["en", "de", "fr", "pt"])
    assert all(ratings.is_known_publisher(each.url, None) for each in listed if each.tier != "news")


def test_strangers_do_not_crowd_out_a_trusted_rating():
    spam = [match(FALSE, "True", score=0.9, trusted=False) for _ in range(6)]
    trusted = match(FALSE, "False", score=0.8)
    assert ratings.best([trusted, *spam], 5) == [*spam[:4], trusted]
