"""Drafts against their own sources: what is found, and who can see it."""

import asyncio
import json
from contextlib import closing

import pytest

from claimstream import Client, limits
from claimstream.errors import BadInput, NotSignedIn
from claimstream.memory.evidence import erasure as document_erasure
from claimstream.memory.work import retention, webhooks
from claimstream.memory.work.outbox import Message
from claimstream.net.fetcher import Fetcher
from claimstream.processors.drafts import reading
from claimstream.processors.drafts.sources import gather
from claimstream.schemas.checks import Article, Claim, Draft
from claimstream.schemas.documents import Document
from claimstream.settings import Settings
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support import pdfs
from tests.support.drafts import DRAFT, INTERVIEW, MEETING, SURVEY, VERDICTS, corrections, verdicts
from tests.support.gateway import serving, signed_in, stream, subscribe
from tests.support.memory import BRIDGE, FALSE, TRUE, check, ingest, query
from tests.support.traces import places_with

SOURCE = {"title": "Survey", "text": SURVEY.read_text(encoding="utf-8")}


@pytest.fixture
def read(models):
    async def report_on(text, *sources, **fields):
        given = [{"text": one} if isinstance(one, str) else one for one in sources]
        draft = Draft(text=text, sources=given, **fields)
        async with Fetcher(Settings(allow_private_urls=True)) as fetcher:
            return await reading.read(draft, await gather(draft, draft, fetcher), models)

    return report_on


@pytest.fixture
async def gateway(context):
    async with run_stages_if_leader(context), serving(context) as client:
        yield client


async def checked(context, subject):
    async with run_stages_if_leader(context):
        return await check(context, subject)


async def post(gateway, headers=None, **body):
    return await gateway.post("/v1/checks?wait=200", json=body, headers=headers)


@pytest.mark.parametrize(
    ("sentence", "verdict", "correction"),
    [
        ('"I will take the mantle," Marsh said.', "supported", []),
        ('"I will take the blame," Marsh said.', "refuted", [("blame", "mantle")]),
        ('"Votes have consequences, Mr. Mayor," Marsh said.', "refuted", [("Marsh", "OKAFOR")]),
        ('"This town has been sold to the bankers," Okafor said.', "unverified", []),
        ("Marsh said that they had built tremendous amounts of sea wall.", "supported", []),
        ("Tremendous amounts of sea wall have been built.", "unverified", []),
        (
            "Marsh said that he was in a rush to find a new harbour master.",
            "refuted",
            [("in a rush", "in no rush")],
        ),
    ],
)
async def test_a_transcript_shows_who_said_what(read, sentence, verdict, correction):
    report = await read(sentence, MEETING)
    assert (verdicts(report), corrections(report)) == ([verdict], correction)


async def test_an_invention_is_named_and_the_rest_of_its_sentence_stands(read):
    text = "Corrosion was found in nine of the bridge's cables after a lorry crashed into a tower."
    report = await read(text, SOURCE)
    (sentence,) = report.sentences
    missing = " ".join(text[run.start : run.end] for run in sentence.unsupported)
    assert sentence.verdict == "unverified" and "lorry" in missing and "Corrosion" not in missing
    assert not report.rated


async def test_a_source_about_something_else_corrects_nothing(read):
    text = (
        "Among the 15,000 documents that they examined, the auditors noticed no emails from "
        "Marsh's official account."
    )
    source = (
        "The council said on Monday that it had received 55,000 pages of Marsh's emails after a "
        "request to former mayors for official documents."
    )
    assert verdicts(await read(text, source)) == ["unverified"]


async def test_words_beyond_a_sources_quotation_are_unverified(read):
    text = "“We will fix the bridge one way or the other, we have to,” Holt said."
    report = await read(text, "“We will fix the bridge one way or the other,” Holt said on Monday.")
    (sentence,) = report.sentences
    assert sentence.verdict == "unverified" and "“we have to”" in sentence.explanation


async def test_a_figure_in_a_tables_row_is_found_among_its_neighbours(read):
    row = "Action: wiring change; Labour: up to 79 work-hours; Cost per plane: up to $10,505."
    text = "The wiring change would take up to 79 hours of work."
    assert verdicts(await read(text, row)) == ["supported"]


