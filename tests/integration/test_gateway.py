import json
from dataclasses import replace

import pytest
from websockets.exceptions import InvalidStatus

from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.gateway import serving, stream, subscribe
from tests.support.memory import BRIDGE, FALSE, TRUE, check, remember

JSON = {"Content-Type": "application/json"}


async def test_wait_gives_the_result_or_202_if_it_is_not_ready(context):
    await remember(context, BRIDGE)
    async with serving(context) as client:
        assert (await client.get("/health")).status_code == 503
        late = await client.post("/v1/checks?wait=0.1", json={"claim": FALSE})
        assert (late.status_code, list(late.json())) == (202, ["check_id"])
        async with run_stages_if_leader(context):
            ready = await client.post("/v1/checks?wait=200", json={"claim": TRUE})
            assert (await client.get("/health")).json()["ready"] is True
            found = (await client.get("/v1/search", params={"q": TRUE})).json()
    assert (ready.status_code, ready.json()["state"]) == (200, "done")
    assert ready.json()["verdicts"][0]["evidence"][0]["quote"] == BRIDGE.text
    assert (found["passages"][0]["document_id"], found["claims"][0]["claim"]) == ("bridge", TRUE)


async def test_a_check_can_be_cancelled_and_an_unknown_one_is_404(context):
    async with serving(context) as client:
        check_id = (await client.post("/v1/checks", json={"claim": TRUE})).json()["check_id"]
        assert (await client.get(f"/v1/checks/{check_id}")).json()["state"] == "queued"
        assert (await client.delete(f"/v1/checks/{check_id}")).json()["state"] == "cancelled"
        for method in ("GET", "DELETE"):
            assert (await client.request(method, "/v1/checks/no%00ne")).status_code == 404


async def test_a_client_that_resumes_misses_nothing(context):
    async with serving(context) as client, run_stages_if_leader(context):
        async with stream(client) as first:
            cursor = (await subscribe(first))["cursor"]
        await client.post("/v1/checks?wait=200", json={"claim": TRUE})
        async with stream(client) as second:
            assert (await subscribe(second, cursor=cursor))["type"] == "subscribed"
            await second.send('{"type": "ping"}')
            events = [json.loads(await second.recv()) for _ in range(5)]
    assert [event["cursor"] for event in events] == list(range(cursor + 1, cursor + 6))
    assert events[-1]["type"] == "verdict"


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("hello", "not valid JSON"),
        (b"\xff", "not valid JSON"),
        ('{"type": "ping"}', "subscribe"),
        ('{"type": "subscribe", "cursor": 99}', "not from this log"),
    ],
)
async def test_a_bad_subscription_is_told_why(context, message, cause):
    async with serving(context) as client, stream(client) as connection:
        await connection.send(message)
        event = json.loads(await connection.recv())
        await connection.wait_closed()
    assert (event["type"], connection.close_code) == ("error", 1008)
    assert cause in event["data"]["error"]


async def chunks():
    for _ in range(130):
        yield b" " * 100_000


async def test_bad_requests_get_a_short_answer_that_names_the_cause(context):
    cases = [
        (b"", 422, "the body is missing"),
        (b"{oops", 422, "not valid JSON"),
        (b"\xff\xfe\xfd\x00\x01", 400, "parsing the body"),
        (b"[" * 65 + b"]" * 65, 422, "nested more than 64 deep"),
        (b"[]", 422, "expected a JSON object"),
        (b"{}", 422, "send a claim, a url or a text"),
        (b'{"claim": "  "}', 422, "claim is empty"),
        (b'{"claim": 5}', 422, "claim: Input should be a valid string"),
        (b'{"claim": "\\u0000\\u0001\\u0002"}', 422, "claim is binary data"),
        (b'{"claim": "a", "text": "b"}', 422, "not both"),
        (b'{"url": "file:///etc/hostname"}', 422, "url must be an http"),
        (b'{"claim": "%s"}' % (b"a" * 1001), 422, "longer than 1,000 characters"),
        (b'{"text": "%s"}' % (b"a" * 200_001), 422, "longer than 200,000 characters"),
        (b" " * 12_000_001, 413, "larger than 12 MB"),
        (chunks(), 413, "larger than 12 MB"),
    ]
    async with serving(context) as client:
        for body, status, cause in cases:
            response = await client.post("/v1/checks", content=body, headers=JSON)
            assert (response.status_code, cause in response.text) == (status, True), response.text
            assert len(response.text) < 200
        form = await client.post("/v1/checks", data={"claim": TRUE})
        assert "Content-Type: application/json" in form.json()["detail"]


