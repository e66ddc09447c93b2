"""Runs the stages' own code on a labelled set, in a memory that holds only that set's documents."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.identity import digest
from claimstream.ingestors.rows import claim_reviews, records
from claimstream.ingestors.sources import read_text
from claimstream.memory.checking import checks
from claimstream.memory.checking.submissions import submit
from claimstream.memory.evidence import documents, search
from claimstream.memory.postgres.database import open_database
from claimstream.memory.work.events import OPERATOR
from claimstream.models.loading import runtime
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.processors.claims import reason, retrieve, wording
from claimstream.processors.claims.relevance import Ranker
from claimstream.processors.evidence.index import index
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document, Shelf
from claimstream.schemas.dossiers import Dossier
from claimstream.schemas.verdicts import Report
from claimstream.training.audits import NewsArticle
from claimstream.training.data import LabelledClaim

INDEXED_AT_ONCE = 128

Item = TypeVar("Item")
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


@dataclass(frozen=True)
class Bench:
    models: Models
    cache: Path
    progress: Progress

    def with_progress(self, label: str, items: Sequence[Item]) -> Iterator[Item]:
        """Yield the items, and report progress after each."""
        with self.progress(label, len(items)) as report:
            for done, item in enumerate(items, start=1):
                yield item
                report(done)

    @asynccontextmanager
    async def memory_of(self, path: Path, shelf: Shelf = "evidence") -> AsyncIterator[Context]:
        """Yield a context whose memory holds the documents in the file.

        The database is kept in the cache folder, so each file is indexed only once.
        """
        text = read_text(path)
        key = digest(self.models.settings.embedder, runtime(self.models.settings), text)[:16]
        found = (
            records.read_documents(text) if shelf == "evidence" else claim_reviews.read_table(text)
        )
        known = [row.value for row in found if row.value]
        async with self._memory(self.cache / key, known, path.parent.name) as context:
            yield context

    @asynccontextmanager
    async def new_memory(self, known: Sequence[Document], name: str) -> AsyncIterator[Context]:
        """Yield a context with a temporary memory that holds the documents.

        Use it for a measurement that stores verdicts, which a later run must not reuse.
        """
        with TemporaryDirectory(dir=self.cache) as home:
            async with self._memory(Path(home), known, name) as context:
                yield context

    @asynccontextmanager
    async def _memory(
        self, home: Path, known: Sequence[Document], name: str
    ) -> AsyncIterator[Context]:
        isolated = {"home": home, "database_url": None, "kafka": None, "live_search": False}
        settings = self.models.settings.model_copy(update=isolated)
        # Load every model now, so that a missing one is an error. The stages would otherwise
        # fall back to working without it, and the figures would be for a weaker system.
        await self.models.load(["embedder", "reranker", "entailer", "second_entailer"])
        async with open_database(settings) as database, Fetcher(settings) as fetcher:
            context = Context(settings, database, self.models, fetcher)
            async with database.transaction() as connection:
                await documents.add(connection, known, "background")
                tasks = await documents.unfinished(connection)
            starts = range(0, len(tasks), INDEXED_AT_ONCE)
            for start in self.with_progress(f"Indexing {name}", starts):
                left: Sequence[Any] = tasks[start : start + INDEXED_AT_ONCE]
                while left:
                    left = await index(left, context)
            yield context


async def retrieve_dossier(claim: LabelledClaim, context: Context) -> Dossier:
    """Return the claim's dossier as the classify and retrieve stages would build it."""
    (vector,) = await context.models.embed("background", [claim.claim])
    async with context.database.transaction() as connection:
        found = await search.passages(connection, claim.claim, vector, 2 * search.DEPTH)
    candidates = await retrieve.candidates(Ranker(claim.claim, "background", context), found, [])
    return Dossier(
        wording=await wording.of_claim(claim.claim, "background", context.models),
        candidates=candidates,
    )


async def investigate(claim: LabelledClaim, context: Context) -> Dossier:
    dossier = await retrieve_dossier(claim, context)
    read = await reason.read(claim.claim, claim.claim_date, dossier, "background", context)
    return read.without_candidates()


async def check_article(article: NewsArticle, text: str, context: Context) -> Report:
    """Submit the article and wait for its report. The caller must be running the stages."""
    subject = Article(
        text=text,
        title=article.title,
        url=article.url,
        published_at=article.published_at,
        model="local",
    )
    async with context.database.transaction() as connection:
        check_id = await submit(connection, context.database.installation, subject)
    check = await checks.wait(context.database, check_id, OPERATOR)
    if check.report is None:
        raise BadInput(f"the article {article.id} could not be checked: {check.error}")
    return check.report
