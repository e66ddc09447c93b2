"""The rules of evidence, identity and order, on the real store and models."""

from datetime import date

import pytest

from claimstream.memory.checking import checks, claim_search
from claimstream.memory.evidence import documents
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.processors.claims.classify import classify
from claimstream.processors.claims.reason import reason
from claimstream.processors.claims.retrieve import retrieve
from claimstream.processors.claims.score import MOST_ROUNDS, score
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.documents import Document
from claimstream.schemas.tasks import Classified, Reasoned
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.memory import BRIDGE, FALSE, TRUE, ask, check, ingest, query, remember, result

STORY = f"{FALSE} Is that not a surprise? We certainly thought so when we first heard about it."


async def verdict_on(context, subject, **options):
    async with run_stages_if_leader(context):
        return (await check(context, subject, **options)).verdicts[0]


async def task_for(context, text):
    check_id = await ask(context, text)
    async with context.database.transaction() as connection:
        return await checks.unanswered(connection, check_id)


async def run_up_to_score(context, tasks):
    return await reason(await retrieve(await classify(tasks, context), context), context)


async def test_an_empty_memory_decides_nothing(context):
    verdict = await verdict_on(context, "Paris is the capital of France.")
    assert (verdict.verdict, verdict.status, verdict.evidence) == ("unverified", "model_only", [])


async def test_new_evidence_makes_a_revision_and_keeps_the_old_one(context):
    async with run_stages_if_leader(context):
        first = await check(context, TRUE)
        await remember(context, BRIDGE)
        second = await check(context, TRUE.upper())
        again = await result(context, first.check_id)
    assert (second.verdicts[0].claim, second.verdicts[0].revision) == (TRUE.upper(), 2)
    assert (again.verdicts[0].claim, again.verdicts[0].verdict) == (TRUE, "supported")
    rows = await query(
        context.database, "select verdict->>'verdict' v from verdicts order by revision"
    )
    assert [row["v"] for row in rows] == ["unverified", "supported"]


async def test_a_repeated_claim_goes_straight_to_score_and_is_not_revised(context):
    await remember(context, BRIDGE)
    first = await verdict_on(context, TRUE)
    (task,) = await classify(await task_for(context, TRUE), context)
    assert isinstance(task, Reasoned)

    await remember(context, Document(id="other", text="Puffins nest in burrows on the cliffs."))
    assert await verdict_on(context, TRUE) == first


async def test_a_date_or_a_private_owner_makes_another_claim(context):
    reader = Owner("reader", private=True)
    plain = await verdict_on(context, TRUE)
    dated = await verdict_on(context, Claim(claim=TRUE, claim_date=date(2020, 1, 1)))
    private = await verdict_on(context, TRUE, owner=reader)
    assert len({plain.claim_id, dated.claim_id, private.claim_id}) == 3
    pages = claim_search.latest_verdicts(context.database, OPERATOR)
    assert [page async for page in pages] == [[plain, dated]]


@pytest.mark.parametrize(
    "stored",
    [
        Document(id="itself", text=STORY),
        Document(id="copy", text=f"By wire. {STORY} More soon.", url="https://other.example/a"),
        Document(
            id="page",
            text="It was in 1991 that the Skerrin Bridge opened.",
            url="https://www.squall.example/a/?utm_source=x",
        ),
    ],
    ids=lambda document: document.id,
)
async def test_an_article_is_not_evidence_for_itself(context, stored):
    await remember(context, stored)
    article = Article(text=STORY, url="https://squall.example/a")
    async with run_stages_if_leader(context):
        submitted = await check(context, article)
        # Asked on its own, the claim may cite that source. The article's report still may not.
        direct = await check(context, FALSE)
        report = (await result(context, submitted.check_id)).report
    assert direct.verdicts[0].verdict == "supported"
    assert [(claim.verdict, claim.evidence) for claim in report.claims] == [("unverified", [])]
    assert not report.rated


async def test_sources_that_disagree_give_mixed_and_both_quotes(context):
    await remember(context, BRIDGE, Document(id="s", text=FALSE, url="https://squall.example/a"))
    verdict = await verdict_on(context, TRUE)
    assert (verdict.verdict, verdict.status, verdict.independent_sources) == (
        "mixed",
        "disputed",
        2,
    )
    assert {e.stance: e.quote for e in verdict.evidence} == {
        "supports": BRIDGE.text,
        "refutes": FALSE,
    }


