"""What is done once for many, and what goes ahead of slower work."""

import asyncio
import threading
from dataclasses import replace
from functools import partial

from claimstream.concurrency import alongside
from claimstream.memory.checking import checks
from claimstream.models import loading
from claimstream.models.calls import Batcher
from claimstream.models.service import Models
from claimstream.streams.pipeline import run_service, run_stages_if_leader
from claimstream.streams.topology import TOPOLOGY
from tests.support.ferry import GAZETTE, SQUALL, as_article
from tests.support.memory import BRIDGE, TRUE, ask, check, ingest, query, remember, result
from tests.support.waiting import eventually


def with_new_models(context, models, monkeypatch, before_loading=lambda role: None):
    """The same loaded models, with nothing remembered."""

    def load(role, settings):
        before_loading(role)
        return models.registry.loaded[role]

    monkeypatch.setattr(loading, "load", load)
    return replace(context, models=Models(context.settings))


async def test_a_copy_of_an_article_asks_the_nli_models_nothing_new(context, models, monkeypatch):
    context, asked = with_new_models(context, models, monkeypatch), []
    for role in ("entailer", "second_entailer"):
        model = models.registry.loaded[role]
        monkeypatch.setattr(
            model, "entail", partial(lambda f, ps: asked.extend(ps) or f(ps), model.entail)
        )
    await ingest(context, GAZETTE)
    async with run_stages_if_leader(context):
        first = await check(context, as_article(SQUALL))
        for_the_first = len(asked)
        copy = await check(context, as_article(SQUALL, url="https://copycat.example/ferry"))
    assert for_the_first == len(asked) > 0
    assert copy.report.counts == first.report.counts


async def test_a_person_sees_what_is_confirmed_of_the_opening_first(context):
    await ingest(context, GAZETTE)
    async with run_stages_if_leader(context):
        done = await check(context, as_article(SQUALL))
    events = await query(context.database, "select data from events order by id")
    first = next(e["data"] for e in events if {"preview", "sentences", "verdict"} & {*e["data"]})
    assert [sentence["verdict"] for sentence in first["preview"]][:1] == ["supported"]
    assert first["preview"][0]["start"] < 200 and done.preview == []


async def test_a_plain_claim_is_answered_while_the_large_model_is_still_coming(
    context, models, monkeypatch
):
    arrived = threading.Event()
    context = with_new_models(
        context, models, monkeypatch, lambda role: role != "second_entailer" or arrived.wait()
    )
    await remember(context, BRIDGE)
    try:
        async with alongside(partial(run_service, context, TOPOLOGY)):
            (verdict,) = (await check(context, TRUE)).verdicts
    finally:
        arrived.set()
    assert (verdict.verdict, verdict.degraded) == ("supported", [])


async def test_a_check_that_ends_wakes_only_its_own_request(context, monkeypatch):
    ids, looked, get = [await ask(context, f"Boat {n} sank.") for n in range(3)], [], checks.get
    monkeypatch.setattr(checks, "get", lambda *given: looked.append(given[1]) or get(*given))
    waiting = [asyncio.create_task(result(context, check_id)) for check_id in ids]

    async def all_wait():
        return len(context.database.finishing._waiting) == 3

    await eventually(all_wait)
    for check_id, request in zip(ids, waiting, strict=True):
        async with context.database.transaction() as connection:
            await checks.cancel(connection, check_id)
        assert (await request).state == "cancelled"
    assert looked == ids


async def test_callers_share_a_batch_and_only_the_one_at_fault_fails():
    batches = []

    async def invert(numbers):
        batches.append(numbers)
        return [1 / number for number in numbers]

    batcher = Batcher(invert, size=3)
    found = await asyncio.gather(*map(batcher, [[1], [2, 4], [5], [0]]), return_exceptions=True)
    assert found[:3] == [[1], [0.5, 0.25], [0.2]] and isinstance(found[3], ZeroDivisionError)
    assert batches[:2] == [[1, 2, 4], [5, 0]]
