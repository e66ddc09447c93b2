"""The queue, reviews, watchlists and webhooks, through the gateway's routes."""

import base64
import hmac
import json
from dataclasses import replace
from functools import partial

import pytest

from claimstream.concurrency import alongside
from claimstream.memory.work import backlog, webhooks
from claimstream.memory.work.events import Owner
from claimstream.processors.articles.extract import extract
from claimstream.schemas.tasks import ArticleTask
from claimstream.sinks.webhooks import send_forever
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.feeds import item, json_feed
from tests.support.gateway import serving
from tests.support.memory import BRIDGE, FALSE, TRUE, check, query, remember
from tests.support.waiting import eventually

SPREAD = "Acme Motors cut 4,000 jobs in 2020."


async def test_a_claim_in_many_outlets_is_one_row_and_goes_first(context, poll):
    wordings = [SPREAD] * 3 + ["Carmaker Acme Motors cut 4,000 jobs in 2020."]
    others = ["Acme Motors cut 400 jobs in 2020.", "Acme Motors added 4,000 jobs in 2020."]
    stories = [
        item(n, content_text=text, url=f"https://outlet{n}.example/story")
        for n, text in enumerate(others + wordings, start=1)
    ]
    await poll(json_feed(*stories))
    rows = await query(context.database, "select id as check_id, lane from checks")
    await query(context.database, "update checks set state = 'running' returning 1")
    assert await extract([ArticleTask(**row) for row in rows], context) == []

    async with serving(context) as client:
        queue = (await client.get("/v1/queue")).json()
    assert [(row["sightings"], row["verdict"]) for row in queue["rows"]] == [
        (4, None),
        (1, None),
        (1, None),
    ]
    assert "4 sightings in 4 outlets" in queue["rows"][0]["why"]
    assert queue["backlog"]["claims"] == 6

    async with context.database.transaction() as connection:
        await backlog.admit(connection, 1)
        await backlog.admit(connection, 1)
    (admitted,) = await query(context.database, "select text from sightings where not waiting")
    assert admitted["text"] in wordings


async def test_a_review_needs_a_note_and_the_latest_revision(context):
    await remember(context, BRIDGE)
    async with run_stages_if_leader(context), serving(context) as client:
        (verdict,) = (await check(context, FALSE)).verdicts
        path = f"/v1/claims/{verdict.claim_id}/review"
        request = {"verdict": "mixed", "note": "It reopened then.", "revision": 1}
        answers = [
            await client.post(path, json=body)
            for body in (request | {"note": " "}, request, request)
        ]
        again = (await check(context, FALSE)).verdicts[0]
        page = (await client.get(f"/v1/claims/{verdict.claim_id}")).json()
        reviewed = (await client.get("/v1/queue?view=reviewed")).json()["rows"]
        assert (await client.get("/v1/queue")).json()["rows"] == []
    assert [answer.status_code for answer in answers] == [422, 200, 409]
    assert (again.verdict, again.status, again.explanation) == (
        "mixed",
        "human_reviewed",
        request["note"],
    )
    assert [revision["verdict"] for revision in page["revisions"]] == ["mixed", "refuted"]
    assert [row["claim"] for row in reviewed] == [FALSE]


async def test_a_private_claim_reaches_no_desk_and_no_sink(context, site):
    async with context.database.transaction() as connection:
        await webhooks.add(connection, site.url("/hook"))
    async with run_stages_if_leader(context), serving(context) as client:
        await client.post("/v1/watchlists", json={"query": "bridge"})
        (verdict,) = (await check(context, TRUE, owner=Owner("reader", private=True))).verdicts
        assert (await client.get(f"/v1/claims/{verdict.claim_id}")).status_code == 404
        for path in ("queue", "verdicts", "verdicts.atom", "alerts", "export/jsonl"):
            answer = await client.get(f"/v1/{path}")
            assert (answer.status_code, "Skerrin" in answer.text) == (200, False)
    assert not await query(context.database, "select 1 from deliveries")


