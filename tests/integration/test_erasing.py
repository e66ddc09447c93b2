"""Erasing documents and checks. Each test plants a rare word, and looks for it in every column."""

import asyncio
import contextvars
import json
import subprocess
import zipfile

import pytest
from aiokafka import AIOKafkaConsumer

from claimstream.cli.commands.ingest import withdraw
from claimstream.errors import BadInput
from claimstream.ingestors.statistics.reading import read_table
from claimstream.memory.checking import checks
from claimstream.memory.checking.erasure import erase_check
from claimstream.memory.evidence import documents
from claimstream.memory.evidence.erasure import erase_documents
from claimstream.memory.postgres import backups
from claimstream.memory.postgres.embedded import install_postgresql
from claimstream.memory.work import retention, webhooks
from claimstream.memory.work.events import Owner
from claimstream.processors.articles import key_claims as picking
from claimstream.processors.articles import outlines
from claimstream.processors.evidence.index import store_and_index
from claimstream.schemas import topics
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.desk import ReviewRequest
from claimstream.schemas.documents import Document
from claimstream.schemas.statistics import TableOptions
from claimstream.services import tables
from claimstream.services.reviewing import review
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.feeds import json_feed
from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, as_article, edited
from tests.support.gateway import serving, signed_in, stream, subscribe
from tests.support.llm import KEY, ScriptedLlm, citing
from tests.support.memory import BRIDGE, FALSE, TRUE, after, ask, check, ingest, query, result
from tests.support.stages import with_hook
from tests.support.traces import places_with
from tests.support.waiting import PATIENCE

WORD = "Zorquath"
SOURCE = Document(
    id="1",
    title=f"The {WORD} papers",
    text=f"The Skerrin Bridge was opened to traffic in 1974 by Mayor {WORD}.",
)
SECRET = f"The {WORD} Dam opened in 1962."
REVIEW = ReviewRequest(verdict="supported", note="I asked the council.")


async def at_once(context, change, *arguments):
    """Make a change, and leave the work that it causes undone."""

    async def make():
        async with context.database.transaction() as connection:
            return await change(connection, *arguments)

    # In a context of its own, its tasks do not count as those of a stage that it interrupts.
    return await asyncio.create_task(make(), context=contextvars.Context())


async def settled(context):
    await ingest(context)


async def traces(context):
    return await places_with(context.database, WORD)


async def waiting_on(context, topic):
    rows = await query(context.database, "select * from outbox where topic = %s order by id", topic)
    return {row["key"]: row["payload"] for row in rows}


async def test_an_erased_document_is_in_no_table_or_backup_and_its_claims_are_revised(
    context, tmp_path
):
    await at_once(context, webhooks.add, "http://127.0.0.1:9/never-called")
    await ingest(context, SOURCE)
    reader = Owner("ada", private=True)
    async with run_stages_if_leader(context):
        wrong, right = await check(context, FALSE), await check(context, TRUE)
        private = await check(context, Article(text=FALSE), owner=reader)
    await at_once(context, review, right.verdicts[0].claim_id, REVIEW)
    assert await traces(context) >= {
        "checks.report", "claims.dossier", "deliveries.body", "events.data", "outbox.payload",
        "reviews.known", "sightings.verdict", "verdicts.verdict", "vocabulary.term",
    }  # fmt: skip

    assert await withdraw(context.settings, [SOURCE.id, "absent"], erase=True) is False
    assert await traces(context) == set()
    assert set(await waiting_on(context, topics.LATEST_VERDICTS)) == {
        checked.verdicts[0].claim_id for checked in (wrong, right)
    }

    await settled(context)
    (revised,) = (await result(context, wrong.check_id)).verdicts
    assert (revised.verdict, revised.evidence, revised.change.summary) == (
        "unverified",
        [],
        "Changed from refuted to unverified since an erased document is no longer evidence.",
    )
    (reviewed,) = (await result(context, right.check_id)).verdicts
    assert (reviewed.review.flagged, reviewed.explanation) == (True, REVIEW.note)
    assert (await result(context, private.check_id, reader)).report.claims[0].evidence == []
    assert await traces(context) == set()

    await backups.back_up(context.settings, tmp_path / "backup.zip")
    dump = zipfile.ZipFile(tmp_path / "backup.zip").read(backups.DUMP)
    restore = [install_postgresql() / "pg_restore", "--file=-"]
    script = (await asyncio.to_thread(subprocess.check_output, restore, input=dump)).decode()
    assert TRUE in script
    assert WORD.lower() not in script.lower() and WORD.encode().hex() not in script


