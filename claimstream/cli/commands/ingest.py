"""`ingest` and `withdraw`: add files, feeds, tables or fact-checks, and take them out again."""

import asyncio
import gzip
import io
import itertools
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from claimstream.addresses import without_credentials
from claimstream.cli import console
from claimstream.cli.batches import lane_for, wait_until_indexed
from claimstream.concurrency import map_limited
from claimstream.context import Context
from claimstream.errors import BadInput, FetchError
from claimstream.identity import source_of
from claimstream.ingestors import sources
from claimstream.ingestors.feeds.teasers import PAGES_AT_ONCE
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.rows import claim_reviews
from claimstream.ingestors.rows.records import Row
from claimstream.ingestors.sources import is_url
from claimstream.ingestors.statistics.sources import from_source, starters
from claimstream.memory.evidence import documents, erasure, feeds, statistics
from claimstream.memory.evidence.editions import Adder, Offer
from claimstream.memory.postgres.database import open_transaction
from claimstream.net.fetcher import Fetcher
from claimstream.schemas.documents import Document, Entry
from claimstream.schemas.fields import describe
from claimstream.schemas.statistics import MeasureRead, TableOptions
from claimstream.services import tables
from claimstream.services.adding import Tally, offers_in, origin_of
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context

READ_AT_ONCE = 1000
UNVETTED = (
    "Anyone can get a rating into a data feed, so only known publishers' ratings decide. Add one "
    "with `claimstream sources set DOMAIN --tier fact-checker`."
)

STORED_AT_ONCE = 1000
UNRATED = (
    "They can be matched, but decide nothing. A table needs a column named rating or verdict, and "
    "ClaimReview needs words in reviewRating.alternateName."
)

ReadSource = Callable[[str, Fetcher, Tally], AsyncIterator[Offer]]

LISTED_MEASURES = 20
LISTED_PLACES = 3


async def fact_checks_in(
    source: str, fetcher: Fetcher, problems: list[str]
) -> AsyncIterator[Document]:
    """Yield the fact-checks in a table, a page, a data feed, or the pages that a feed links to."""
    total = 0
    async for row in _rows(source, fetcher, problems):
        total += 1
        if row.value:
            yield row.value
        else:
            problems.append(f"{source}, {row.place}: {row.problem}")
    if not total:
        raise BadInput(f"no fact-check was found in {source}")


async def _rows(source: str, fetcher: Fetcher, problems: list[str]) -> AsyncIterator[Row[Document]]:
    with _data_feed(source) as file:
        if file:
            console.tell(UNVETTED)
            stream = claim_reviews.read_data_feed(file)
            while part := await asyncio.to_thread(list, itertools.islice(stream, READ_AT_ONCE)):
                for row in part:
                    yield row
            return
    content = await sources.read_source(source, fetcher, shelf="fact_checks")
    for row in content.fact_checks:
        yield row
    entries = content.entries
    if content.kind == "feed" and sources.is_url(source):
        entries = await map_limited(
            partial(_page, Crawler(fetcher), problems), entries, PAGES_AT_ONCE
        )
    for entry in entries:
        # Naming a feed vouches for its own site, and not for the others that it links to.
        vouched = content.kind != "feed" or source_of(entry.url) == source_of(source)
        for document in claim_reviews.of_entry(entry):
            document.vouched = vouched
            yield Row(entry.url or source, value=document)


async def _page(crawler: Crawler, problems: list[str], entry: Entry) -> Entry:
    """Return the page that a feed's entry links to, or the entry if there is no such page.

    The page is needed because a feed carries no ClaimReview itself.
    """
    try:
        content = await sources.read_page(entry.url, crawler) if entry.url else None
    except (FetchError, BadInput) as error:
        problems.append(str(error))
        return entry
    return content.entries[0] if content and content.kind == "page" else entry


@contextmanager
def _data_feed(source: str) -> Iterator[io.BufferedIOBase | None]:
    """Yield the open file if the source is a data feed in UTF-8, which can be streamed.

    Yield None for any other source, which the caller then reads whole.
    """
    path, opening = Path(source), b""
    opener = gzip.open if source.lower().endswith(".gz") else open
    with suppress(OSError, EOFError, ValueError):
        if path.is_file():
            with opener(path, "rb") as file:
                opening = file.read(100_000)
    if not claim_reviews.is_data_feed(opening.decode(errors="replace")):
        yield None
        return
    with opener(path, "rb") as file:
        file.seek(3 if opening.startswith(b"\xef\xbb\xbf") else 0)
        yield file


async def withdraw(settings: Settings, names: list[str], *, erase: bool = False) -> bool:
    async with open_transaction(settings) as connection:
        if erase:
            # They are erased together, since each erasure reads every stored verdict and event.
            missing = [name for name in names if not await erasure.named(connection, [name])]
            await erasure.erase_documents(connection, names)
        else:
            missing = [name for name in names if not await documents.withdraw(connection, [name])]
    for name in missing:
        console.complain(f"no document in the evidence has the id or address {name}")
    console.tell(f"{'Erased' if erase else 'Withdrew'} {len(names) - len(missing)}.")
    return not missing


