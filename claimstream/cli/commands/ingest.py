"""`ingest`: adds files, folders, feeds or URLs to the evidence."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from claimstream.cli import console
from claimstream.cli.commands.ingest_fact_checks import read as read_fact_checks
from claimstream.cli.waiting import lane_for, wait_until_indexed
from claimstream.context import Context
from claimstream.errors import BadInput, FetchError
from claimstream.identity import fact_check_id
from claimstream.ingestors import claim_reviews, sources
from claimstream.memory.evidence import documents
from claimstream.net.fetcher import Fetcher
from claimstream.schemas.documents import Document
from claimstream.services.adding import documents_in
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context

STORED_AT_ONCE = 1000
UNRATED = (
    "They can be matched, but decide nothing. A table needs a column named rating or verdict, and "
    "ClaimReview needs words in reviewRating.alternateName."
)

ReadSource = Callable[[str, Fetcher, list[str]], AsyncIterator[Document]]


@dataclass
class Tally:
    ids: list[str] = field(default_factory=list)
    added: int = 0
    unrated: int = 0
    problems: list[str] = field(default_factory=list)


async def ingest(settings: Settings, names: list[str], fact_checks: bool, as_json: bool) -> bool:
    tally, failed = Tally(), 0
    async with Fetcher(settings) as fetcher, AsyncExitStack() as stack:
        context: Context | None = None
        read_documents = read_fact_checks if fact_checks else _read
        async for part in _parts(names, read_documents, fetcher, tally.problems):
            # Open the context late, so that bad input is refused without starting a database.
            context = context or await stack.enter_async_context(open_context(settings))
            tally.ids += [document.id for document in part]
            tally.unrated += claim_reviews.unrated(part)
            async with context.database.transaction() as connection:
                tally.added += await documents.add(connection, part, lane_for(len(tally.ids)))
        for problem in tally.problems:
            console.complain(problem)
        if tally.unrated:
            console.tell(f"Fact-checks with no rating: {tally.unrated:,}. {UNRATED}", "yellow")
        if context:
            failed = await wait_until_indexed(context, tally.ids)
    if failed:
        console.complain(f"{failed} documents could not be indexed, and are in the dead letters")
    counts = {
        "documents": len(tally.ids),
        "added": tally.added - failed,
        "unchanged": len(tally.ids) - tally.added,
        "errors": len(tally.problems) + failed,
    }
    if as_json:
        console.show_json(counts)
    elif tally.ids or not tally.problems:
        console.show(
            "{added:,} added, {unchanged:,} unchanged, {errors:,} failed.".format(**counts)
        )
    return not counts["errors"]


async def _parts(
    names: list[str], read_documents: ReadSource, fetcher: Fetcher, problems: list[str]
) -> AsyncIterator[list[Document]]:
    """Yield the documents in batches, so that a large file is never held in memory whole."""
    seen: dict[str, int] = {}
    part: list[Document] = []
    expanded = [source for name in names for source in _expand(name, problems)]
    with console.progress("Reading", len(expanded)) as report_progress:
        for done, source in enumerate(expanded, start=1):
            try:
                async for document in read_documents(source, fetcher, problems):
                    if document.id not in seen:
                        part.append(document)
                    if seen.setdefault(document.id, hash(document.text)) != hash(document.text):
                        repeated = fact_check_id(document.id)
                        problems.append(f"{source}: kept only the first text with id {repeated}")
                    if len(part) == STORED_AT_ONCE:
                        yield part
                        part = []
            except (BadInput, FetchError) as error:
                problems.append(str(error))
            report_progress(done)
    if part:
        yield part


def _expand(name: str, problems: list[str]) -> list[str]:
    if not name or sources.is_url(name) or not Path(name).is_dir():
        return [name]
    files = sources.files_in(Path(name))
    if not files:
        problems.append(f"{name} holds no text, page, feed, table, PDF, Word or subtitle files")
    return [str(file) for file in files]


async def _read(source: str, fetcher: Fetcher, problems: list[str]) -> AsyncIterator[Document]:
    content = await sources.read_source(source, fetcher)
    for document in await documents_in(content, fetcher, problems):
        yield document