async def test_text_that_the_database_would_refuse_is_mended(context):
    body = b'{"claim": "Gulls\\u0000 can fly \\ud83d\'); drop table checks; --"}'
    async with serving(context) as client, run_stages_if_leader(context):
        response = await client.post("/v1/checks?wait=200", content=body, headers=JSON)
        assert (await client.get("/v1/search?q=%00'%25s")).status_code == 200
    claim = response.json()["verdicts"][0]["claim"]
    assert claim == "Gulls\ufffd can fly \ufffd'); drop table checks; --"


async def test_a_foreign_origin_or_host_gets_403(context):
    async with serving(context) as client:
        for headers in ({"Origin": "https://evil.example"}, {"Host": "evil.example"}):
            response = await client.post("/v1/checks", json={"claim": TRUE}, headers=headers)
            assert response.status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            await stream(client, origin="https://evil.example")


async def test_a_configured_token_is_needed_on_loopback_too(context):
    guarded = replace(context, settings=context.settings.model_copy(update={"token": "s3cret"}))
    async with serving(guarded) as client:
        for headers in ({}, {"Authorization": "Bearer no"}):
            assert (await client.get("/v1/verdicts", headers=headers)).status_code == 401
        headers = {"Authorization": "Bearer s3cret"}
        assert (await client.post("/v1/checks", json={"claim": TRUE}, headers=headers)).is_success
        for token, reply in ((None, "error"), ("no", "error"), ("s3cret", "subscribed")):
            async with stream(client) as connection:
                assert (await subscribe(connection, token=token))["type"] == reply


async def test_a_request_repeated_with_its_key_is_one_check(context):
    async def post(claim, key):
        reply = await client.post(
            "/v1/checks", json={"claim": claim}, headers={"Idempotency-Key": key}
        )
        return reply.json()["check_id"]

    async with serving(context) as client:
        ids = [
            await post(*arguments)
            for arguments in ((TRUE, "a"), (TRUE, "a"), (TRUE, "b"), (FALSE, "a"))
        ]
    assert ids[0] == ids[1] and len(set(ids)) == 3


async def test_a_selection_is_one_claim_that_its_page_cannot_support(context):
    await remember(context, BRIDGE)
    async with serving(context) as client, run_stages_if_leader(context):

        async def verdicts(url, text=f"{TRUE} It is long."):
            body = {"text": text, "url": url, "as_claim": True}
            return (await client.post("/v1/checks?wait=200", json=body)).json()

        (whole,) = (await verdicts("https://squall.example/a"))["verdicts"]
        assert (whole["claim"], whole["start"]) == (f"{TRUE} It is long.", 0)
        assert (await verdicts("https://squall.example/a", TRUE))["verdicts"][0][
            "verdict"
        ] == "supported"
        assert (await verdicts(BRIDGE.url, TRUE))["verdicts"][0]["verdict"] == "unverified"
        assert "1,000 characters" in (await verdicts(BRIDGE.url, TRUE * 40))["detail"]


async def test_a_stream_can_leave_out_the_feeds(context):
    async with serving(context) as client, run_stages_if_leader(context):
        await check(context, FALSE, origin="topic")
        asked = await check(context, TRUE)
        async with stream(client) as connection:
            await subscribe(connection, cursor=0, feeds=False)
            assert json.loads(await connection.recv())["check_id"] == asked.check_id


async def test_a_repeated_claim_needs_no_stage_until_there_is_new_evidence(context):
    await remember(context, BRIDGE)
    async with run_stages_if_leader(context):
        (first,) = (await check(context, TRUE)).verdicts
    async with serving(context) as client:

        async def again():
            return await client.post("/v1/checks?wait=1", json={"claim": TRUE.upper()})

        assert (await again()).json()["verdicts"] == [
            first.model_dump(mode="json") | {"claim": TRUE.upper()}
        ]
        await remember(context, BRIDGE.model_copy(update={"text": FALSE}))
        assert (await again()).status_code == 202