async def test_an_older_edition_goes_too_although_the_document_was_withdrawn(context):
    await ingest(context, SOURCE)
    async with run_stages_if_leader(context):
        await check(context, FALSE)
    await ingest(context, edited(BRIDGE, id=SOURCE.id))
    await after(context, documents.withdraw, [BRIDGE.url])
    assert "verdicts.verdict" in await traces(context)
    assert await at_once(context, erase_documents, [BRIDGE.url]) == [SOURCE.id]
    assert await traces(context) == await places_with(context.database, BRIDGE.url) == set()

    await ingest(context, SOURCE)
    (latest,) = await query(context.database, "select label from verdicts where revision = 4")
    assert latest["label"] == "refuted"


async def test_a_fact_check_and_a_document_with_its_id_are_erased_apart(context):
    rated = Document(
        id="fact-check:1", text=FALSE, shelf="fact_checks", vouched=True, rating="False: Ulmquist"
    )
    await ingest(context, SOURCE, rated)
    async with run_stages_if_leader(context):
        await check(context, FALSE)
    await at_once(context, erase_documents, [rated.id])
    assert await places_with(context.database, "Ulmquist") == set()
    assert "verdicts.verdict" in await traces(context)


async def test_an_erased_table_leaves_no_cell_and_no_subscription(context, site):
    options = TableOptions(title=f"Unemployment rate by country (%), from {WORD}")
    table = read_table(b"Country,Year,Value\nPeru,2020,5.0\nPeru,2021,16.4375\n", options)
    await after(context, tables.add, tables.Addition(table, options, site.url("/t.csv"), True))
    async with run_stages_if_leader(context):
        checked = await check(context, "Peru's unemployment rate was 3% in 2021.")
    (quote,) = checked.verdicts[0].evidence
    assert quote.stance == "refutes"
    await at_once(context, erase_documents, [quote.document_id])
    assert await traces(context) == await places_with(context.database, "16.4375") == set()
    await settled(context)
    assert (await result(context, checked.check_id)).verdicts[0].verdict == "unverified"


async def test_an_erased_report_leaves_its_story_and_its_feed_does_not_bring_it_back(context, poll):
    marked = edited(
        GAZETTE, title=f"{WORD} buys a ferry", text=GAZETTE.text.replace(RIGHT, f"{RIGHT} {WORD}")
    )

    def feed(*reports):
        fields = {"id": "id", "url": "url", "title": "title", "content_text": "text"}
        return json_feed(*({k: getattr(one, v) for k, v in fields.items()} for one in reports))

    await poll(feed(marked, SQUALL, RADIO))
    await settled(context)
    async with run_stages_if_leader(context):
        pasted = await check(context, as_article(marked), owner=Owner("ada", private=True))
        other = await check(context, as_article(SQUALL))
    assert await traces(context) >= {"counterparts.found", "comparisons.result", "checks.article"}

    await at_once(context, erase_documents, [marked.url])
    assert await traces(context) == set()
    assert await at_once(context, checks.owner_of, pasted.check_id) is None
    (story,) = map(json.loads, (await waiting_on(context, topics.STORIES)).values())
    assert {report["url"] for report in story["reports"]} == {SQUALL.url, RADIO.url}

    await poll(feed(edited(marked, text=f"{marked.text} It sails in May."), SQUALL, RADIO))
    await settled(context)
    assert await traces(context) == set()
    report = (await result(context, other.check_id)).report
    quoted = [quote for part in report.sentences + report.claims for quote in part.evidence]
    assert {quote.url for quote in quoted} == {RADIO.url}


async def test_an_erased_page_does_not_come_back_under_another_id(context, poll):
    page = edited(SOURCE, url=BRIDGE.url)
    await ingest(context, page)
    async with serving(context) as client:
        assert (await client.delete("/v1/documents/absent?erase=true")).status_code == 404
        assert (await client.delete(f"/v1/documents/{page.id}?erase=true")).status_code == 204
    await store_and_index([edited(page, id="found")], "interactive", context)
    await poll(json_feed({"id": "listed", "url": page.url, "content_text": page.text}))
    assert await traces(context) == set()