async def test_a_refutation_quotes_the_deciding_sentence_and_corrects_the_words_as_asked(context):
    text = f"Gulls nest on its towers in spring. {TRUE} Tolls are taken at the northern end."
    await remember(context, Document(id="long", text=text))
    for asked in (FALSE, f"  {FALSE.replace(' ', '  ')}"):
        verdict = await verdict_on(context, asked)
        fault = verdict.claim[verdict.correction.start : verdict.correction.end]
        assert (verdict.verdict, verdict.evidence[0].quote) == ("refuted", TRUE)
        assert (fault.split(), verdict.correction.source_says) == (["1991"], "1974")


async def test_evidence_that_arrives_during_a_run_sends_the_claim_back(context):
    reasoned = await run_up_to_score(context, await task_for(context, TRUE))
    await remember(context, BRIDGE)
    (again,) = await score(reasoned, context)
    assert type(again) is Classified
    assert not await query(context.database, "select 1 from verdicts")


@pytest.mark.parametrize("rounds", [0, MOST_ROUNDS])
async def test_evidence_that_is_withdrawn_during_a_run_is_not_the_last_word(context, rounds):
    await remember(context, BRIDGE)
    (reasoned,) = await run_up_to_score(context, await task_for(context, TRUE))
    async with context.database.transaction() as connection:
        await documents.withdraw(connection, [BRIDGE.id])
    again = await score([reasoned.model_copy(update={"rounds": rounds})], context)
    assert len(again) + len(await query(context.database, "select 1 from revisits")) == 1


async def test_a_run_that_saw_less_cannot_overwrite_one_that_saw_more(context):
    (slow,) = await run_up_to_score(context, await task_for(context, TRUE))
    await remember(context, BRIDGE)
    await score(await run_up_to_score(context, await task_for(context, TRUE)), context)
    assert await score([slow], context) == []
    (verdict,) = (await result(context, slow.check_id)).verdicts
    assert (verdict.verdict, verdict.revision) == ("supported", 1)


async def test_a_quote_that_was_edited_away_is_not_cited(context):
    await remember(context, BRIDGE)
    retrieved = await retrieve(await classify(await task_for(context, TRUE), context), context)
    await remember(context, BRIDGE.model_copy(update={"text": "This page has been withdrawn."}))
    assert retrieved[0].dossier.candidates
    assert (await reason(retrieved, context))[0].dossier.readings == []


async def test_a_report_has_its_claims_their_speakers_and_tone(context):
    await remember(context, BRIDGE)
    quoted = "“The bridge opened in 1991,” Ann Orr said."
    text = f"Few of us cross the Skerrin Bridge. {quoted} They don't want you to know."
    async with run_stages_if_leader(context):
        report = (await check(context, Article(text=text))).report
    ((claim,), (alert,)) = (
        report.claims,
        [alert for alert in report.tone if alert.kind == "conspiracy"],
    )
    assert (claim.claim, claim.speaker, claim.verdict) == (
        "The bridge opened in 1991",
        "Ann Orr",
        "refuted",
    )
    assert text[claim.start : claim.end] == claim.claim
    assert text[alert.start : alert.end] == "don't want you to know"
    assert report.trust_score <= round(100 - 25 * claim.confidence - 10)


async def test_another_language_is_not_checked_and_says_so(context):
    german = "Die Brücke wurde im Jahr 1974 für den Verkehr geöffnet."
    async with run_stages_if_leader(context):
        claim, article = await check(context, german), await check(context, Article(text=german))
    assert (claim.state, claim.verdicts) == ("failed", [])
    assert "German" in claim.error
    assert "German" in article.report.not_checked
    assert not article.report.rated


async def test_a_url_is_fetched_and_an_unreachable_one_fails_with_the_cause(context, site):
    async with run_stages_if_leader(context):
        read = await check(context, Article(url=site.url("/gazette/open-day.html")))
        missing = await check(context, Article(url=site.url("/nothing")))
    assert (read.report.title, len(read.report.claims)) == ("Open day on the north shore", 2)
    assert missing.state == "failed"
    assert "404" in missing.error
    assert not await query(context.database, "select 1 from documents")


async def test_a_source_s_weekday_is_read_as_the_date_that_it_stands_for(context):
    text = "The council voted on Tuesday to buy an electric ferry."
    url, wednesday = "https://council.example/minutes", "2026-06-10T09:00:00Z"
    await ingest(context, Document(id="minutes", text=text, url=url, published_at=wednesday))
    async with run_stages_if_leader(context):
        checked = await check(context, "The council voted on 9 June 2026 to buy an electric ferry.")
    assert checked.verdicts[0].verdict == "supported"