async def test_only_an_edited_sentence_is_read_again(read, models, monkeypatch):
    await read(DRAFT, SOURCE)
    reader, asked = await models.registry.get("entailer"), []
    entail = reader.entail
    monkeypatch.setattr(reader, "entail", lambda pairs: asked.extend(pairs) or entail(pairs))
    report = await read(DRAFT.replace("£4.2 million", "some £2.4 million"), SOURCE)
    assert verdicts(report)[1] == "supported"
    assert {hypothesis for _, hypothesis in asked} == {"The work will cost some £2.4 million."}


async def test_a_sentence_answers_to_its_own_link_and_a_dead_one_is_reported(read, site):
    bridge = site.put("/bridge.txt", BRIDGE.text)
    tower = site.put("/tower.txt", "The Gullhaven lighthouse is 41 metres tall.")
    text = (
        f"The Skerrin Bridge [opened]({bridge}) in 1991. "
        f"The Gullhaven lighthouse [is]({bridge}) 41 metres tall. "
        f"The Gullhaven lighthouse is 41 metres tall ({tower}). "
        f"The Varn Tunnel [opened]({site.url('/gone')}) in 1988."
    )
    report = await read(text, follow_links=True)
    assert verdicts(report) == ["refuted", "unverified", "supported", "unverified"]
    assert "link could not be read" in report.sentences[-1].explanation
    assert [one.url for one in report.sources if one.error] == [site.url("/gone")]


async def test_a_link_to_a_private_address_is_not_fetched(models, site):
    draft = Draft(text=f"The bridge [opened]({site.put('/a', TRUE)}) in 1974.", follow_links=True)
    async with Fetcher(Settings()) as fetcher:
        report = await reading.read(draft, await gather(draft, draft, fetcher), models)
    assert "private" in report.sources[0].error and site.requests == []


async def test_the_client_checks_a_draft_against_files_and_hears_of_it(gateway, tmp_path):
    survey = tmp_path / "survey.pdf"
    pages = [line.replace("£", "\xa3") for line in SOURCE["text"].split("\n\n")[1:]]
    survey.write_bytes(pdfs.pdf(*(pdfs.text(page.strip(), x=20, size=7) for page in pages)))

    def use():
        with Client(str(gateway.base_url)) as client, closing(client.stream()) as events:
            assert next(events).type == "subscribed"
            report = client.check_text(DRAFT, [survey, INTERVIEW])
            assert next(event.report for event in events if event.report) == report
            with pytest.raises(BadInput, match="no document nowhere"):
                client.check_text(DRAFT, {"document_id": "nowhere"})
            with pytest.raises(BadInput, match="sources is empty"):
                client.check_text(DRAFT, [])
            return report

    report = await asyncio.to_thread(use)
    assert verdicts(report) == VERDICTS
    assert corrections(report) == [("£4.2 million", "£2.4 million"), ("unsafe", "tired")]
    sum_, said = (one.evidence[0] for one in report.sentences if one.correction)
    assert (sum_.page, said.at_seconds, said.speaker) == (2, 65, "Maren Holt")


async def test_the_client_names_an_articles_verdicts_and_a_webhook_gets_its_report(
    gateway, context
):
    await gateway.post("/v1/documents", json={"text": BRIDGE.text, "title": BRIDGE.title})
    async with context.database.transaction() as connection:
        await webhooks.add(connection, "https://hooks.example/verdicts")
        hook, _ = await webhooks.add(connection, "https://hooks.example/all", takes_reports=True)

    def use():
        with Client(str(gateway.base_url)) as client, closing(client.stream()) as events:
            next(events)
            report = client.check_article(TRUE, url="https://a.example/b", title="A bridge")
            return report, next(event.verdict for event in events if event.verdict)

    report, verdict = await asyncio.to_thread(use)
    named = verdict.article_id, verdict.article_url, verdict.article_title
    assert named == (report.article_id, "https://a.example/b", "A bridge")
    await retention.prune(context.database, context.settings)
    rows = await query(context.database, "select * from deliveries where check_id is not null")
    assert {(row["webhook_id"], json.loads(row["body"])["type"]) for row in rows} == {
        (hook, "report")
    }
    await signed_in(context, "ada", "admin")
    with Client(str(gateway.base_url)) as stranger, pytest.raises(NotSignedIn):
        await asyncio.to_thread(stranger.check_claim, TRUE)


