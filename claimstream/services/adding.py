"""Turns what has been read into documents for the evidence."""

from collections.abc import Iterator

from claimstream.errors import BadInput
from claimstream.ingestors import claim_reviews, sources, teasers
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.parsing import Content
from claimstream.net.fetcher import Fetcher
from claimstream.schemas.documents import Document, Entry


async def documents_in(
    content: Content, fetcher: Fetcher, problems: list[str]
) -> Iterator[Document]:
    """Return the documents in a file or page, or raise BadInput if it is a list of feeds.

    The reason for each row or entry that is left out is appended to `problems`.
    """
    if content.kind == "list of feeds":
        raise BadInput(
            f"{content.name} lists feeds: import it on the desk's Feeds page, "
            "or with `claimstream feeds import`"
        )
    problems += content.problems
    entries = content.entries
    # A saved feed is read as it is: adding a file never goes on the network.
    if content.kind == "feed" and sources.is_url(content.name):
        entries = await teasers.with_full_text(entries, Crawler(fetcher))
    return _as_documents(content, entries, problems)


def _as_documents(
    content: Content, entries: list[Entry], problems: list[str]
) -> Iterator[Document]:
    for number, entry in enumerate(entries, start=1):
        yield from claim_reviews.of_entry(entry)
        try:
            yield sources.as_document(entry)
        except BadInput as error:
            place = f", entry {number}" if content.kind == "feed" else ""
            problems.append(f"{content.name}{place}: {error}")
