"""Runs the stages' own code on a labelled set, in a memory that holds only that set's documents."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from claimstream.context import Context
from claimstream.identity import digest
from claimstream.ingestors import reviews, rows
from claimstream.ingestors.sources import read_text
from claimstream.memory import documents, search
from claimstream.memory.database import open_database
from claimstream.models.loading import runtime
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.processors import reason, retrieve
from claimstream.processors.index import index
from claimstream.processors.shared import wording
from claimstream.processors.shared.ranking import Ranker
from claimstream.schemas.documents import Shelf
from claimstream.schemas.dossiers import Dossier
from claimstream.training.data import LabelledClaim

INDEXED_AT_ONCE = 128

Item = TypeVar("Item")
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


@dataclass(frozen=True)
class Bench:
    models: Models
    cache: Path
    progress: Progress

    def each(self, label: str, items: Sequence[Item]) -> Iterator[Item]:
        with self.progress(label, len(items)) as report:
            for done, item in enumerate(items, start=1):
                yield item
                report(done)

    @asynccontextmanager
    async def memory_of(self, path: Path, shelf: Shelf = "evidence") -> AsyncIterator[Context]:
        """It is kept in the cache, so a file is indexed only once."""
        text = read_text(path)
        key = digest(self.models.settings.embedder, runtime(self.models.settings), text)[:16]
        apart = {"home": self.cache / key, "database_url": None, "kafka": None}
        settings = self.models.settings.model_copy(update=apart)
        # A figure must not come from a system that has stepped down.
        await self.models.load(["embedder", "reranker", "entailer", "second_entailer"])
        found = rows.read_documents(text) if shelf == "evidence" else reviews.read_table(text)
        async with open_database(settings) as database, Fetcher(settings) as fetcher:
            context = Context(settings, database, self.models, fetcher)
            async with database.transaction() as connection:
                await documents.add(connection, [r.value for r in found if r.value], "background")
                tasks = await documents.unfinished(connection)
            starts = range(0, len(tasks), INDEXED_AT_ONCE)
            for start in self.each(f"Indexing {path.parent.name}", starts):
                await index(tasks[start : start + INDEXED_AT_ONCE], context)
            yield context


async def gather(claim: LabelledClaim, context: Context) -> Dossier:
    """As classify and retrieve do."""
    (vector,) = await context.models.embed("background", [claim.claim])
    async with context.database.transaction() as connection:
        found = await search.passages(connection, claim.claim, vector, 2 * search.DEPTH)
    candidates = await retrieve.candidates(Ranker(claim.claim, "background", context), found, [])
    return Dossier(
        wording=await wording.of_claim(claim.claim, "background", context.models),
        candidates=candidates,
    )


async def investigate(claim: LabelledClaim, context: Context) -> Dossier:
    dossier = await gather(claim, context)
    read = await reason.read(claim.claim, claim.claim_date, dossier, "background", context)
    return read.without_candidates()
