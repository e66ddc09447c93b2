"""Turns a draft's sources and links into texts, fetching those that are only addresses."""

from collections.abc import Mapping
from urllib.parse import urldefrag

from claimstream import limits
from claimstream.addresses import address_to_show
from claimstream.concurrency import map_limited
from claimstream.errors import BadInput, FetchError
from claimstream.identity import digest, source_of
from claimstream.ingestors.parsing import Content
from claimstream.ingestors.sources import read_source, read_url
from claimstream.net.fetcher import Fetcher
from claimstream.rules.drafts.report import Followed, Sources, links_in
from claimstream.schemas.checks import Article
from claimstream.schemas.drafts import TOO_LONG, Given, GivenSource
from claimstream.schemas.fields import valid
from claimstream.schemas.readings import Peer
from claimstream.schemas.verdicts import SourceRead

FETCHED_AT_ONCE = 4


async def gather(
    draft: Article, given: Given, fetcher: Fetcher, stored: Mapping[str, Peer] | None = None
) -> Sources:
    """`stored` has the documents that are given by id.

    A source that cannot be had raises BadInput or FetchError. A link that cannot is only reported.
    """
    links = links_in(draft.text or "", draft.links) if given.follow_links else []
    addresses = list(dict.fromkeys(urldefrag(link.url).url for link in links))
    if not (given.sources or addresses):
        raise BadInput(
            "the text has no links to follow" if given.follow_links else "no source given"
        )
    if len(addresses) > limits.SOURCES:
        raise BadInput(f"the text links to more than {limits.SOURCES} pages")
    room, partial = limits.SOURCES_CHARACTERS, set()

    async def as_peer(source: GivenSource, untitled: str) -> Peer:
        nonlocal room
        if source.document_id:
            if not (peer := (stored or {}).get(source.document_id)):
                raise BadInput(f"there is no document {source.document_id}")
        else:
            source = source if source.text else await _fetch(source, fetcher)
            peer = _as_peer(source, untitled)
            partial.update([peer.document_id] * source.partial)
        if (room := room - len(peer.text)) < 0:
            raise BadInput(TOO_LONG)
        return peer

    async def follow(url: str) -> Peer | SourceRead:
        try:
            return await as_peer(GivenSource(url=url), "")
        except (BadInput, FetchError) as error:
            shown = address_to_show(url)
            return SourceRead(document_id=_id(shown), title=shown, url=shown, error=str(error))

    numbered = [(source, f"Source {number}") for number, source in enumerate(given.sources, 1)]
    peers = await map_limited(lambda one: as_peer(*one), numbered, FETCHED_AT_ONCE)
    pages = dict(zip(addresses, await map_limited(follow, addresses, FETCHED_AT_ONCE), strict=True))
    followed = [Followed(link, pages[urldefrag(link.url).url]) for link in links]
    return Sources(peers, followed, partial)


async def read_given(name: str, fetcher: Fetcher) -> GivenSource:
    """Read a file, or an address, on this machine. Raises BadInput or FetchError."""
    return as_source(await read_source(name, fetcher, None))


def as_source(content: Content) -> GivenSource:
    """Make one source of whatever was read. A table's rows, or a feed's entries, are paragraphs."""
    if content.is_one_text:
        fields = content.entries[0].model_dump(include={*GivenSource.model_fields})
    else:
        parts = (part for entry in content.entries for part in (entry.title, entry.text) if part)
        fields = {"title": content.title or content.name, "text": "\n\n".join(parts)}
    try:
        source: GivenSource = valid(GivenSource, fields)
    except BadInput as error:
        raise BadInput(f"cannot use {address_to_show(content.name)} as a source: {error}") from None
    return source


async def _fetch(source: GivenSource, fetcher: Fetcher) -> GivenSource:
    assert source.url
    page = as_source(await read_url(source.url, fetcher, None, limits.CHECKED_MINUTES))
    page.title, page.url = source.title or page.title, source.url
    return page


def _as_peer(source: GivenSource, untitled: str) -> Peer:
    assert source.text
    url = source.url and address_to_show(source.url)
    name = _id(source.title, url, source.text)
    return Peer(
        document_id=name,
        version=1,
        title=source.title or url or untitled,
        text=source.text,
        url=url,
        source=source_of(url),
        published_at=None,
        locators=source.locators,
        transcribed_from=source.transcribed_from,
        group=name,
    )


def _id(*parts: str | None) -> str:
    return f"given-{digest(*parts)[:16]}"
