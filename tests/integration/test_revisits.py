"""Verdicts that follow the evidence with no one asking again, on the real store and models."""

from datetime import UTC, date, datetime
from unittest.mock import AsyncMock

import pytest

from claimstream.memory.checking import checks, revisits
from claimstream.memory.evidence import documents, sources
from claimstream.memory.work import retention
from claimstream.memory.work.events import OPERATOR
from claimstream.rules.verdict.reopening import Neighbour, to_reopen
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.desk import ReviewRequest, SourceSettings
from claimstream.schemas.documents import Document
from claimstream.services.reviewing import review
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.memory import (
    BRIDGE,
    FALSE,
    TRUE,
    after,
    check,
    ingest,
    match_new_passages,
    query,
    remember,
    result,
)

SQUALL = Document(id="squall", text=FALSE, url="https://squall.example/a")


async def watched(context, subject):
    """Check it once, and return a function that gives the answer as it is by then."""
    async with run_stages_if_leader(context):
        first = await check(context, subject)

    async def latest():
        return (await result(context, first.check_id)).verdicts[0]

    return latest


async def test_evidence_a_correction_and_a_withdrawal_each_revise_and_say_why(context):
    latest = await watched(context, TRUE)
    await ingest(context, BRIDGE)
    verdict = await latest()
    assert (verdict.verdict, verdict.revision) == ("supported", 2)
    assert verdict.change.summary == (
        "Changed from unverified to supported after new evidence from almanac.example."
    )
    assert [source.quote for source in verdict.change.sources] == [BRIDGE.text]

    await ingest(context, BRIDGE.model_copy(update={"text": FALSE}))
    verdict = await latest()
    assert (verdict.verdict, verdict.change.cause) == ("refuted", "correction")

    await after(context, documents.withdraw, [BRIDGE.url])
    verdict = await latest()
    assert (verdict.verdict, verdict.change.cause) == ("unverified", "withdrawal")
    assert (verdict.revision, verdict.evidence) == (4, [])


async def test_a_correction_that_leaves_the_subject_still_reopens_the_claim(context):
    await ingest(context, BRIDGE)
    latest = await watched(context, TRUE)
    await ingest(context, Document(id=BRIDGE.id, text="This page was published in error."))
    assert (await latest()).verdict == "unverified"


async def test_no_change_makes_no_event(context):
    await ingest(context, BRIDGE)
    await watched(context, TRUE)
    before = await query(context.database, "select count(*) from events")
    related = Document(id="toll", text="The Skerrin Bridge is painted green.")
    await ingest(context, related, Document(id="other", text="Puffins nest in burrows."))
    assert await query(context.database, "select count(*) from events") == before
    assert await query(context.database, "select revision from claims") == [{"revision": 1}]


async def test_many_passages_queue_a_claim_once_and_unrelated_ones_never(context):
    await watched(context, TRUE)
    await remember(context, Document(id="other", text="Puffins nest in burrows on the cliffs."))
    await match_new_passages(context)
    assert not await query(context.database, "select 1 from revisits")
    for number in range(3):
        await remember(context, BRIDGE.model_copy(update={"id": str(number)}))
        await match_new_passages(context)
    assert len(await query(context.database, "select 1 from outbox where topic ^@ 'claims.'")) == 1


async def test_a_passage_is_reranked_against_few_claims_but_reopens_every_wording(
    context, monkeypatch
):
    monkeypatch.setattr("claimstream.rules.verdict.reopening.MOST_RERANKED", 2)
    async with run_stages_if_leader(context):
        for day in range(1, 6):
            await check(context, Claim(claim=TRUE, claim_date=date(2020, 1, day)))
    # Wordings of one claim, since the very same text is reranked only once.
    await query(context.database, "update claims set text = text || claim_date returning 1")
    await remember(context, BRIDGE)
    counted = AsyncMock(wraps=context.models.rerank)
    monkeypatch.setattr(context.models, "rerank", counted)
    await match_new_passages(context)
    assert counted.await_count == 2
    assert len(await query(context.database, "select 1 from revisits")) == 5


