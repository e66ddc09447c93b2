"""Retries, dead letters and lanes, on both runners."""

import asyncio
from collections import Counter

import pytest

from claimstream.errors import Outage, SetupError
from claimstream.memory.checking import checks
from claimstream.memory.work import outbox
from claimstream.memory.work.events import Owner
from claimstream.memory.work.outbox import Message
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.kafka import consume, produce
from tests.support.memory import BRIDGE, FALSE, TRUE, ask, check, query, remember, result
from tests.support.stages import with_hook
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("kafka")


async def dead_letters(context, count):
    async def enough():
        letters = await query(context.database, "select * from dead_letters order by payload")
        return letters if len(letters) >= count else None

    return await eventually(enough)


async def test_a_stage_that_raises_fails_one_check_and_spares_its_batch(context, kafka):
    async def fault(task):
        if "poison" in task.text:
            raise ZeroDivisionError("on purpose")

    await remember(context, BRIDGE)
    secret = await ask(context, "The secret poison is here.", owner=Owner("reader", private=True))
    ids = [await ask(context, text) for text in (TRUE, "The poison is in the well.", FALSE)]
    async with run_stages_if_leader(context, with_hook("classify", fault, batch=8)):
        before, poisoned, after = [await result(context, check_id) for check_id in ids]
        letters = await dead_letters(context, 2)

    assert (before.verdicts[0].verdict, after.verdicts[0].verdict) == ("supported", "refuted")
    assert poisoned.state == "failed"
    assert poisoned.error == "classify failed: ZeroDivisionError: on purpose"
    assert {letter["check_id"] for letter in letters} == {ids[1], secret}
    assert await query(context.database, "select 1 from events where type = 'check.failed'")
    if kafka:
        await produce(kafka, "claimstream.dead-letters", {"check_id": "end"})
        published = await consume(
            kafka,
            "claimstream.dead-letters",
            lambda v: {ids[1], "end"} <= {x["check_id"] for x in v},
        )
        assert secret not in {letter["check_id"] for letter in published}


async def test_undecodable_messages_become_dead_letters_and_stop_nothing(context, kafka):
    await remember(context, BRIDGE)
    junk = [b"", b"[1, 2]", b'{"claim": ""}', b"{not json", b"\xff\xfe\x00"]
    async with run_stages_if_leader(context):
        await check(context, FALSE)
        async with context.database.transaction() as connection:
            await outbox.put(connection, [Message("claims.interactive", "k", j) for j in junk])
        assert [letter["payload"] for letter in await dead_letters(context, 5)] == junk
        if kafka:
            await produce(kafka, "claimstream.claims", None, *junk, {"claim": TRUE})
            published = await consume(kafka, "claimstream.dead-letters", lambda v: len(v) == 10)
            assert Counter(letter["stage"] for letter in published) == {"classify": 5, "intake": 5}
            assert "claim is empty" in {letter["error"] for letter in published}
            await consume(kafka, "claimstream.verdicts", lambda v: TRUE in {x["claim"] for x in v})
        assert (await check(context, TRUE)).verdicts[0].verdict == "supported"


@pytest.mark.parametrize(("error", "times"), [(RuntimeError, 2), (Outage, 5)])
async def test_a_passing_fault_is_retried_and_an_outage_outlasts_the_retries(context, error, times):
    faults = [error("on purpose")] * times

    async def fault(task):
        if faults:
            raise faults.pop()

    async with run_stages_if_leader(context, with_hook("score", fault)):
        assert (await check(context, TRUE)).state == "done"
    assert not faults
    assert not await query(context.database, "select 1 from dead_letters")


async def test_a_model_that_cannot_load_stops_the_work_and_keeps_it(context):
    async def fault(task):
        raise SetupError("no model")

    check_id = await ask(context, TRUE)
    with pytest.raises(SetupError, match="no model"):
        async with run_stages_if_leader(context, with_hook("reason", fault)):
            await result(context, check_id)
    async with run_stages_if_leader(context):
        assert (await result(context, check_id)).state == "done"


async def test_a_person_is_answered_while_the_backlog_stands_still(context):
    reached, release = asyncio.Event(), asyncio.Event()

    async def stall(task):
        if task.lane == "background":
            reached.set()
            await release.wait()

    # Enough to fill Faust's buffers, and so to meet its backpressure.
    backlog = [await ask(context, f"There are {n} gulls.", lane="background") for n in range(150)]
    async with run_stages_if_leader(context, with_hook("classify", stall)):
        await reached.wait()
        assert (await check(context, TRUE)).state == "done"
        release.set()
        assert {(await result(context, check_id)).state for check_id in backlog} == {"done"}


async def test_a_cancelled_check_reaches_no_further_stage(context):
    async def cancel(task):
        if task.text == FALSE:
            async with context.database.transaction() as connection:
                await checks.cancel(connection, task.check_id)

    async with run_stages_if_leader(context, with_hook("classify", cancel)):
        cancelled = await check(context, FALSE)
        await check(context, TRUE)
    assert (cancelled.state, cancelled.verdicts) == ("cancelled", [])
    rows = await query(context.database, "select stages from checks where state = 'cancelled'")
    assert rows == [{"stages": ["classify"]}]
