"""Documents, past checks, triage, drafts and chat alerts, through the gateway's routes."""

import io
import json
from functools import partial

import feedparser
import pytest
from markdown_it import MarkdownIt

from claimstream import limits
from claimstream.cli.commands.results import add_webhook, export, list_webhooks
from claimstream.concurrency import alongside
from claimstream.ingestors.rows.records import read_documents
from claimstream.memory.work import webhooks
from claimstream.schemas.checks import Article
from claimstream.sinks.webhooks import send_forever
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.training.data import DataSet, LabelledClaim
from tests.support.gateway import serving, signed_in
from tests.support.memory import BRIDGE, FALSE, TRUE, check, ingest, query
from tests.support.waiting import eventually

ODD = "[x](javascript:1) <b>*bold*</b> ![i](https://a.example/i.png) `a` &amp; is 12 km long."


async def test_an_upload_is_read_like_a_file_and_its_faults_are_named(context, monkeypatch):
    table = 'Title;Text\r\nPier;"The café is open."\r\nEmpty;\r\n'.encode("cp1252")
    async with serving(context) as client:
        upload = partial(client.post, "/v1/documents")
        first, again = [(await upload(files={"file": ("a.csv", table)})).json() for _ in range(2)]
        assert (first["added"], first["failed"], again["unchanged"]) == (1, 1, 1)
        stored = (await client.get(f"/v1/documents/{first['documents'][0]}")).json()
        assert (stored["title"], stored["text"]) == ("Pier", "The café is open.")
        assert "url or a text" in (await upload(json={"title": "A"})).json()["detail"]
        assert (
            "binary" in (await upload(files={"file": ("a.txt", b"\1\2\3" * 99)})).json()["detail"]
        )
        monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
        assert (await upload(files={"file": ("a.csv", table)})).status_code == 413


async def test_past_checks_are_the_caller_s_own_newest_first(context):
    ada, bo = await signed_in(context, "ada", "editor"), await signed_in(context, "bo")
    async with run_stages_if_leader(context), serving(context) as client:
        for body, who in (({"claim": TRUE}, ada), ({"text": FALSE}, ada), ({"claim": FALSE}, bo)):
            await client.post("/v1/checks?wait=200", json=body, headers=who)
        listed = (await client.get("/v1/checks", headers=ada)).json()["checks"]
        assert [(c["kind"], c["title"]) for c in listed] == [("article", FALSE), ("claim", TRUE)]
        assert (await client.get("/v1/checks?offset=1", headers=ada)).json()["checks"] == listed[1:]
        details = f"/v1/checks/{listed[0]['check_id']}/details"
        assert (await client.get(details, headers=bo)).status_code == 404


async def test_a_taken_row_is_one_editor_s_and_a_dismissed_one_returns_if_found_wrong(context):
    ada, bo = [await signed_in(context, name, "editor") for name in ("ada", "bo")]
    async with run_stages_if_leader(context), serving(context) as client:

        async def rows():
            return (await client.get("/v1/queue", headers=bo)).json()["rows"]

        claim = f"/v1/claims/{(await check(context, FALSE)).verdicts[0].claim_id}"
        await client.put(f"{claim}/taken", headers=ada)
        assert "ada has already" in (await client.put(f"{claim}/taken", headers=bo)).text
        assert [(row["taken_by"], row["is_mine"]) for row in await rows()] == [("ada", False)]
        await client.put(f"{claim}/dismissed", headers=ada)
        assert await rows() == []
        await ingest(context, BRIDGE)
        assert [row["verdict"]["verdict"] for row in await rows()] == ["refuted"]


@pytest.mark.parametrize(
    ("watched", "claim", "matches"),
    [
        ("US tariff", "The US raised tariffs by 10%.", True),
        ("US tariff", "The U.S. raised tariffs by 10%.", True),
        ("US tariff", "They told us that tariffs rose by 10%.", False),
        ("Müller", "Ines Muller won 12 races.", True),
        ("Muller", "Ines Müller won 12 races.", True),
        ("ferry OR bridge -WHO", "The bridge is 2 km long.", True),
    ],
)
async def test_watched_words_match_across_inflections_and_accents(context, watched, claim, matches):
    async with run_stages_if_leader(context), serving(context) as client:
        await client.post("/v1/watchlists", json={"query": watched})
        await check(context, claim)
        assert bool((await client.get("/v1/alerts")).json()) == matches


