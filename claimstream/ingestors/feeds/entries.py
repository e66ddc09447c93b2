"""Takes a feed's new and changed entries in: as evidence, as articles to check, and as edits."""

import asyncio
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.identity import digest, source_of
from claimstream.ingestors.feeds.formats import TEASER_WORDS
from claimstream.ingestors.rows import claim_reviews
from claimstream.ingestors.sources import as_document
from claimstream.memory.checking import checks, sightings
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.checking.submissions import submit
from claimstream.memory.evidence import aliases, documents, edits, tombstones
from claimstream.memory.postgres.database import Connection, Database
from claimstream.rules.editions.changes import changes, gains_a_note
from claimstream.rules.editions.likeness import are_unrelated
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document, Entry
from claimstream.schemas.edits import Edit
from claimstream.schemas.verdicts import FLAGGED
from claimstream.text.grammar import on_one_line
from claimstream.text.sentences import Span

log = logging.getLogger(__name__)

PROMPT_CHECKS = 6
BETWEEN_CHECKS = timedelta(minutes=30)
"""After its prompt checks, an article that keeps changing, such as a live blog, waits this long."""


async def record_edits(connection: Connection, old: Document, new: Document) -> None:
    latest_id = (await checks.of_document(connection, new.id)).latest_id
    claimed = await sightings.of_check(connection, latest_id) if latest_id else []
    await edits.add(connection, await asyncio.to_thread(list, _edits(old, new, claimed)))
    if gains_a_note(old.text, new.text):
        await edits.note(connection, new.id)


def _edits(old: Document, new: Document, claimed: Sequence[Sighting]) -> Iterator[Edit]:
    before, after = on_one_line(old.text), on_one_line(new.text)
    faults = {said.claim_id: fault for said in claimed if (fault := _fault(said, before))}
    for was, now, is_of_a_fact in changes(old.text, new.text):
        mended = next((name for name, fault in faults.items() if fault.overlaps(was.words)), None)
        if mended or is_of_a_fact:
            faults.pop(mended or "", None)
            yield Edit(
                document_id=new.id,
                source=source_of(new.url),
                edited_at=datetime.now(UTC),
                was=was.sentence.of(before),
                now=now.sentence.of(after) if now else "",
                was_words=was.words.of(before),
                now_words=now.words.of(after) if now else "",
                is_noted=False,
                claim_id=mended,
            )


def _fault(said: Sighting, text: str) -> Span | None:
    """Return where a flagged claim's words at fault stand in its article."""
    finding, start = said.verdict or said.story_finding, text.find(said.text)
    if finding is None or finding.verdict not in FLAGGED or start < 0:
        return None
    fault = finding.correction
    return (Span(fault.start, fault.end) if fault else Span(0, len(said.text))).moved(start)


@dataclass(frozen=True)
class Arrival:
    listed: Entry
    """The entry as the feed gave it."""
    read: Entry
    """The entry with its linked page's text, if that page was fetched."""
    own_link: bool
    """Whether the link identifies the entry. False if the feed gives several entries one link."""
    checked: bool
    """Whether the entry is checked as an article, as well as stored as evidence."""
    quiet: bool


def aliases_of(arrival: Arrival) -> list[str]:
    """Return the aliases by which the entry may match a stored article, the surest first."""
    listed, read = arrival.listed, arrival.read
    fetched = read.id != listed.id
    urls = [listed.url if arrival.own_link else None, read.url if fetched else None]
    links = [alias for url in urls for alias in aliases.of_link(url)]
    # The text's alias includes its source, because the same text in another outlet is another
    # sighting. Short texts are often alike, so theirs includes the headline too.
    headline = read.title if len(read.text.split()) < TEASER_WORDS else None
    texts = [] if read.partial else [digest("text", source_of(read.url), read.text, headline)]
    return [listed.id or "", *links, *texts]