async def test_a_feed_reader_gives_the_token_as_its_password(context):
    guarded = replace(context, settings=context.settings.model_copy(update={"token": "s3cret"}))
    async with serving(guarded) as client:
        assert (await client.get("/v1/verdicts.atom")).status_code == 401
        assert (await client.get("/v1/verdicts.atom", auth=("any", "s3cret"))).status_code == 200
        assert (await client.get("/")).status_code == 200


@pytest.mark.parametrize(
    ("kind", "watched", "alerts"),
    [
        ("words", "bridges", 2),
        ("words", "WHO bridge", 0),
        ("words", "bridge -Skerrin", 0),
        ("topic", "opening of bridges", 2),
        ("topic", "football", 0),
    ],
)
async def test_a_watchlist_alerts_on_a_claim_and_when_its_verdict_turns(
    context, kind, watched, alerts
):
    async with run_stages_if_leader(context), serving(context) as client:
        await client.post("/v1/watchlists", json={"kind": kind, "query": watched})
        await check(context, TRUE)
        await check(context, TRUE)
        await remember(context, BRIDGE)
        await check(context, TRUE)
        raised = (await client.get("/v1/alerts")).json()
    assert [alert["verdict"]["verdict"] for alert in raised] == ["supported", "unverified"][:alerts]


async def test_a_webhook_is_signed_and_tried_until_it_is_taken(context, site):
    received = []

    def hook(request):
        received.append((request.headers, request.body))
        return (500 if len(received) == 1 else 204), {}, b""

    site.routes["/hook"] = hook
    async with context.database.transaction() as connection:
        _, secret = await webhooks.add(connection, site.url("/hook"))
    async with (
        run_stages_if_leader(context),
        alongside(partial(send_forever, context.database, context.fetcher)),
    ):
        await check(context, TRUE)
        await eventually(
            lambda: query(
                context.database, "select 1 from webhooks where last_success_at is not null"
            )
        )
    (first, _), (headers, body) = received
    assert first["webhook-id"] == headers["webhook-id"]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = hmac.digest(base64.b64decode(secret[len("whsec_") :]), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(expected).decode()}"
    assert json.loads(body)["data"]["claim"] == TRUE
    assert not await query(context.database, "select 1 from deliveries")


async def test_an_import_keeps_what_works_and_an_export_reads_back(context, site):
    good = site.put("/feed?a=1&b=2", json_feed(title="Café <b> & co"))
    dead = site.url("/dead")
    listing = f'<opml><outline text="A & B"><outline xmlUrl="{good}"/><outline xmlUrl="{dead}"/>'
    async with serving(context) as client:

        async def imported(data):
            body = {"base64": base64.b64encode(data).decode()}
            return (await client.post("/v1/feeds/import", json=body)).json()

        first = await imported(listing.encode("utf-16"))
        second = await imported((await client.get("/v1/feeds.opml")).content)
        assert "lists no feeds" in (await imported(b"hello"))["detail"]
    assert [(feed["url"], feed["title"]) for feed in first["added"]] == [(good, "Café <b> & co")]
    assert ["404" in why for why in first["failed"]] == [True]
    assert second == {"added": first["added"], "failed": []}


async def test_a_webhook_that_is_gone_gets_nothing_more_until_it_is_added_again(context, site):
    url = site.put("/hook", "", 410)
    async with context.database.transaction() as connection:
        await webhooks.add(connection, url)
    sending = partial(send_forever, context.database, context.fetcher)
    async with run_stages_if_leader(context), alongside(sending):
        await check(context, TRUE)
        await eventually(lambda: query(context.database, "select 1 from webhooks where gone"))
        await check(context, FALSE)
        assert (
            len(await query(context.database, "select from deliveries")) == len(site.requests) == 1
        )
        site.put("/hook", "", 204)
        async with context.database.transaction() as connection:
            await webhooks.add(connection, url)
        await eventually(
            lambda: query(context.database, "select 1 from webhooks where error is null")
        )