async def test_a_claim_that_no_one_has_seen_lately_rests_until_it_is_asked_again(context):
    latest = await watched(context, TRUE)
    for table, column in (("claims", "created_at"), ("sightings", "seen_at")):
        await query(context.database, f"update {table} set {column} = '2020-01-01' returning 1")
    await retention.prune(context.database, context.settings)
    await ingest(context, BRIDGE)
    assert (await latest()).verdict == "unverified"
    await watched(context, TRUE)
    assert (await latest()).verdict == "supported"
    assert await query(context.database, "select resting from claims") == [{"resting": False}]


async def test_a_resting_claim_still_loses_a_quote_that_is_withdrawn(context):
    await ingest(context, BRIDGE)
    latest = await watched(context, TRUE)
    await query(context.database, "update claims set resting = true returning 1")
    await after(context, documents.withdraw, [BRIDGE.id])
    assert (await latest()).verdict == "unverified"


async def test_a_revision_reaches_each_earlier_asking_once_in_its_own_words(context):
    wordings = [TRUE, TRUE, TRUE.upper(), TRUE]
    async with run_stages_if_leader(context):
        asked = [await check(context, words) for words in wordings]
    await ingest(context, BRIDGE)
    events = await query(
        context.database,
        """select check_id, data ->> 'claim' as claim from events
           where type = 'verdict' and data ->> 'verdict' = 'supported'""",
    )
    expected = [(checked.check_id, words) for checked, words in zip(asked, wordings, strict=True)]
    assert sorted(tuple(event.values()) for event in events) == sorted(expected)
    for checked in asked:
        assert (await result(context, checked.check_id)).verdicts[0].verdict == "supported"


def test_a_document_reopens_at_once_what_it_is_plainly_on_and_a_few_more_and_the_rest_later():
    def near(name, distance=0.3):
        return Neighbour(name, "Gulls nest.", "Puffins dive.", distance, least_relevance=-6)

    scores = {f"plain {n}": 5.0 for n in range(6)} | {f"weak {n}": -n / 10 for n in range(40)}
    relevance = {near(name): score for name, score in scores.items()} | {near("beside it"): -9}
    neighbours = [*relevance, near("unranked"), near("far", 0.65)]
    now, later = to_reopen(neighbours, relevance, passages=20)
    assert (now, later) == ({*[*scores][:9]}, {*[*scores][9:27], "unranked"})


@pytest.mark.parametrize(("indexed", "reranked"), [(200, 500), (4, 3)])
async def test_one_short_document_revises_all_the_claims_that_it_decides(
    context, monkeypatch, indexed, reranked
):
    monkeypatch.setattr("claimstream.processors.evidence.revisit.INDEXED", indexed)
    monkeypatch.setattr("claimstream.rules.verdict.reopening.MOST_RERANKED", reranked)
    towns = "Ayr Brae Crail Dunure Elie Fyvie Girvan Huntly Insch Jedburgh Keith Largs Moffat Nairn"
    facts = [
        f"{town} has {11 + 3 * n} boats." for n, town in enumerate(f"{towns} Oban Perth".split())
    ]
    async with run_stages_if_leader(context):
        for fact in facts:
            await check(context, fact)
    await ingest(context, Document(id="boats", text=" ".join(facts)))
    assert await query(context.database, "select text from claims where revision = 1") == []


async def test_a_revisit_that_saw_too_little_stays_queued(context):
    claim_id = (await (await watched(context, TRUE))()).claim_id
    async with context.database.transaction() as connection:
        await revisits.queue(connection, [claim_id], 5)
        await revisits.queue(connection, [claim_id], 7)
        assert [await revisits.finish(connection, claim_id, mark) for mark in (5, 7)] == [
            False,
            True,
        ]


async def test_a_new_fact_check_revises_a_report(context):
    async with run_stages_if_leader(context):
        check_id = (await check(context, Article(text=FALSE))).check_id
    await ingest(
        context,
        Document(id="fact-check:1", text=FALSE, shelf="fact_checks", rating="False", vouched=True),
    )
    report = (await result(context, check_id)).report
    assert (report.rated, report.claims[0].verdict) == (True, "refuted")


