"""Reads headlines from news sitemaps, feeds and GDELT's Article List, and fetches no article."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import lxml.etree
from protego import Protego

from claimstream import isolation, limits
from claimstream.addresses import address_to_show
from claimstream.errors import BadInput, FetchError
from claimstream.identity import source_of
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.feeds import discovery
from claimstream.ingestors.feeds.discovery import Found
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.pages.markup import as_title, web_link
from claimstream.ingestors.parsing import parse_text
from claimstream.ingestors.sources import errors_naming
from claimstream.net.fetcher import Download
from claimstream.schemas.documents import Headline
from claimstream.text.dates import stated_date

MOST_SITEMAPS = 5
LONGEST_TITLE = 300
GDELT_TITLE = "GDELT Article List"
GDELT_DELAY = timedelta(minutes=10)
"""A minute's file is not asked for until then, since one that is missing is not asked for again."""
GDELT_BACKLOG = timedelta(hours=12)
GDELT_FILES_A_POLL = 60
MINUTE = timedelta(minutes=1)


class Listing(NamedTuple):
    headlines: list[Headline]
    sitemaps: Sequence[str] = ()
    """Those that a sitemap index names, the likeliest to have news first."""


def is_article_list(url: str) -> bool:
    """Whether the address is the folder of GDELT's files, or a mirror of it."""
    return urlsplit(url).path.rstrip("/").endswith("/gal")


async def discover(address: str, crawler: Crawler) -> Found:
    """Return the sitemap or feed at the address, or else its site's news sitemap or feed."""
    url = discovery.as_url(address)
    if is_article_list(url):
        return Found(url, GDELT_TITLE)
    title = f"Headlines of {source_of(url)}"
    with suppress(BadInput, FetchError):
        if await read(url, await crawler.fetch_feed(url), crawler):
            return Found(url, title)
    with suppress(BadInput, FetchError):
        robots = await crawler.fetch_feed(urljoin(url, "/robots.txt"))
        for sitemap in _news_first(list(Protego.parse(decode(robots.body)).sitemaps)):
            with suppress(BadInput, FetchError):
                if await read(sitemap, await crawler.fetch_feed(sitemap), crawler):
                    return Found(sitemap, title)
    try:
        return await discovery.discover(url, crawler)
    except BadInput:
        raise BadInput(f"no news sitemap or feed was found at {address_to_show(url)}") from None


async def read(url: str, download: Download, crawler: Crawler) -> list[Headline]:
    """Return a download's headlines, or those of the sitemaps that it lists. Raises BadInput."""
    found, sitemaps = await _parsed(url, download, crawler)
    for sitemap in sitemaps:
        with suppress(BadInput, FetchError):
            found += (await _parsed(sitemap, await crawler.fetch_feed(sitemap), crawler)).headlines
    return found


def minutes_due(
    read_from: datetime | None, read_until: datetime | None, now: datetime
) -> list[datetime]:
    """Return the Article List's next minutes: the new ones, and then back into the past."""
    newest = (now - GDELT_DELAY).replace(second=0, microsecond=0)
    oldest = newest - GDELT_BACKLOG
    if not (read_from and read_until) or read_until < oldest:
        read_from, read_until = newest + MINUTE, newest
    later = [read_until + MINUTE * n for n in range(1, (newest - read_until) // MINUTE + 1)]
    earlier = [read_from - MINUTE * n for n in range(1, (read_from - oldest) // MINUTE + 1)]
    return [*later, *earlier][:GDELT_FILES_A_POLL]


async def of_minute(folder: str, minute: datetime, crawler: Crawler) -> list[Headline]:
    """Most minutes have no file. Raises FetchError for any other failure."""
    url = f"{folder.rstrip('/')}/{minute:%Y%m%d%H%M}00.gal.json.gz"
    try:
        download = await crawler.fetch_feed(url, most=limits.UPLOAD_BYTES)
        return (await _parsed(url, download, crawler)).headlines
    except FetchError as error:
        if error.status != 404:
            raise
    except BadInput:
        pass  # One damaged file must not hold up the minutes after it.
    return []


async def _parsed(url: str, download: Download, crawler: Crawler) -> Listing:
    with errors_naming(url):
        return await isolation.isolated(parse, url, download, crawler.settings.languages)


def parse(url: str, download: Download, languages: Collection[str]) -> Listing:
    text = decode(download.body, limits.UPLOAD_BYTES)
    isolation.allow_for(len(text), text.count("\n"))
    if ".gal.json" in url:
        return Listing([one for line in text.split("\n") if (one := _of_line(line, languages))])
    if "<urlset" in text[:2_000] or "<sitemapindex" in text[:2_000]:
        return _of_sitemap(text, download.url, languages)
    content = parse_text(url, text, download.url, None)
    if content.kind != "feed":
        raise BadInput(f"it is a {content.kind}, and not a news sitemap or a feed")
    found = (_headline(entry.url, entry.title, entry.published_at) for entry in content.entries)
    return Listing([headline for headline in found if headline])


def _of_line(line: str, languages: Collection[str]) -> Headline | None:
    try:
        row = json.loads(line, strict=False)
    except ValueError:
        return None
    if not isinstance(row, dict) or not _is_wanted(row.get("lang"), languages):
        return None
    found = _headline(row.get("url"), row.get("title"), stated_date(row.get("date")))
    return found and found._replace(is_from_gdelt=True)


def _of_sitemap(text: str, url: str, languages: Collection[str]) -> Listing:
    parser = lxml.etree.XMLParser(recover=True, resolve_entities=False, encoding="utf-8")
    root = lxml.etree.fromstring(text.strip().encode(), parser)
    if root is None:
        raise BadInput("it is a damaged sitemap")
    found = (
        _headline(
            page.findtext("{*}loc"),
            page.findtext("{*}news/{*}title"),
            stated_date(page.findtext("{*}news/{*}publication_date")),
        )
        for page in root.iterfind("{*}url")
        if _is_wanted(page.findtext("{*}news/{*}publication/{*}language"), languages)
    )
    listed = sorted(root.iterfind("{*}sitemap"), key=lambda one: one.findtext("{*}lastmod") or "")
    sitemaps = [link for one in listed[::-1] if (link := web_link(one.findtext("{*}loc"), url))]
    return Listing([headline for headline in found if headline], _news_first(sitemaps))


def _news_first(sitemaps: list[str]) -> list[str]:
    return sorted(sitemaps, key=lambda url: "news" not in urlsplit(url).path)[:MOST_SITEMAPS]


def _is_wanted(language: object, languages: Collection[str]) -> bool:
    return not language or str(language).strip().lower()[:2] in languages


def _headline(link: object, title: object, published_at: datetime | None) -> Headline | None:
    url = web_link(link, None)
    words = as_title(title)[:LONGEST_TITLE] if isinstance(title, str) else ""
    return Headline(address_to_show(url), words, published_at) if url and words else None
