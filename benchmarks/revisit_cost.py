"""What a new passage costs with 1,000 and with 20,000 standing claims. Takes a data folder.

The claims are put in place with their vectors but no verdicts, so each has the lowest bar there is.
"""

import asyncio
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import read_rows, report
from claimstream.context import Context
from claimstream.memory import claims, documents, installation
from claimstream.memory.database import fetch_one, open_database
from claimstream.memory.events import OPERATOR
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.processors.index import index
from claimstream.processors.revisit import revisit
from claimstream.schemas.checks import Claim
from claimstream.schemas.documents import Document
from claimstream.schemas.tasks import EvidenceAdded, Lane
from claimstream.settings import Settings

SIZES = (1_000, 20_000)
PASSAGES = 200


class CountingModels(Models):
    pairs = 0

    async def rerank(self, lane: Lane, claim: str, passages: Sequence[str]) -> list[float]:
        self.pairs += len(passages)
        return await super().rerank(lane, claim, passages)


def standing_claims(data: Path) -> list[str]:
    """The claims that the passages were written for come first, and then those of other sets."""
    first = data / "verification/fever"
    files = [*sorted(first.glob("[dt]*.jsonl")), *sorted(data.glob("verification/*/*train.jsonl"))]
    files += [*sorted(data.glob("verification/*/*dev.jsonl")), data / "style/liar/train.jsonl"]
    texts = (row.get("claim") or row["text"] for file in files for row in read_rows(file))
    return [text for text in dict.fromkeys(texts) if len(text) <= 1000]


async def put_in_place(texts: Sequence[str], context: Context) -> None:
    vectors = await context.models.embed("background", texts)
    async with context.database.transaction() as connection:
        await installation.adopt_embedder(connection, context.settings.embedder, len(vectors[0]))
        await claims.register(connection, [Claim(claim=text) for text in texts], OPERATOR)
        for text, vector in zip(texts, vectors, strict=True):
            claim_id = claims.id_of(Claim(claim=text), OPERATOR)
            await claims.save_embedding(connection, claim_id, vector, None)
            await claims.stand(connection, claim_id, 0)
        await connection.execute("analyze claims")


async def measure(texts: Sequence[str], evidence: Sequence[Document], settings: Settings) -> None:
    models = CountingModels(settings)
    async with open_database(settings) as database, Fetcher(settings) as fetcher:
        context = Context(settings, database, models, fetcher)
        await put_in_place(texts, context)
        await models.load(["reranker"])
        async with database.transaction() as connection:
            await documents.add(connection, evidence, "background")
            tasks = await documents.unfinished(connection)
        await index(tasks, context)
        started = time.monotonic()
        await revisit([EvidenceAdded()], context)
        seconds = time.monotonic() - started
        async with database.transaction() as connection:
            counts = await fetch_one(
                connection,
                """select (select count(*) from claims) as claims, count(*) as passages,
                          (select count(*) from revisits) as reopened from passages""",
            )
    models.close()
    report(
        **counts,
        reranked_per_passage=round(models.pairs / counts["passages"], 2),
        ms_per_passage=round(1000 * seconds / counts["passages"]),
    )


def main(data: Path) -> None:
    texts = standing_claims(data)
    rows = read_rows(data / "verification/fever/corpus.jsonl")[:PASSAGES]
    for size in SIZES:
        with tempfile.TemporaryDirectory() as home:
            settings = Settings(home=Path(home), database_url=None)
            asyncio.run(measure(texts[:size], [Document(**row) for row in rows], settings))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