@pytest.mark.parametrize("stage", ["judge", "score", "a stage that fails"])
async def test_a_claim_in_flight_does_not_write_an_erased_quote_back(
    open_context, database_url, site, monkeypatch, stage
):
    monkeypatch.setattr("claimstream.processors.claims.score.MOST_ROUNDS", 0)
    monkeypatch.setattr("claimstream.streams.delivery.RETRY_SECONDS", (0,))
    llm = ScriptedLlm(site, judge=citing("supported", "supports", SOURCE.text))

    async def erase(task):
        await at_once(context, erase_documents, [SOURCE.id] if not erased else [])
        erased.append(WORD in task.model_dump_json())
        assert stage in ("judge", "score")

    erased = []
    async with open_context(database_url=database_url, llms=[llm.spec], openai_key=KEY) as context:
        await ingest(context, SOURCE)
        hooked = with_hook("judge" if stage == "judge" else "score", erase)
        async with run_stages_if_leader(context, hooked):
            await check(context, Claim(claim=TRUE, model=llm.id))
        assert erased[0] and await traces(context) == set()


async def test_a_comparison_in_flight_does_not_write_an_erased_quote_back(context, monkeypatch):
    await ingest(context, edited(GAZETTE, text=GAZETTE.text.replace(RIGHT, f"{RIGHT} {WORD}")))
    judge, erased = outlines.judge, []

    async def erasing_meanwhile(*arguments):
        found = await judge(*arguments)
        if WORD in str(found):
            erased.append(GAZETTE.id)
            await at_once(context, erase_documents, erased)
        return found

    monkeypatch.setattr(outlines, "judge", erasing_meanwhile)
    async with run_stages_if_leader(context):
        checked = await check(context, as_article(SQUALL), lane="background")
    await settled(context)
    assert (erased, await traces(context)) == ([GAZETTE.id], set())
    assert (await result(context, checked.check_id)).report.counts.mixed == 0


async def test_a_finished_check_is_erased_and_the_stream_resumes_across_the_gap(context):
    ada = await signed_in(context, "ada")
    async with serving(context) as client, run_stages_if_leader(context):
        asked = [{"claim": SECRET}, {"text": SECRET}, {"claim": TRUE}]
        *erased, kept = [
            (await client.post("/v1/checks?wait=200", json=body, headers=ada)).json()["check_id"]
            for body in asked
        ]
        for path in (f"/v1/checks/{check_id}" for check_id in erased):
            assert (await client.delete(f"{path}?erase=false", headers=ada)).status_code == 200
            assert await traces(context)
            assert (await client.delete(path, headers=ada)).json()["state"] == "done"
            assert (await client.get(path, headers=ada)).status_code == 404
        assert await traces(context) == set()
        for cursor in (0, 2):
            async with stream(client, additional_headers=ada) as connection:
                assert (await subscribe(connection, cursor=cursor))["type"] == "subscribed"
                assert json.loads(await connection.recv())["check_id"] == kept


async def test_a_public_claim_stays_for_other_checks_and_for_its_review(context):
    bo, cy = [await signed_in(context, name, "editor") for name in ("bo", "cy")]
    admin = await signed_in(context, "di", "admin")
    async with serving(context) as client:

        async def checked(who, claim):
            reply = await client.post("/v1/checks?wait=200", json={"claim": claim}, headers=who)
            return f"/v1/checks/{reply.json()['check_id']}", reply.json()["verdicts"][0]["claim_id"]

        async with run_stages_if_leader(context):
            (his, claim_id), (hers, _) = await checked(bo, TRUE), await checked(cy, TRUE)
            only, secret_id = await checked(bo, SECRET)
        before = (await client.get(hers, headers=cy)).json()
        assert (await client.delete(his, headers=cy)).status_code == 403
        assert (await client.delete(his, headers=bo)).status_code == 200
        assert (await client.get(hers, headers=cy)).json() == before

        await at_once(context, review, claim_id, REVIEW)
        assert (await client.delete(hers, headers=admin)).status_code == 200
        (row,) = (await client.get("/v1/queue?view=reviewed", headers=bo)).json()["rows"]
        assert row["verdict"]["review"]["note"] == REVIEW.note

        await client.delete(only, headers=bo)
    assert await traces(context) == set()
    assert (await waiting_on(context, topics.LATEST_VERDICTS))[secret_id] == b""


