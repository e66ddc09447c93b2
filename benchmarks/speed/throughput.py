"""Claims and passages a second, when there is always more to do."""

import asyncio
import os
import re
import subprocess
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import Row, installation, write_rows
from benchmarks.speed.workload import Results, Workload, database_seconds
from claimstream.context import Context
from claimstream.memory.evidence import documents, passages
from claimstream.memory.postgres import installation as stored
from claimstream.memory.postgres.database import fetch_one
from claimstream.processors.claims import reason
from claimstream.schemas.checks import Claim
from claimstream.schemas.documents import Document
from claimstream.settings import Settings
from claimstream.streams import pipeline
from claimstream.streams.pipeline import open_context, run_stages_if_leader
from claimstream.streams.topology import TOPOLOGY
from tests.support.kafka import Broker
from tests.support.memory import ask
from tests.support.waiting import until

SETS = ("fever", "fool_me_twice", "averitec")
MODEL_STAGES = ("retrieve", "reason")


def measure(workload: Workload) -> Results:
    for name in SETS:
        corpus, claims = workload.corpus(name), workload.claims(name)
        with installation() as memory:
            indexing, rate, outside = asyncio.run(_ours(memory, corpus, claims))
            beside = ""
            if workload.baseline:
                theirs = _baseline(workload.baseline, memory.folder, corpus, claims)
                beside = f", {rate / theirs:.1f}x the baseline's {theirs:.2f}"
        yield f"New `{name}` claims a second", f"{rate:.2f}{beside}"
        yield f"CPU time outside the models, `{name}`", f"{outside:.0%}"
        yield f"Indexing against the embedder alone, `{name}`", indexing


async def _ours(memory: Any, corpus: list[Row], claims: list[Row]) -> tuple[str, float, float]:
    settings = Settings(home=memory.home, database_url=None, kafka=None, live_search=False)
    async with open_context(settings) as context, run_stages_if_leader(context):
        await context.models.load(["embedder", "reranker", "entailer", "second_entailer"])
        reason.graph()
        await pipeline.warm(TOPOLOGY)
        indexing = await _index(corpus, context)
        await ask(context, corpus[0]["text"][:100])
        await _finish(context)
        began, (total, models) = time.monotonic(), _cpu(memory)
        for row in claims:
            await ask(context, Claim(**row), lane="background")
        await _finish(context)
        rate, after = len(claims) / (time.monotonic() - began), _cpu(memory)
    return indexing, rate, 1 - (after[1] - models) / (after[0] - total)


async def _index(corpus: list[Row], context: Context) -> str:
    began = time.monotonic()
    async with context.database.transaction() as connection:
        await documents.add(connection, [Document(**row) for row in corpus], "background")
    await _finish(context)
    whole = time.monotonic() - began
    async with context.database.transaction() as connection:
        texts = await passages.embedded_texts(connection, "passages", None, 10**6)
        size = await fetch_one(connection, _SIZE)
    began = time.monotonic()
    # With a space, so that no vector is remembered.
    await context.models.embed("background", [f"{text} " for text in texts.values()])
    share, each = (time.monotonic() - began) / whole, size["bytes"] / len(texts) / 1000
    return f"{share:.0%}, at {len(texts) / whole:.0f} passages a second and {each:.1f} kB each"


_SIZE = """select sum(pg_total_relation_size(name))::float8 as bytes
           from unnest(array['documents', 'passages', 'postings']) name"""


async def _finish(context: Context) -> None:
    while True:
        async with context.database.transaction() as connection:
            if not await stored.pending(connection):
                return
        await asyncio.sleep(0.1)


def _cpu(memory: Any) -> tuple[float, float]:
    """Seconds in all, with the database's, and in the models' threads, with the runtime's own."""
    python = {
        t.native_id for t in threading.enumerate() if t.name not in ("interactive", "background")
    }
    threads = {t.id: t.user_time + t.system_time for t in psutil.Process().threads()}
    in_models = sum(seconds for thread_id, seconds in threads.items() if thread_id not in python)
    return sum(threads.values()) + database_seconds(memory), in_models


def _baseline(program: Path, folder: Path, corpus: list[Row], claims: list[Row]) -> float:
    files = write_rows(folder, "corpus", corpus), write_rows(folder, "claims", claims)
    run = subprocess.run([sys.executable, program, *files], capture_output=True, text=True)
    rate = re.search(r"([\d.]+) claims/s", run.stderr)
    assert rate, run.stderr
    return float(rate[1])


def of_workers(workload: Workload) -> Results:
    """Each run has new workers and the same claims, of which the database then keeps nothing."""
    others = [stage.name for stage in TOPOLOGY if stage.name not in MODEL_STAGES]
    claims, rates = workload.claims("fool_me_twice"), []
    with installation() as owner:
        broker = Broker(owner)
        broker.start()
        with installation(KAFKA=broker.address, THREADS="1") as memory:
            corpus = write_rows(memory.folder, "corpus", workload.corpus("fool_me_twice"))
            memory.start("worker", *others)
            client = None
            for cores in ([0], [0, 1]):
                workers = [_pinned(memory, core) for core in cores]
                if client is None:
                    client = memory.serve("--no-stages").client
                    memory.json("ingest", corpus)
                until(lambda cores=cores: _readers(memory) == len(cores), "the workers")
                _check_all(memory, client, workload.claims("fever", 1)[:8])
                began = time.monotonic()
                _check_all(memory, client, claims)
                rates.append(len(claims) / (time.monotonic() - began))
                for worker in workers:
                    worker.terminate()
                    worker.wait()
                with memory.sql() as connection:
                    connection.execute("delete from checks; delete from claims")
                until(lambda: not _readers(memory), "the workers to be gone")
    one, two = rates
    yield "Claims a second: one pinned worker; two", f"{one:.2f}; {two:.2f}, or {two / one:.2f}x"


def _pinned(memory: Any, core: int) -> Any:
    """A child keeps to the cores that its parent had when it was started."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {sorted(allowed)[core]})
    try:
        return memory.start("worker", *MODEL_STAGES)
    finally:
        os.sched_setaffinity(0, allowed)


def _readers(memory: Any) -> int:
    with memory.sql() as connection:
        query = "select 1 from heartbeats where topic = 'retrieved.interactive' and at > now() - %s"
        return len(connection.execute(query, [timedelta(seconds=6)]).fetchall())


def _check_all(memory: Any, client: Any, claims: list[Row]) -> None:
    for row in claims:
        client.post("/v1/checks", json={"claim": row["claim"]}).raise_for_status()
    with memory.sql() as connection:
        unfinished = "select 1 from checks where finished_at is null"
        until(lambda: not connection.execute(unfinished).fetchone(), "the checks")