async def ingest(
    settings: Settings, names: list[str], fact_checks: bool, as_json: bool, replace: bool = False
) -> bool:
    tally, adder, unrated, failed = Tally(), Adder(force=replace), 0, 0
    async with Fetcher(settings) as fetcher, AsyncExitStack() as stack:
        context: Context | None = None
        read_offers = _read_fact_checks if fact_checks else _read
        async for part in _parts(names, read_offers, fetcher, tally):
            # Open the context late, so that bad input is refused without starting a database.
            context = context or await stack.enter_async_context(open_context(settings))
            unrated += claim_reviews.unrated(offer.document for offer in part)
            async with context.database.transaction() as connection:
                tally.count(await adder.add(connection, part, lane_for(len(tally.ids) + len(part))))
        for problem in tally.problems:
            console.complain(without_credentials(problem))
        for note in tally.notes:
            console.tell(note, "yellow")
        if unrated:
            console.tell(f"Fact-checks with no rating: {unrated:,}. {UNRATED}", "yellow")
        if context:
            failed = await wait_until_indexed(context, tally.ids)
    if failed:
        console.complain(f"{failed} documents could not be indexed, and are in the dead letters")
    _show_counts(tally, failed, as_json)
    return not tally.problems and not failed


def _show_counts(tally: Tally, not_indexed: int, as_json: bool) -> None:
    counts = {
        "documents": len(tally.ids),
        "added": max(tally.changes["added"] - not_indexed, 0),
        "replaced": tally.changes["replaced"],
        "unchanged": tally.changes["unchanged"],
        "partial": tally.partial,
        "errors": len(tally.problems) + not_indexed,
    }
    if as_json:
        console.show_json(counts)
    elif tally.ids or not tally.problems:
        replaced = "{replaced:,} replaced, " if counts["replaced"] else ""
        line = "{added:,} added, " + replaced + "{unchanged:,} unchanged, {errors:,} failed."
        console.show(line.format(**counts))


async def _parts(
    names: list[str], read_offers: ReadSource, fetcher: Fetcher, tally: Tally
) -> AsyncIterator[list[Offer]]:
    """Yield the documents in batches, so that a large file is never held in memory whole."""
    part: list[Offer] = []
    expanded = [source for name in names for source in _expand(name, tally.problems)]
    with console.progress("Reading", len(expanded)) as report_progress:
        for done, source in enumerate(expanded, start=1):
            try:
                async for offer in read_offers(source, fetcher, tally):
                    part.append(offer)
                    if len(part) == STORED_AT_ONCE:
                        yield part
                        part = []
            except (BadInput, FetchError) as error:
                tally.problems.append(str(error))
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


async def _read(source: str, fetcher: Fetcher, tally: Tally) -> AsyncIterator[Offer]:
    content = await sources.read_source(source, fetcher)
    for offer in await offers_in(content, origin_of(source), fetcher, tally):
        yield offer


async def _read_fact_checks(source: str, fetcher: Fetcher, tally: Tally) -> AsyncIterator[Offer]:
    origin = origin_of(source)
    async for document in fact_checks_in(source, fetcher, tally.problems):
        yield Offer(document, origin)


async def ingest_tables(
    settings: Settings,
    source: str,
    given: Mapping[str, object],
    subscribe: bool,
    replace: bool,
    as_json: bool,
) -> bool:
    try:
        usual = {"url": source} if is_url(source) and not given["url"] else {}
        options = TableOptions.model_validate({**given, **usual})
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None
    if subscribe and not is_url(source):
        raise BadInput("only a table that is given by its address can be subscribed to")
    async with Fetcher(settings) as fetcher:
        table = await from_source(source, options, fetcher)
    new = tables.Addition(
        table, options, source if is_url(source) else str(Path.cwd() / source), subscribe, replace
    )
    async with open_context(settings) as context:
        async with context.database.transaction() as connection:
            read = await tables.add(connection, new)
        failed = await wait_until_indexed(context, [read.document_id])
    if failed:
        console.complain("the table could not be indexed, and is in the dead letters")
    elif as_json:
        console.show_json(read.model_dump(mode="json"))
    else:
        lines = [line for measure in read.measures[:LISTED_MEASURES] for line in _lines(measure)]
        for line in [*lines, *read.notes[:LISTED_MEASURES]]:
            console.show(console.plain(line))
        console.show(f"{read.series:,} series {read.outcome}, as document {read.document_id}.")
    return not failed


async def add_starter_tables(settings: Settings) -> None:
    listed = starters()
    async with open_transaction(settings) as connection:
        for address, options in listed.items():
            await feeds.add_table(connection, address, options, statistics.id_of(options))
    console.tell(f"Subscribed to {len(listed)} tables, which `claimstream serve` will fetch.")


def _lines(measure: MeasureRead) -> list[str]:
    more = len(measure.places) - LISTED_PLACES
    where = ", ".join(measure.places[:LISTED_PLACES])
    if more > 0:
        where += f" and {more:,} more"
    when = f"{measure.first} to {measure.last}, by {' and '.join(measure.frequencies)}"
    summary = " · ".join([measure.name, measure.unit or "no unit", where or "no place", when])
    return [summary, f"For example: {' · '.join(measure.samples)}"]
