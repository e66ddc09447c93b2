"""Health, metrics, slow readers, dead letters and retention."""

import asyncio
import json
import socket
from functools import partial

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosed

from claimstream.cli.commands.maintenance import discard_letters, list_letters, replay_letters
from claimstream.gateway import stream as stream_module
from claimstream.gateway.health import state_of
from claimstream.memory.evidence import aliases, feeds
from claimstream.memory.work import dead_letters, events, metrics, outbox, retention
from claimstream.memory.work.events import Owner
from claimstream.memory.work.metrics import Heartbeat
from claimstream.schemas.desk import ReviewRequest
from claimstream.schemas.documents import Document
from claimstream.services import reviewing
from claimstream.streams import chores
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.gateway import configured, serving, stream, subscribe
from tests.support.memory import BRIDGE, FALSE, TRUE, ask, check, query, remember, result
from tests.support.stages import with_hook
from tests.support.waiting import eventually


async def metric(client, name, **labels):
    families = text_string_to_metric_families((await client.get("/metrics")).text)
    samples = [
        sample
        for family in families
        for sample in family.samples
        if sample.name == f"claimstream_{name}"
    ]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


async def test_health_and_metrics_tell_a_stalled_stage_from_an_idle_one(
    context, kafka, monkeypatch
):
    monkeypatch.setattr(chores, "LAG_SECONDS", 1)
    monkeypatch.setattr(metrics, "BEAT_SECONDS", 0.5)
    release = asyncio.Event()
    await remember(context, BRIDGE)
    async with context.database.transaction() as connection:
        await feeds.add(connection, "https://squall.example/feed", "Squall", 60)
    async with serving(configured(context, stall_seconds=1)) as client:

        async def is_(state):
            return (await client.get("/health")).json()["stages"]["classify"] == state

        async def reaches(wanted, name, **labels):
            return await metric(client, name, **labels) == wanted

        assert await is_("absent")
        async with run_stages_if_leader(context, with_hook("classify", lambda _: release.wait())):
            await eventually(partial(is_, "idle"))
            ids = [await ask(context, claim) for claim in (TRUE, *[FALSE] * 5)]
            await eventually(partial(is_, "stalled"))
            stalled = await client.get("/health")
            assert (stalled.status_code, stalled.json()["stages"]["score"]) == (503, "idle")
            await eventually(partial(metric, client, "lag", stage="classify", lane="interactive"))
            release.set()
            for check_id in ids:
                await result(context, check_id)
            await eventually(partial(is_, "idle"))
            await eventually(partial(reaches, 6, "stage_seconds_count", stage="score"))
            assert await metric(client, "verdicts_total", verdict="refuted") == 1
            assert await metric(client, "feeds", health="new") == 1


@pytest.mark.parametrize(
    ("heartbeat", "state"),
    [
        (Heartbeat(0, 0, None, 9999, 1), "idle"),
        (Heartbeat(50, 9999, 1, 1, 1), "working"),
        (Heartbeat(1, 2, None, 9999, 1), "working"),
        (Heartbeat(1, 99, None, 99, 1), "stalled"),
        (Heartbeat(0, 0, None, 99, 99), "stalled"),
    ],
    ids=["long idle", "long backlog", "just arrived", "not consuming", "frozen"],
)
def test_the_state_of_a_stage(heartbeat, state):
    assert state_of(1, [heartbeat], 60) == state


async def test_a_client_that_stops_reading_is_dropped_alone_and_can_resume(context, monkeypatch):
    monkeypatch.setattr(stream_module, "SEND_SECONDS", 3)
    check_id, total = await ask(context, TRUE), 600

    async def read(connection, cursors):
        while len(cursors) < total:
            cursors.append(json.loads(await connection.recv())["cursor"])
        return cursors

    async with serving(context) as client:
        narrow = socket.socket()
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        narrow.connect(("127.0.0.1", client.base_url.port))
        async with stream(client) as quick, stream(client, sock=narrow, max_queue=1) as slow:
            for connection in (quick, slow):
                await subscribe(connection)
            async with context.database.transaction() as connection:
                for _ in range(total):
                    await events.append(connection, check_id, "verdict", {"x": "x" * 30_000})
                await events.number(connection)
            assert await read(quick, []) == list(range(1, total + 1))
            await asyncio.sleep(2 * stream_module.SEND_SECONDS)
            with pytest.raises(ConnectionClosed):
                await read(slow, taken := [])
        async with stream(client) as again:
            await subscribe(again, cursor=taken[-1])
            assert await read(again, taken) == list(range(1, total + 1))


async def test_an_oversized_stream_message_closes_the_connection(context):
    async with serving(context) as client, stream(client) as connection:
        await connection.send(" " * 16_001)
        await connection.wait_closed()
    assert connection.close_code == 1009


async def test_a_dead_letter_is_replayed_unless_it_is_unreadable(context, capsys):
    async def fault(task):
        raise ZeroDivisionError

    await remember(context, BRIDGE)
    async with context.database.transaction() as connection:
        await outbox.put(connection, [outbox.Message("retrieved.background", "k", b"\xff")])
    async with run_stages_if_leader(context, with_hook("reason", fault)):
        failed = await check(context, TRUE)
    assert failed.state == "failed"

    assert await replay_letters(context.settings, []) is False
    assert "cannot be decoded" in capsys.readouterr().err
    async with run_stages_if_leader(context):
        assert (await result(context, failed.check_id)).verdicts[0].verdict == "supported"
    await list_letters(context.settings, as_json=True)
    (letter,) = map(json.loads, capsys.readouterr().out.splitlines())
    assert letter["payload"] == "\\xff"
    await discard_letters(context.settings, [letter["id"]])
    async with context.database.transaction() as connection:
        assert await dead_letters.listed(connection) == []


async def test_retention_deletes_only_what_is_old_and_unneeded(context):
    async def column(text):
        return sorted(next(iter(row.values())) for row in await query(context.database, text))

    old, own = (Document(id=name, text=f"Gulls nest on {name} cliffs.") for name in ("old", "own"))
    await remember(context, BRIDGE, old, own)
    gone, anonymous = "Terns dive for 90 seconds.", "Terns nest in 4 colonies."
    async with run_stages_if_leader(context):
        reviewed = (await check(context, FALSE)).verdicts[0].claim_id
        await check(context, gone)
        await check(context, anonymous, owner=Owner("anonymous:1", private=True))
        async with context.database.transaction() as connection:
            await reviewing.review(
                connection, reviewed, ReviewRequest(verdict="refuted", note="No.")
            )
            for name in ("old", "bridge"):
                await aliases.add(connection, [name], name)
            await connection.execute(
                """update checks set finished_at = now() - interval '40 days';
                   update claims set created_at = now() - interval '40 days';
                   update events set created_at = now() - interval '40 days';
                   update documents set retrieved_at = now() - interval '40 days'"""
            )
        fresh = await check(context, TRUE)

    await retention.prune(context.database, context.settings)
    assert await column("select distinct check_id from events") == [fresh.check_id]
    assert await column("select text from claims") == [gone, TRUE, FALSE]
    async with serving(context) as client, stream(client) as connection:
        assert "too old" in (await subscribe(connection, cursor=1))["data"]["error"]

    brief = configured(context, keep_check_days=30, keep_article_days=30)
    await retention.prune(context.database, brief.settings)
    assert await column("select text from claims") == [TRUE, FALSE]
    assert await column("select id from documents") == ["bridge", "own"]
    assert await column("select passages from shelves") == [0, 0, 2]
