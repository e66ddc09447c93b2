"""Finds the feed at an address, or the one that the site there has."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from claimstream import isolation, limits
from claimstream.addresses import address_to_show
from claimstream.errors import BadInput, FetchError
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.pages.markup import parse_html, web_link
from claimstream.ingestors.sources import read_download
from claimstream.net.fetcher import Download
from claimstream.schemas.fields import is_web_url

MOST_ANNOUNCED = 3
USUAL_PLACES = ("/feed", "/rss.xml", "/atom.xml", "/feed.xml", "/index.xml")

_BARE_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?]|$)")
_FEED_TYPE = re.compile(r"application/(?:rss\+xml|atom\+xml|rdf\+xml|feed\+json)", re.IGNORECASE)


class Found(NamedTuple):
    url: str
    title: str
    served_at: str | None = None
    """The address that answered, if a redirect led there."""


def as_url(address: str) -> str:
    return f"https://{address}" if _BARE_DOMAIN.match(address) else address


async def discover(address: str, crawler: Crawler) -> Found:
    """Return the feed at the address, or else its site's feed. Raises FetchError or BadInput."""
    url = as_url(address)
    if not is_web_url(url):
        raise BadInput(f"“{address_to_show(address)[:200]}” is not a web address")
    download = await crawler.fetch_feed(url)
    if found := await _as_feed(url, download):
        return found
    announced = await isolation.isolated(_announced, download)
    usual = [urljoin(download.url, place) for place in USUAL_PLACES]
    for candidate in dict.fromkeys([*announced[:MOST_ANNOUNCED], *usual]):
        with suppress(FetchError):
            if found := await _as_feed(candidate, await crawler.fetch_feed(candidate)):
                return found
    raise BadInput(f"{address_to_show(url)} is not a feed, and its site does not seem to have one")


async def _as_feed(url: str, download: Download) -> Found | None:
    with suppress(BadInput):
        content = await read_download(url, download)
        if content.kind == "feed":
            served_at = download.url if download.is_redirected else None
            return Found(download.moved_to or url, content.title, served_at)
    return None


def _announced(download: Download) -> list[str]:
    """Return the feeds that a page links to in its head, with comment feeds last."""
    html = decode(download.body, limits.DOWNLOAD_BYTES)
    isolation.allow_for(len(html))
    tree = parse_html(html)
    links = [link for link in tree.iter("link") if _FEED_TYPE.match(link.get("type", ""))]
    links.sort(key=lambda link: "comments" in f"{link.get('href')} {link.get('title')}".lower())
    return [url for link in links if (url := web_link(link.get("href"), download.url))]
