"""Takes a feed's new and changed entries in: as evidence, and as articles to check."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.identity import article_key, digest, source_of
from claimstream.ingestors import reviews
from claimstream.ingestors.sources import as_document
from claimstream.memory import aliases, checks, documents
from claimstream.memory.database import Connection
from claimstream.memory.submissions import submit
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document, Entry

log = logging.getLogger(__name__)

MOST_CHECKS = 6
"""Of one article. A live blog stays current as evidence, but is not checked without end."""


@dataclass(frozen=True)
class Arrival:
    listed: Entry
    """As the feed gave it."""
    read: Entry
    """With its page's text, where that was fetched."""
    own_link: bool
    """False in a feed that gives several entries one link."""
    checked: bool
    quiet: bool


def known_as(arrival: Arrival) -> list[str]:
    """What may show it to be an article already stored, the surest first."""
    listed, read = arrival.listed, arrival.read
    fetched = read.id != listed.id
    urls = [listed.url if arrival.own_link else None, read.url if fetched else None]
    links = [digest("link", key) for url in urls if (key := article_key(url))]
    # The same text in another outlet is another sighting. Teasers are often alike.
    texts = [] if read.partial else [digest("text", source_of(read.url), read.text)]
    return [listed.id or "", *links, *texts]


async def accept(connection: Connection, installation: str, arrivals: Sequence[Arrival]) -> None:
    if arrivals:
        await aliases.lock(connection)
    for arrival in arrivals:
        try:
            document = as_document(arrival.read)
        except BadInput as error:
            name = arrival.read.url or repr(arrival.read.title)
            log.warning("skipped the entry %s: its %s", name, error)
            continue
        names = known_as(arrival)
        known = await aliases.documents(connection, names)
        stored_id = next((known[name] for name in names if name in known), document.id)
        await aliases.add(connection, names, stored_id)
        document = document.model_copy(update={"id": stored_id})
        old = await documents.latest(connection, stored_id)
        if old is None or _supersedes(arrival.read, document, old):
            await documents.add(
                connection, [document, *reviews.of_entry(arrival.read)], "background"
            )
            if arrival.checked:
                await _check(connection, installation, arrival, document)


def _supersedes(entry: Entry, new: Document, old: Document) -> bool:
    if (new.title, new.text) == (old.title, old.text):
        return False
    # Another feed's teaser, or a paywall that has since come down, must not replace the article.
    return not (entry.partial and len(old.text) > 2 * len(new.text))


async def _check(
    connection: Connection, installation: str, arrival: Arrival, document: Document
) -> None:
    text = document.text[: limits.ARTICLE_CHARACTERS]
    check_id = digest("feed", document.id, text)
    if await checks.count_of(connection, document.id) >= MOST_CHECKS:
        return
    cut = arrival.read.partial or text != document.text
    article = Article(**dict(arrival.read) | {"id": document.id, "text": text, "partial": cut})
    await checks.retire(connection, document.id, keep=check_id)
    await submit(
        connection, installation, article, lane="background", origin="feed", check_id=check_id
    )
    await checks.attach(connection, check_id, document.id, quiet=arrival.quiet)