@pytest.mark.parametrize("role", ["reader", "admin"])
async def test_no_word_of_a_draft_reaches_anyone_or_anything_else(
    gateway, context, role, monkeypatch
):
    author, editor = await signed_in(context, "ada", role), await signed_in(context, "bo", "admin")
    async with context.database.transaction() as connection:
        await webhooks.add(connection, "https://hooks.example/all", takes_reports=True)
    published = []
    monkeypatch.setattr(Message, "public", _noting(Message.public, published))
    claim = "The Zorblat Tunnel opened in 1988."
    async with stream(gateway) as heard:
        await subscribe(heard, token=editor["Authorization"].split()[1])
        done = (await post(gateway, author, text=claim, sources=[{"text": claim}])).json()
        assert done["report"]["counts"]["supported"] == 1 and published == []
        assert await places_with(context.database, "zorblat") == {
            "checks.article",
            "checks.given",
            "checks.report",
            "events.data",
        }
        path = f"/v1/checks/{done['check_id']}"
        for refused in (path, f"{path}/details"):
            assert (await gateway.get(refused, headers=editor)).status_code == 404
        assert (await gateway.delete(path, headers=editor)).status_code == 404
        routes = (
            "search?q=Zorblat queue verdicts verdicts.atom export/jsonl stories checks documents"
        )
        for route in routes.split():
            response = await gateway.get(f"/v1/{route}", headers=editor)
            assert response.is_success and "Tunnel" not in response.text
        other = (await post(gateway, editor, claim=FALSE)).json()["check_id"]
        assert json.loads(await heard.recv())["check_id"] == other
    assert (await gateway.delete(path, headers=author)).status_code == 200
    assert await places_with(context.database, "zorblat") == set()

    await post(gateway, author, text=claim, sources=[{"text": claim}])
    (later,) = (await post(gateway, author, claim=claim)).json()["verdicts"]
    assert (later["verdict"], later["evidence"]) == ("unverified", [])


def _noting(public, published):
    def noted(topic, key, message):
        published.append(topic)
        return public(topic, key, message)

    return noted


async def test_the_operators_draft_is_kept_and_loses_the_quotes_of_an_erased_source(kafka, context):
    await ingest(context, BRIDGE)
    draft = Draft(text=FALSE, sources=[{"document_id": BRIDGE.id}])
    done = await checked(context, draft)
    assert corrections(done.report) == [("1991", "1974")]
    async with context.database.transaction() as connection:
        await document_erasure.erase_documents(connection, [BRIDGE.id])
    await retention.prune(context.database, context.settings)
    assert await query(context.database, "select id from checks") == [{"id": done.check_id}]
    assert await places_with(context.database, "opened to traffic") == set()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": TRUE, "sources": []}, "sources is empty"),
        ({"claim": TRUE, "sources": [{"text": TRUE}]}, "as a text or a url"),
        ({"text": TRUE, "sources": [{"title": "A"}]}, "needs a text, a url or"),
        ({"text": TRUE, "sources": [{"text": TRUE}] * (limits.SOURCES + 1)}, "at most 50"),
        ({"text": TRUE, "sources": [{"text": "a " * 450_000}] * 6}, "5,000,000 characters"),
    ],
    ids=["none", "a claim", "an empty one", "too many", "too long"],
)
async def test_bad_sources_are_refused_before_anything_is_stored(gateway, context, body, cause):
    response = await post(gateway, **body)
    assert response.status_code == 422 and cause in response.json()["detail"]
    assert await query(context.database, "select id from checks") == []


@pytest.mark.parametrize(
    ("claim", "verdict", "speaker"),
    [
        ("Tremendous amounts of sea wall have been built.", "unverified", None),
        ("Okafor said that votes have consequences.", "supported", "OKAFOR"),
        ("Marsh said that votes have consequences.", "unverified", None),
    ],
)
async def test_a_stored_transcript_shows_only_what_was_said(context, claim, verdict, speaker):
    await ingest(context, Document(id="meeting", title="Town meeting", text=MEETING))
    (found,) = (await checked(context, Claim(claim=claim))).verdicts
    deciding = [quote.speaker for quote in found.evidence if quote.stance != "neutral"]
    assert (found.verdict, deciding) == (verdict, [speaker] if speaker else [])


async def test_an_ordinary_articles_links_are_not_published(context):
    link = {"start": 0, "end": 3, "url": "https://a.example/zorblat"}
    await checked(context, Article(text=TRUE, links=[link]))
    assert await places_with(context.database, "zorblat") == set()
