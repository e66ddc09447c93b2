"""Turns what has been read into documents for the evidence, and says what became of them."""

import asyncio
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from claimstream.addresses import address_to_show, without_credentials
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.identity import digest, fact_check_id, page_key
from claimstream.ingestors import sources
from claimstream.ingestors.feeds import teasers
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.parsing import Content
from claimstream.ingestors.rows import claim_reviews
from claimstream.memory.evidence.editions import Adder, Offer, Outcome
from claimstream.net.fetcher import Fetcher
from claimstream.rules.editions.likeness import Origin
from claimstream.schemas.documents import Added, DocumentRequest, Entry
from claimstream.schemas.tasks import Lane

LISTED_NOTES = 10
LISTED_PROBLEMS = 20
STORED_AT_ONCE = 200
PROMPTLY_INDEXED = 20
"""More documents than this at once go in the background lane."""


@dataclass
class Tally:
    """What became of the documents that one command or request added."""

    ids: list[str] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    """Why each row or entry was left out."""
    partial: int = 0
    _notes: list[str] = field(default_factory=list)

    def count(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            self.ids.append(outcome.id)
            self.changes[outcome.change] += 1
            name = f"“{outcome.title}” " if outcome.title else ""
            name += f"(id {fact_check_id(outcome.id)})"
            if outcome.change == "replaced":
                self.note(f"Replaced an earlier edition of the document {name}.")
            elif outcome.beside:
                self.note(
                    f"Kept the document {name} beside {fact_check_id(outcome.beside)}, which has "
                    "the same id, address or name. If that one is out of date, withdraw it."
                )

    def note(self, sentence: str) -> None:
        self._notes.append(without_credentials(sentence))

    @property
    def notes(self) -> list[str]:
        unlisted = len(self._notes) - LISTED_NOTES
        more = [f"Notes like these that are not listed: {unlisted:,}."] if unlisted > 0 else []
        return self._notes[:LISTED_NOTES] + more


def origin_of(source: str) -> Origin:
    """The origin of a file on this machine, or of a URL."""
    if sources.is_url(source):
        name = digest(page_key(address_to_show(source)))
        return Origin(digest("address", page_key(source)), name, is_fetched=True)
    return Origin(digest("path", os.path.realpath(source)), digest(Path(source).name))


def origin_of_upload(name: str) -> Origin:
    return Origin(None, digest(name))


async def read(wanted: DocumentRequest, fetcher: Fetcher) -> tuple[Content, Origin]:
    if wanted.text is None:
        url = wanted.url or ""
        return await sources.read_url(url, fetcher), origin_of(url)
    # The ids are those that `ingest` gives, so that one page or text is stored once.
    key = page_key(wanted.url)
    entry = Entry(
        id=digest("page", key) if key else digest("text", wanted.text.strip()),
        title=wanted.title or "",
        url=wanted.url,
        published_at=wanted.published_at,
        text=wanted.text,
    )
    return Content("the text", "text", [entry]), origin_of_upload(entry.title)


async def store(
    content: Content, origin: Origin, context: Context, *, replace: bool = False
) -> Added:
    """Add what one request has brought. Raises BadInput if it holds no document."""
    tally, adder = Tally(), Adder(force=replace)
    found = await asyncio.to_thread(list, await offers_in(content, origin, context.fetcher, tally))
    if not found:
        raise BadInput(next(iter(tally.problems), f"{content.name} holds no document"))
    lane: Lane = "interactive" if len(found) <= PROMPTLY_INDEXED else "background"
    for start in range(0, len(found), STORED_AT_ONCE):
        async with context.database.transaction() as connection:
            tally.count(await adder.add(connection, found[start : start + STORED_AT_ONCE], lane))
    return Added(
        documents=tally.ids,
        added=tally.changes["added"],
        replaced=tally.changes["replaced"],
        unchanged=tally.changes["unchanged"],
        partial=tally.partial,
        failed=len(tally.problems),
        problems=tally.problems[:LISTED_PROBLEMS],
        notes=tally.notes,
    )


async def offers_in(
    content: Content, origin: Origin, fetcher: Fetcher, tally: Tally
) -> Iterator[Offer]:
    """Return the documents in a file or page, or raise BadInput if it is a list of feeds."""
    if content.kind == "list of feeds":
        raise BadInput(
            f"{content.name} lists feeds: import it on the desk's Feeds page, "
            "or with `claimstream feeds import`"
        )
    tally.problems += map(without_credentials, content.problems)
    entries = content.entries
    if content.is_one_text and entries[0].partial:
        tally.partial += 1
        tally.note(
            f"Only part of {content.name} could be read. `claimstream read` shows that part."
        )
    # A saved feed is read as it is: adding a file never goes on the network.
    if content.kind == "feed" and origin.is_fetched:
        entries = await teasers.with_full_text(entries, Crawler(fetcher))
    return _as_offers(content, entries, origin, tally)


def _as_offers(
    content: Content, entries: list[Entry], origin: Origin, tally: Tally
) -> Iterator[Offer]:
    origin_of_text = replace(origin, is_one_text=content.is_one_text, row_ids=_row_ids(content))
    for number, entry in enumerate(entries, start=1):
        yield from (Offer(fact_check, origin) for fact_check in claim_reviews.of_entry(entry))
        try:
            document = sources.as_document(entry)
        except BadInput as error:
            place = f", entry {number}" if content.kind == "feed" else ""
            tally.problems.append(without_credentials(f"{content.name}{place}: {error}"))
            continue
        if content.is_one_text and document.url != entry.url:
            # A weak password could be guessed from a digest of the whole address.
            document.id = digest("page", page_key(document.url))
        yield Offer(document, origin_of_text)


def _row_ids(content: Content) -> frozenset[str]:
    rows = content.entries if content.kind == "table" else []
    lacks_ids = any(row.id == digest("text", row.text) for row in rows)
    return frozenset(row.id for row in rows if row.id and lacks_ids)
