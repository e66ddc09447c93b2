"""What an old installation pays: for 100,000 standing claims, and for one asked 10,000 times.

The standing claims are real sentences of other news, speeches and reference works. They are put in
place with no verdict, so that each has the lowest bar there is for being checked again.
"""

import argparse
import asyncio
import json
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from websockets.sync.client import connect

from benchmarks import harness
from benchmarks.harness import Row, installation, read_rows, report
from claimstream.identity import digest
from claimstream.models.service import Models
from claimstream.settings import Settings
from claimstream.text.sentences import sentences
from tests.support.memory import BRIDGE, TRUE
from tests.support.site import serving

SIZES = (10_000, 100_000)
ARTICLES = 6
ASKINGS = 10_000

_PUT_IN_PLACE = """
    insert into claims (id, cluster, text, embedding, owner, private, searched_mark)
    select id, id, text, embedding, 'operator', false, 0 from standing;
    insert into checks (id, owner, private, origin, lane, state, finished_at)
    select id, 'operator', false, 'feed', 'background', 'done', now() from standing;
    insert into sightings (check_id, claim_id, text) select id, id, text from standing;
    truncate queue_changes"""
_ASK_AGAIN = f"""
    insert into checks (id, owner, private, origin, lane, state, finished_at)
    select 'again' || n, 'operator', false, 'person', 'interactive', 'done', now()
    from generate_series(2, {ASKINGS}) n;
    insert into sightings (check_id, claim_id, text, verdict)
    select 'again' || n, claim_id, text, verdict from sightings, generate_series(2, {ASKINGS}) n"""
_REPORTED = "select count(distinct check_id) from events where type = 'report'"
_IS_IDLE = """select not exists (select from checks where finished_at is null)
                 and not exists (select from comparisons where due)
                 and not exists (select from documents where state = 'pending')
                 and not exists (select from corpus where revisited < mark)
                 and not exists (table unmatched_documents) and not exists (table revisits)"""


def standing_claims(data: Path) -> list[str]:
    patterns = "style/*/*.jsonl", "transcripts/*.jsonl", "verification/*/corpus.jsonl"
    files = [file for pattern in patterns for file in sorted(data.glob(pattern))]
    texts = (row["text"] for file in files for row in read_rows(file))
    said = (span.of(text) for text in texts for span in sentences(text))
    usable = (text for text in said if 50 <= len(text) <= 250 and text.isprintable())
    found = list(dict.fromkeys(usable))
    assert len(found) >= max(SIZES), f"there are only {len(found):,} sentences"
    # Each size is a sample of them all, and not the start of one set.
    return sorted(found, key=digest)[: max(SIZES)]


def put_in_place(memory: Any, texts: Sequence[str], vectors: Sequence[list[float]]) -> None:
    """The vector indexes are built afterwards, which is far quicker."""
    with memory.sql() as connection:
        query = "select indexname, indexdef from pg_indexes where tablename = 'claims'"
        indexes = [row for row in connection.execute(query) if "hnsw" in row[1]]
        for name, _ in indexes:
            connection.execute(f"drop index {name}")
        connection.execute("create temp table standing (id text, text text, embedding halfvec)")
        with connection.cursor().copy("copy standing from stdin") as copy:
            for text, vector in zip(texts, vectors, strict=False):
                copy.write_row([digest(text), text, json.dumps([round(x, 4) for x in vector])])
        connection.execute(_PUT_IN_PLACE)
        connection.execute("set maintenance_work_mem = '1GB'")
        for _, definition in indexes:
            connection.execute(definition)
        connection.execute("vacuum analyze")


def cost_of_articles(memory: Any, articles: Sequence[Row]) -> Row:
    server = memory.serve()
    harness.seconds_to_check(server.client, "The first film is 95 minutes long.")
    with serving() as site, memory.sql() as connection:
        memory.json("feeds", "add", site.put("/feed", harness.as_feed([])), "--every", 1)
        spent = harness.cpu_seconds(harness.processes_of(memory, server))
        for count in range(1, len(articles) + 1):
            site.put("/feed", harness.as_feed(articles[:count]))
            query = f"{_IS_IDLE} and ({_REPORTED}) = {count}"
            while not connection.execute(query).fetchone()[0]:
                time.sleep(0.5)
        spent = harness.cpu_seconds(harness.processes_of(memory, server)) - spent
        query = "select count(*) from claims join checks using (id) where revision > 0"
        (reopened,) = connection.execute(query).fetchone()
    return {"cpu_seconds": round(spent / len(articles), 1), "claims_reopened": reopened}


def with_standing_claims(data: Path) -> None:
    texts = standing_claims(data)
    vectors = asyncio.run(Models(Settings()).embed("interactive", texts))
    articles = read_rows(data / "news/basil/articles.dev.jsonl")[:ARTICLES]
    for size in SIZES:
        with installation() as memory:
            memory.json("ingest", harness.write_rows(memory.folder, "first", [{"text": TRUE}]))
            put_in_place(memory, texts[:size], vectors)
            report(standing=size, **cost_of_articles(memory, articles))


def with_many_askings() -> None:
    """Other claims are asked one after another, until the revision's last event has been read."""
    with installation() as memory:
        server = memory.serve()
        harness.seconds_to_check(server.client, TRUE)
        with memory.sql() as connection:
            connection.execute(_ASK_AGAIN)
        others = (f"Warehouse {number} holds copper wire." for number in range(10**6))
        idle = [harness.seconds_to_check(server.client, next(others)) for _ in range(20)]
        with connect(server.stream_url, proxy=None, max_queue=None) as socket:
            socket.send(json.dumps({"type": "subscribe"}))
            server.client.post("/v1/documents", json={"text": BRIDGE.text})
            answered, streamed, notified = [], [], 0
            while notified < ASKINGS:
                began, claim = time.monotonic(), next(others)
                answered.append(harness.seconds_to_check(server.client, claim))
                while claim not in (event := str(socket.recv())):
                    notified += TRUE in event
                streamed.append(time.monotonic() - began)
    report(
        askings=ASKINGS,
        idle_seconds=round(median(idle), 2),
        slowest_answer=round(max(answered), 2),
        slowest_on_a_stream_that_has_them_all=round(max(streamed), 2),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["standing", "askings"])
    given = parser.parse_args()
    if given.only != "askings":
        with_standing_claims(given.data)
    if given.only != "standing":
        with_many_askings()


if __name__ == "__main__":
    main()
