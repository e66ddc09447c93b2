"""Hybrid search in a small memory and in a large one.

The passages are the sets' own, and then blends of two: half the words of each, with the mean of
their vectors. Embedding 200,000 would take an hour.
"""

import asyncio
import random
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks.harness import percentile, read_rows
from benchmarks.speed.workload import Results, Workload
from claimstream.downloads.storage import cache_folder
from claimstream.memory.evidence import documents, passages, search
from claimstream.memory.evidence.passages import NewPassage, StoredDocument, drop_indexes
from claimstream.memory.postgres import installation
from claimstream.memory.postgres.database import Database, open_database
from claimstream.models.cache import CachingModels
from claimstream.schemas.documents import Document, with_title
from claimstream.settings import Settings

SIZES = (20_000, 200_000)
AT_ONCE = 2000

Embedded = tuple[str, list[float]]


def measure(workload: Workload) -> Results:
    with tempfile.TemporaryDirectory() as home:
        yield from asyncio.run(_measure(workload, Settings(home=Path(home), database_url=None)))


async def _measure(workload: Workload, settings: Settings) -> list[tuple[str, str]]:
    sets = ("fool_me_twice", "averitec")
    rows = [
        r
        for set_name in sets
        for r in read_rows(workload.data / "verification" / set_name / "corpus.jsonl")
    ]
    texts = [with_title(row["title"] or "", row["text"]) for row in rows[: SIZES[0]]]
    asked = [row["claim"] for set_name in sets for row in workload.claims(set_name)]
    models = CachingModels(settings, cache_folder() / "training" / "outputs.sqlite")
    real, queries = [
        list(zip(some, await models.embed("background", some), strict=True))
        for some in (texts, asked)
    ]
    models.close()
    source, stored, results = _passages(real), 0, []
    async with open_database(settings) as database:
        for size in SIZES:
            await _fill(database, islice(source, size - stored), stored, settings.embedder)
            stored = size
            results.append((f"Hybrid search, {size:,} passages", await _search(database, queries)))
    return results


def _passages(real: list[Embedded]) -> Iterator[Embedded]:
    yield from real
    chance = random.Random(1)
    while True:
        (one, first), (other, second) = chance.sample(real, 2)
        mean = np.add(first, second)
        words = one.split()[: len(one.split()) // 2] + other.split()[len(other.split()) // 2 :]
        yield " ".join(words), (mean / np.linalg.norm(mean)).tolist()


async def _fill(database: Database, source: Iterator[Embedded], stored: int, embedder: str) -> None:
    async with database.transaction() as connection:
        await drop_indexes(connection)
        while part := list(islice(source, AT_ONCE)):
            new = [
                NewPassage(StoredDocument(str(n), 1, "", text, "evidence"), 0, text, vector)
                for n, (text, vector) in enumerate(part, stored)
            ]
            await documents.add(
                connection,
                [Document(id=passage.document.id, text=passage.text) for passage in new],
                "background",
            )
            await passages.index(connection, [passages.Step(p.document, [p], True) for p in new])
            stored, dimensions = stored + len(part), len(part[0][1])
        await connection.execute("set local maintenance_work_mem = '1GB'")
        await installation.adopt_embedder(connection, embedder, dimensions)
    async with database.connection() as connection:
        await connection.set_autocommit(True)
        await connection.execute("vacuum analyze")


async def _search(database: Database, queries: list[Embedded]) -> str:
    seconds, recalls = [], []
    for text, vector in queries:
        began = time.monotonic()
        async with database.transaction() as connection:
            await search.passages(connection, text, vector, 2 * search.DEPTH)
        seconds.append(time.monotonic() - began)
    for _, vector in queries[::2]:
        async with database.transaction() as connection:
            found = await search.by_meaning(connection, vector)
            await connection.execute("set local enable_indexscan = off")
            exact = await search.by_meaning(connection, vector)
        recalls.append(_recall(found, exact))
    return (
        f"p95 {1000 * percentile(seconds, 95):.0f} ms, HNSW recall@10 {fmean(recalls):.2f}, "
        f"BM25 recall@10 {fmean([await _of_words(database, text) for text, _ in queries]):.2f}"
    )


async def _of_words(database: Database, text: str) -> float:
    """Against reading every posting."""
    async with database.transaction() as connection:
        found = await search.by_words(connection, text)
        with patch.object(search, "POSTINGS", 10**9):
            return _recall(list(found), list(await search.by_words(connection, text)))


def _recall(found: list[int], exact: list[int]) -> float:
    return len({*found[:10]} & {*exact[:10]}) / len(exact[:10]) if exact else 1