@pytest.mark.parametrize("stage", ["extract", "reason", "score"])
async def test_workers_survive_a_check_that_is_erased_under_them(context, monkeypatch, stage):
    doomed = await ask(context, Article(text=SECRET))
    key_claims = picking.choose

    async def erase(task):
        await at_once(context, erase_check, doomed)

    async def erasing_meanwhile(*arguments):
        await erase(None)
        return await key_claims(*arguments)

    if stage == "extract":
        monkeypatch.setattr(picking, "choose", erasing_meanwhile)
    async with run_stages_if_leader(context, with_hook(stage != "extract" and stage, erase)):
        with pytest.raises(BadInput, match="deleted"):
            await result(context, doomed)
        assert (await check(context, Article(text=TRUE))).state == "done"
    assert await traces(context) == set()
    assert await query(context.database, "select from dead_letters") == []


async def test_an_article_loses_its_claims_that_have_no_sighting(context):
    async with run_stages_if_leader(context):
        checked = await check(context, Article(text=SECRET))
    await query(context.database, "delete from sightings returning 1")
    await at_once(context, erase_check, checked.check_id)
    assert await traces(context) == set()


async def test_anonymous_text_does_not_outlive_its_seven_days(context, monkeypatch):
    monkeypatch.setattr("claimstream.streams.delivery.RETRY_SECONDS", (0,))

    async def fail_articles(task):
        raise ZeroDivisionError

    async with run_stages_if_leader(context):
        await check(context, SECRET, owner=Owner("anonymous:1", private=True))
    async with run_stages_if_leader(context, with_hook("reason", fail_articles)):
        await check(context, Article(text=SECRET), owner=Owner("anonymous:2", private=True))
    await retention.prune(context.database, context.settings)
    assert await traces(context) >= {"events.data", "dead_letters.payload"}
    for table, column in (("checks", "finished_at"), ("claims", "created_at")):
        aged = f"update {table} set {column} = now() - interval '8 days' returning 1"
        await query(context.database, aged)
    await retention.prune(context.database, context.settings)
    assert await traces(context) == set()


async def test_a_review_does_not_keep_the_wording_of_an_erased_or_a_private_claim(context):
    reader = Owner("ada", private=True)
    await ingest(context, edited(SOURCE, title=""))
    async with run_stages_if_leader(context):
        kept = await check(context, TRUE)
        own = await check(context, as_article(SOURCE))
        hers = await check(context, "Mayor Ulmquist opened it in 1974.", owner=reader)
    ids = [checked.verdicts[0].claim_id for checked in (kept, own, hers)]
    await query(context.database, "update claims set cluster = 'one' returning 1")
    request = REVIEW.model_copy(update={"covers": ids[:1]})
    await at_once(context, review, ids[1], request)
    (standing,) = await query(context.database, "select revision from claims where id = %s", ids[0])
    again = request.model_copy(update={"replaces": {ids[0]: standing["revision"]}})
    await at_once(context, review, ids[2], again)
    await at_once(context, erase_check, hers.check_id)
    assert await places_with(context.database, "Ulmquist") == set()
    await at_once(context, erase_documents, [SOURCE.id])
    assert await traces(context) == set()


async def test_an_erased_claim_leaves_a_tombstone_on_the_compacted_topic(
    open_context, database_url, broker
):
    async with (
        open_context(database_url=database_url, kafka=broker) as context,
        run_stages_if_leader(context),
    ):
        checked = await check(context, SECRET)
        consumer = AIOKafkaConsumer(
            topics.LATEST_VERDICTS, bootstrap_servers=broker, auto_offset_reset="earliest"
        )
        async with consumer, asyncio.timeout(PATIENCE):
            verdict = await consumer.getone()
            await at_once(context, erase_check, checked.check_id)
            tombstone = await consumer.getone()
    assert (tombstone.key, tombstone.value) == (verdict.key, None)
