"""`ingest`."""

from functools import partial
from pathlib import Path

from claimstream.cli import console
from claimstream.cli.waiting import lane_for, wait_for_all
from claimstream.concurrency import map_limited
from claimstream.errors import BadInput, FetchError
from claimstream.ingestors import sources
from claimstream.ingestors.fetcher import Fetcher
from claimstream.ingestors.poller import PAGES_AT_ONCE
from claimstream.memory import documents
from claimstream.memory.database import Connection
from claimstream.schemas.documents import Document
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context

STORED_AT_ONCE = 1000


async def ingest(settings: Settings, names: list[str], as_json: bool) -> bool:
    found, problems = await _collect(settings, names)
    for problem in problems:
        console.complain(problem)
    added, failed = await _store(settings, found) if found else (0, 0)
    if failed:
        console.complain(f"{failed} documents could not be indexed, and are in the dead letters")
    counts = {
        "documents": len(found),
        "added": added - failed,
        "unchanged": len(found) - added,
        "errors": len(problems) + failed,
    }
    if as_json:
        console.show_json(counts)
    elif found or not problems:
        console.show(
            "{added:,} added, {unchanged:,} unchanged, {errors:,} failed.".format(**counts)
        )
    return not counts["errors"]


async def _collect(settings: Settings, names: list[str]) -> tuple[list[Document], list[str]]:
    found: dict[str, Document] = {}
    problems: list[str] = []
    expanded = [source for name in names for source in _expand(name, problems)]
    async with Fetcher(settings) as fetcher:
        with console.progress("Reading", len(expanded)) as report_progress:
            for done, source in enumerate(expanded, start=1):
                try:
                    for document in await _read(source, fetcher, problems):
                        if found.setdefault(document.id, document).text != document.text:
                            problems.append(
                                f"{source}: kept only the first text with id {document.id}"
                            )
                except (BadInput, FetchError) as error:
                    problems.append(str(error))
                report_progress(done)
    return list(found.values()), problems


def _expand(name: str, problems: list[str]) -> list[str]:
    if not name or sources.is_url(name) or not Path(name).is_dir():
        return [name]
    files = sources.files_in(Path(name))
    if not files:
        problems.append(f"{name} holds no text, page, feed or table files")
    return [str(file) for file in files]


async def _read(source: str, fetcher: Fetcher, problems: list[str]) -> list[Document]:
    content = await sources.read_source(source, fetcher)
    if content.kind == "list of feeds":
        raise BadInput(f"{source} lists feeds: subscribe to them with `claimstream feeds add`")
    problems += content.problems
    entries = content.entries
    # A saved feed is read as it is: ingesting a file never goes on the network.
    if content.kind == "feed" and sources.is_url(source):
        complete = partial(sources.complete, fetcher=fetcher)
        entries = await map_limited(complete, entries, PAGES_AT_ONCE)
    found = []
    for number, entry in enumerate(entries, start=1):
        try:
            found.append(sources.as_document(entry))
        except BadInput as error:
            place = f", entry {number}" if content.kind == "feed" else ""
            problems.append(f"{source}{place}: {error}")
    return found


async def _store(settings: Settings, found: list[Document]) -> tuple[int, int]:
    """Once all are searchable, return how many were new or changed, and how many failed."""
    ids = [document.id for document in found]

    async def pending(connection: Connection) -> int:
        return (await documents.states(connection, ids))["pending"]

    added = 0
    async with open_context(settings) as context:
        for start in range(0, len(found), STORED_AT_ONCE):
            async with context.database.transaction() as connection:
                part = found[start : start + STORED_AT_ONCE]
                added += await documents.add(connection, part, lane_for(len(found)))
        await wait_for_all(context, "Indexing", pending)
        async with context.database.transaction() as connection:
            return added, (await documents.states(connection, ids))["failed"]