async def test_an_articles_claims_keep_their_order_when_one_is_rewritten(context):
    article = Article(text="The Pellam Foundry opened in 1904. The Orrel Dam closed in 1977.")
    async with run_stages_if_leader(context):
        checked = await check(context, article)
    first, second = checked.report.claims
    async with context.database.transaction() as connection:
        # Without an index, rows come as they are stored, with the last one written at the end.
        await connection.execute("set local enable_indexscan = off")
        await connection.execute("set local enable_bitmapscan = off")
        for rewritten in (first, second, first):
            rewrite = "update sightings set verdict = verdict where claim_id = %s"
            await connection.execute(rewrite, [rewritten.claim_id])
            stored = await checks.get(connection, checked.check_id, OPERATOR)
            assert [claim.claim for claim in stored.verdicts] == [first.claim, second.claim]


async def test_a_changed_or_withdrawn_rating_is_named_as_the_cause(context):
    rated = Document(
        id="fact-check:1", text=FALSE, shelf="fact_checks", rating="False", vouched=True
    )
    await ingest(context, rated)
    latest = await watched(context, FALSE)
    await ingest(context, rated.model_copy(update={"rating": "True"}))
    assert ((await latest()).verdict, (await latest()).change.cause) == ("supported", "correction")
    await after(context, documents.withdraw, ["1"])
    assert ((await latest()).verdict, (await latest()).change.cause) == ("unverified", "withdrawal")


async def test_a_source_can_be_outranked_or_watched_only(context):
    await ingest(context, BRIDGE, SQUALL)
    latest = await watched(context, TRUE)
    assert (await latest()).verdict == "mixed"
    await after(context, sources.update, "www.almanac.example", SourceSettings(tier="news"))
    await after(context, sources.update, BRIDGE.url, SourceSettings(tier="primary"))
    verdict = await latest()
    assert (verdict.verdict, verdict.evidence[0].tier) == ("supported", "primary")
    await after(context, sources.update, "almanac.example", SourceSettings(watch_only=True))
    assert [cited.document_id for cited in (await latest()).evidence] == ["squall"]
    await after(context, sources.update, "almanac.example", SourceSettings(watch_only=False))
    assert (await latest()).verdict == "supported"


@pytest.mark.parametrize(("about", "verdict"), [(None, "refuted"), (date(2021, 9, 1), "supported")])
async def test_a_claim_about_now_follows_the_newer_source_and_a_dated_one_its_date(
    context, about, verdict
):
    mayors = [
        Document(
            id=name,
            text=f"{name} is the mayor of Gullhaven.",
            url=f"https://{year}.example/",
            published_at=datetime(year, 5, 1, tzinfo=UTC),
        )
        for name, year in (("Ann Orr", 2021), ("Tom Bell", 2023))
    ]
    await ingest(context, *mayors)
    latest = await watched(context, Claim(claim=mayors[0].text, claim_date=about))
    assert (await latest()).verdict == verdict


async def test_no_model_overwrites_a_review_but_contrary_evidence_flags_it(context):
    await ingest(context, BRIDGE)
    latest = await watched(context, TRUE)
    request = ReviewRequest(verdict="refuted", note="The almanac is wrong.")
    await after(context, review, (await latest()).claim_id, request)
    # What the editor had already seen is no reason to ask again.
    await ingest(context, Document(id="toll", text="The Skerrin Bridge is painted green."))
    verdict = await latest()
    assert (verdict.status, verdict.revision, verdict.review.flagged) == (
        "human_reviewed",
        2,
        False,
    )

    archive = Document(id="new", text="In 1974 the mayor opened the Skerrin Bridge.")
    await ingest(context, archive)
    verdict = await latest()
    assert (verdict.verdict, verdict.status, verdict.review.flagged) == (
        "refuted",
        "human_reviewed",
        True,
    )
    assert [source.document_id for source in verdict.change.sources] == ["new"]