async def accept(connection: Connection, installation: str, arrivals: Sequence[Arrival]) -> None:
    """Store the entries and submit their checks. The caller must hold the aliases' lock."""
    for arrival in arrivals:
        try:
            document = as_document(arrival.read)
        except BadInput as error:
            name = arrival.read.url or repr(arrival.read.title)
            log.warning("skipped the entry %s: its %s", name, error)
            continue
        names = aliases_of(arrival)
        known = await aliases.documents(connection, names)
        stored_id = next((known[name] for name in names if name in known), document.id)
        old = await documents.latest(connection, stored_id)
        if old and _is_a_scrap(arrival.read, old, same_entry=names[0] in known):
            continue
        is_withdrawn = await documents.is_withdrawn(connection, stored_id)
        if old and not is_withdrawn and _only_shares_a_link(arrival, document, old, known):
            stored_id, old = names[0], None
        await aliases.add(connection, names, stored_id)
        if not is_withdrawn:
            document.id = stored_id
            await _store(connection, arrival.read, document, old)
            if arrival.checked and (old is None or old.text != document.text):
                if old:
                    await record_edits(connection, old, document)
                await _check(connection, installation, arrival, document)


def _is_a_scrap(entry: Entry, old: Document, *, same_entry: bool) -> bool:
    """Return whether the entry is a fragment that must not replace the stored article.

    Examples are a teaser, a paywall's stub and another feed's comment on the article.
    """
    was_whole = len(old.text.split()) >= TEASER_WORDS
    lesser = (entry.partial and was_whole) or not same_entry
    return lesser and len(old.text) > 2 * len(entry.text)


def _only_shares_a_link(
    arrival: Arrival, new: Document, old: Document, known: Mapping[str, str]
) -> bool:
    """Return whether a new entry is another text at a stored one's address, so that both stay."""
    is_page_fetched_again = arrival.read.id != arrival.listed.id and old.id in known.values()
    completes_a_teaser = len(old.text.split()) < TEASER_WORDS <= len(new.text.split())
    if arrival.listed.id in known or arrival.read.partial:
        return False
    return not is_page_fetched_again and not completes_a_teaser and are_unrelated(new, old)


async def _store(connection: Connection, entry: Entry, new: Document, old: Document | None) -> None:
    fact_checks = list(claim_reviews.of_entry(entry))
    erased = await tombstones.among(connection, [fact_check.id for fact_check in fact_checks])
    fact_checks = [fact_check for fact_check in fact_checks if fact_check.id not in erased]
    if claim_reviews.unrated(fact_checks):
        log.warning("%s has a fact-check with no rating in words, which decides nothing", entry.url)
    changed = old is None or (old.title, old.text) != (new.title, new.text)
    await documents.add(connection, [new, *fact_checks] if changed else fact_checks, "background")
    stored = await documents.fact_checks_at(connection, entry.url) if fact_checks else set()
    if reworded := stored - {fact_check.id for fact_check in fact_checks}:
        await documents.withdraw(connection, list(reworded))


async def _check(
    connection: Connection, installation: str, arrival: Arrival, document: Document
) -> None:
    text = document.text[: limits.ARTICLE_CHARACTERS]
    cut = arrival.read.partial or text != document.text
    own = {"id": document.id, "text": text, "partial": cut, "links": []}
    article = Article(**dict(arrival.read) | own)
    times, latest_id, latest_at = await checks.of_document(connection, document.id)
    is_recent = latest_at is not None and datetime.now(UTC) - latest_at < BETWEEN_CHECKS
    if latest_id and is_recent and times >= PROMPT_CHECKS:
        await checks.defer_edit(connection, latest_id, article)
    else:
        await _check_afresh(connection, installation, article, quiet=arrival.quiet)


async def check_edits(database: Database) -> None:
    """Check the edits that were put off, once their time has come."""
    async with aliases.locked(database) as connection:
        for article in await checks.edits_due(connection, datetime.now(UTC) - BETWEEN_CHECKS):
            await _check_afresh(connection, database.installation, article, quiet=False)


async def _check_afresh(
    connection: Connection, installation: str, article: Article, *, quiet: bool
) -> None:
    assert article.id is not None
    # The id derives from the previous check's id. A count of checks would repeat, because
    # retention deletes old ones.
    previous = (await checks.of_document(connection, article.id)).latest_id
    check_id = digest("feed", article.id, previous or "0")
    await checks.retire(connection, article.id)
    await submit(
        connection, installation, article, lane="background", origin="feed", check_id=check_id
    )
    await checks.attach(connection, check_id, article.id, quiet=quiet)