async def test_an_alert_goes_to_a_chat_and_calls_no_one_there(context, site):
    posted = []
    site.routes["/chat"] = lambda request: (
        posted.append(json.loads(request.body)),
        (200, {}, b""),
    )[1]
    async with context.database.transaction() as connection:
        await webhooks.add(connection, site.url("/chat").replace("http:", "json:"))
    sending = partial(send_forever, context.database, context.fetcher)
    async with run_stages_if_leader(context), serving(context) as client, alongside(sending):
        await client.post("/v1/watchlists", json={"query": "piers"})
        await check(context, TRUE)
        await check(context, "Gullhaven has 12 piers, @everyone <!channel>.")
        await eventually(
            lambda: query(
                context.database, "select 1 from webhooks where last_success_at is not null"
            )
        )
    (message,) = posted
    assert "Gullhaven has 12 piers" in message["message"] and "piers" in message["title"]
    assert "@everyone" not in message["message"] and "<!" not in message["message"]


async def test_a_chat_s_password_is_not_shown(database, database_url, context, capsys):
    mailbox = "mailto://ada:s3cret@mail.example"
    await add_webhook(context.settings, mailbox, reports=False, as_json=False)
    await list_webhooks(context.settings, as_json=True)
    shown = capsys.readouterr().out
    assert "mail.example" in shown and "s3cret" not in shown


async def test_outside_text_stays_text_in_a_draft_and_in_each_export(context, tmp_path):
    await ingest(context, BRIDGE)
    article = Article(text=ODD, title=ODD, url="https://a.example/a_(b) c", as_claim=True)
    async with run_stages_if_leader(context), serving(context) as client:
        for subject, note in ((FALSE, "No."), (article, f"- {ODD}\n1. Two\n===")):
            claim = f"/v1/claims/{(await check(context, subject)).verdicts[0].claim_id}"
            assert (await client.get(f"{claim}/draft")).status_code == 409
            await client.post(f"{claim}/review", json={"verdict": "mixed", "note": note})
        markdown = (await client.get(f"{claim}/draft")).json()["markdown"]
        reviews, feed = [
            await client.get(f"/v1/{n}") for n in ("export/claimreview", "verdicts.atom")
        ]

    blocks = MarkdownIt().parse(markdown)
    inline = [token for block in blocks for token in block.children or []]
    assert {t.type for t in inline} <= {
        "text",
        "hardbreak",
        "strong_open",
        "strong_close",
        "link_open",
        "link_close",
    }
    assert [t.attrs["href"] for t in inline if t.type == "link_open"] == [
        "https://a.example/a_%28b%29%20c"
    ]
    assert [block.tag for block in blocks if block.type == "heading_open"] == ["h1", "h2"]
    assert inline[0].content == f"Fact check: “{ODD}”"

    assert "<" not in reviews.text and [r["claimReviewed"] for r in reviews.json()] == [FALSE, ODD]
    entry = feedparser.parse(io.BytesIO(feed.content)).entries[0]
    assert (entry.title, entry.title_detail.type) == (f"Mixed: {ODD}", "text/plain")
    await export(context.settings, "training", tmp_path)
    reviewed = DataSet(tmp_path / "verification/reviews")
    assert [row.claim for row in reviewed.read("train", LabelledClaim, None)] == [FALSE, ODD]
    assert BRIDGE.text in [
        row.value.text for row in read_documents(reviewed.file("corpus").read_text())
    ]


async def test_a_review_does_not_cover_a_row_s_other_facts_unasked(context):
    texts = ["Acme cut 4,000 jobs.", "Acme has cut 4,000 jobs at its plant.", "The fund is empty."]
    async with run_stages_if_leader(context), serving(context) as client:
        ids = [(await check(context, text)).verdicts[0].claim_id for text in texts]
        await client.post("/v1/queue/merge", json={"claim_ids": ids})
        await client.post(f"/v1/claims/{ids[0]}/review", json={"verdict": "refuted", "note": "No."})
    reviewed = await query(context.database, "select claim_id from reviews")
    assert {row["claim_id"] for row in reviewed} == set(ids[:2])
