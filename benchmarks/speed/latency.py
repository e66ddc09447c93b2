"""How long a person waits."""

import asyncio
import json
import time
from collections.abc import Sequence
from statistics import median
from typing import Any

import psutil
from websockets.sync.client import connect

from benchmarks.harness import Row, installation, percentile, read_rows, write_rows
from benchmarks.speed.workload import Results, Workload
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.postgres.database import open_transaction
from claimstream.memory.work.events import OPERATOR
from claimstream.schemas.checks import Claim
from claimstream.settings import Settings
from tests.support.kafka import Broker

BACKLOG = 5000
REPEATS = 200


def in_process(workload: Workload) -> Results:
    with installation() as memory:
        memory.json("ingest", write_rows(memory.folder, "corpus", workload.corpus("fever", 2)))
        began = time.monotonic()
        memory.run("--help")
        yield "`--help`", f"{time.monotonic() - began:.2f} s"
        began = time.monotonic()
        server = memory.serve()
        yield "Warm start to healthy", f"{time.monotonic() - began:.1f} s"
        yield "A new `fever` claim, in-process", _new_claims(server, workload.claims("fever"))
        yield "A repeated claim", _repeated(server, workload.claims("fever")[0])
        yield "A 1,000-word article: first verdict, report", _articles(server, workload)
        rows = read_rows(workload.data / "style/liar/train.jsonl")
        asyncio.run(_queue(memory, [row["text"] for row in rows if len(row["text"]) < 1000]))
        behind = _new_claims(server, workload.claims("fever", 1), warm=False)
        yield f"A new `fever` claim, behind {BACKLOG:,} from feeds", behind
        database = memory.database_server()
        processes = [psutil.Process(server.pid), database, *database.children()]
        size = sum(process.memory_full_info().pss for process in processes)
        yield "Memory after all that, with the database", f"{size / 1e9:.2f} GB"


def on_kafka(workload: Workload) -> Results:
    with installation() as owner:
        broker = Broker(owner)
        broker.start()
        with installation(KAFKA=broker.address) as memory:
            server = memory.serve()
            memory.json("ingest", write_rows(memory.folder, "corpus", workload.corpus("fever", 2)))
            yield "A new `fever` claim, on Kafka", _new_claims(server, workload.claims("fever"))


def _waits(server: Any, bodies: Sequence[Row], last: str) -> list[dict[str, float]]:
    """For each, the seconds from sending it to the first event of each type."""
    waits: list[dict[str, float]] = []
    with connect(server.stream_url, proxy=None, max_size=None) as socket:
        socket.send(json.dumps({"type": "subscribe", "feeds": False}))
        socket.recv()
        for body in bodies:
            waits.append({})
            began = time.monotonic()
            check_id = server.client.post("/v1/checks", json=body).json()["check_id"]
            while last not in waits[-1] and "check.failed" not in waits[-1]:
                if (event := json.loads(socket.recv(120)))["check_id"] == check_id:
                    waits[-1].setdefault(event["type"], time.monotonic() - began)
    return waits


def _new_claims(server: Any, rows: Sequence[Row], warm: bool = True) -> str:
    if warm:
        _waits(server, [{"text": "The first film was released in 1974."}], "report")
    found = _waits(server, [{"claim": row["claim"]} for row in rows], "verdict")
    seconds = [waits["verdict"] for waits in found]
    return f"p50 {percentile(seconds, 50):.2f} s, p95 {percentile(seconds, 95):.2f} s"


def _repeated(server: Any, row: Row) -> str:
    body = {"claim": row["claim"]}
    replies = [server.client.post("/v1/checks?wait=60", json=body) for _ in range(REPEATS)]
    assert {reply.status_code for reply in replies} == {200}
    return f"p50 {1000 * median(reply.elapsed.total_seconds() for reply in replies):.1f} ms"


def _articles(server: Any, workload: Workload) -> str:
    found = _waits(server, workload.articles(), "report")
    first, whole = (
        median(waits[k] for waits in found if "verdict" in waits) for k in ("verdict", "report")
    )
    return f"{first:.1f} s, {whole:.1f} s"


async def _queue(memory: Any, texts: Sequence[str]) -> None:
    """As `extract` leaves a feed's claims, waiting for their turn."""
    async with open_transaction(Settings(home=memory.home, database_url=None)) as connection:
        for number, text in enumerate(texts[:BACKLOG]):
            claim, check = (
                Claim(claim=text),
                StoredCheck(str(number), OPERATOR, "feed", "background"),
            )
            await claims.register(connection, [claim], OPERATOR)
            await checks.add(connection, check)
            claim_id = claims.id_of(claim, OPERATOR)
            await sightings.add(
                connection, sightings.Sighting(check.id, claim_id, text, worth=0.5, waiting=True)
            )
