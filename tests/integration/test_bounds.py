"""Nothing waits, is resent or is retried without bound."""

import pytest

from claimstream.memory.evidence import documents
from claimstream.memory.work import attempts, backlog, retention
from claimstream.processors.articles.extract import extract
from claimstream.processors.claims import reason
from claimstream.processors.claims.classify import classify
from claimstream.processors.claims.retrieve import retrieve
from claimstream.processors.claims.score import score
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document
from claimstream.schemas.tasks import ArticleTask, ClaimTask
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.feeds import item, json_feed
from tests.support.gateway import configured, serving
from tests.support.memory import BRIDGE, TRUE, after, ask, check, ingest, query, result
from tests.support.stages import with_hook

AGREEING = [
    "Traffic first crossed the Skerrin Bridge when it opened in 1974.",
    "In 1974 the Skerrin Bridge opened, and the ferry stopped running.",
    "The mayor opened the Skerrin Bridge in 1974 before a large crowd.",
    "Opened in 1974, the Skerrin Bridge carries two lanes and a path.",
]


async def waiting_claims(context, poll, *texts):
    await poll(json_feed(*(item(n, content_text=text) for n, text in enumerate(texts, start=1))))
    rows = await query(context.database, "update checks set state = 'running' returning id, lane")
    await extract([ArticleTask(check_id=row["id"], lane=row["lane"]) for row in rows], context)


async def test_the_least_worthy_claims_are_shed_and_counted(context, poll):
    await waiting_claims(context, poll, *(f"Acme cut {n},000 jobs in 2020." for n in (1, 2, 3)))
    await query(
        context.database, "update sightings set worth = substr(text, 10, 1)::int returning 1"
    )

    await retention.prune(context.database, configured(context, backlog_claims=2).settings)

    left = await query(context.database, "select worth from sightings order by 1")
    assert [row["worth"] for row in left] == [2, 3]
    (shed,) = await query(context.database, "select error from checks where state = 'cancelled'")
    assert "shed" in shed["error"]
    async with serving(context) as client:
        waiting = (await client.get("/v1/queue")).json()["backlog"]
        assert 'claimstream_shed_total{kind="claims"} 1.0' in (await client.get("/metrics")).text
    assert (waiting["claims"], waiting["shed_claims"], waiting["shed_articles"]) == (2, 1, 1)


async def test_retention_takes_old_waiting_work_of_feeds_and_not_of_people(context, poll):
    await waiting_claims(context, poll, "Acme cut 4,000 jobs in 2020.")
    await poll(json_feed(item(9)))
    asked = await ask(context, TRUE)
    await query(context.database, "update checks set created_at = '2001-01-01' returning 1")
    await retention.prune(context.database, configured(context, keep_check_days=1).settings)
    assert await query(context.database, "select id from checks") == [{"id": asked}]


async def test_an_article_with_only_some_claims_shed_gets_its_report(context, poll):
    await waiting_claims(context, poll, f"{TRUE} Acme Motors cut 4,000 jobs in 2020.")
    async with context.database.transaction() as connection:
        await backlog.admit(connection, 1)
    query_text = "select check_id, claim_id, text from sightings where not waiting"
    (row,) = await query(context.database, query_text)
    tasks = [ClaimTask(lane="background", **row)]
    for stage in (classify, retrieve, reason.reason, score):
        tasks = await stage(tasks, context)
    await query(context.database, "update checks set created_at = '2001-01-01' returning 1")

    await retention.prune(context.database, context.settings)
    async with run_stages_if_leader(context):
        done = await result(context, row["check_id"])
    assert [claim.claim for claim in done.report.claims] == [row["text"]]
    (skipped,) = done.report.skipped
    both = {TRUE, "Acme Motors cut 4,000 jobs in 2020."}
    assert {row["text"], done.report.text[skipped.start : skipped.end]} == both
    assert "shed" in skipped.reason and not done.report.rated and done.report.grade == "C"


async def test_a_claim_is_still_revised_after_one_of_its_sightings_is_pruned(context):
    async with run_stages_if_leader(context):
        old, kept = [await check(context, Article(text=TRUE, title=name)) for name in "ab"]
    await query(context.database, "delete from checks where id = %s returning 1", old.check_id)
    await ingest(context, BRIDGE)
    assert (await result(context, kept.check_id)).verdicts[0].verdict == "supported"


async def test_further_agreeing_sources_make_one_revision_and_no_report(context):
    await ingest(context, BRIDGE)
    async with run_stages_if_leader(context):
        for outlet in range(3):
            await check(context, Article(text=TRUE, url=f"https://outlet{outlet}.example/a"))
    for number, text in enumerate(AGREEING):
        await ingest(
            context, Document(id=str(number), text=text, url=f"https://source{number}.example/a")
        )

    assert len(await query(context.database, "select from events where type = 'report'")) == 3
    revisions = await query(context.database, "select verdict from verdicts order by revision")
    assert [row["verdict"]["independent_sources"] for row in revisions] == [1, 2]

    await after(context, documents.withdraw, [BRIDGE.id])
    assert len(await query(context.database, "select from events where type = 'report'")) == 6


async def test_evidence_that_was_there_all_along_is_not_called_new(context):
    await ingest(context, BRIDGE)
    async with run_stages_if_leader(context):
        await check(context, Article(text=TRUE, url=BRIDGE.url))
        (verdict,) = (await check(context, TRUE)).verdicts
    assert (verdict.verdict, verdict.change.previous) == ("supported", "unverified")
    assert verdict.change.cause == "reweighing" and "new" not in verdict.change.summary


async def test_a_query_that_always_times_out_ends_in_dead_letters(context):
    async def slow(task):
        async with context.database.transaction() as connection:
            await connection.execute("set local statement_timeout = 1; select pg_sleep(1)")

    async with run_stages_if_leader(context, with_hook("classify", slow)):
        failed = await check(context, TRUE)
    assert failed.state == "failed" and "statement timeout" in failed.error


async def test_readings_keep_the_name_of_the_models_that_made_them(context, monkeypatch):
    await ingest(context, BRIDGE)
    await ask(context, TRUE)
    (row,) = await query(context.database, "select check_id, claim_id, text from sightings")
    tasks = [ClaimTask(lane="interactive", **row)]
    (retrieved,) = await retrieve(await classify(tasks, context), context)
    (reasoned,) = await reason.reason([retrieved], context)
    other = configured(context, nli="another/model")

    await score([reasoned], other)
    assert await query(context.database, "select method from claims") == [
        {"method": context.method}
    ]

    monkeypatch.setattr(context.models, "settings", other.settings)
    retrieved.dossier.answers = reasoned.dossier.answers
    (again,) = await reason.reason([retrieved], other)
    assert again.dossier.answers and again.dossier.answers.keys().isdisjoint(
        reasoned.dossier.answers
    )


@pytest.mark.parametrize(
    ("trials", "kills"), [((), 0), (("poison",), 1), (("poison", "poison"), 2)]
)
async def test_a_death_in_company_is_put_down_to_no_one_until_a_trial(database, trials, kills):
    async with database.transaction() as connection:
        await attempts.begin(connection, ["poison", "harmless"], "first")
        await attempts.begin(connection, ["harmless"], "second")
        await attempts.finish(connection, ["harmless"], "second")
        for number, work in enumerate(trials):
            await attempts.begin(connection, [work, "fresh"], f"later {number}")
            await attempts.put_on_trial(connection, work, f"later {number}")
        assert await attempts.begin(connection, ["poison", "harmless"], "last") == {"poison": kills}
