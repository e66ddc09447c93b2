"""Fetches as a crawler should: a host's requests are spaced, and robots.txt is obeyed for pages."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from protego import Protego

from claimstream import limits
from claimstream.errors import FetchError
from claimstream.net.fetcher import Download, Fetcher
from claimstream.net.transport import is_loopback

AGENT = "claimstream"
LOOPBACK_GAP = 0.02
LONGEST_GAP = 30.0
ROBOTS_SECONDS = 24 * 3600
ROBOTS_RETRY_SECONDS = 600
SLOW_DOWN = (429, 503)

_FORBID_ALL = "User-agent: *\nDisallow: /"


@dataclass
class Host:
    next_request: float = 0.0
    strain: float = 1.0
    """Multiplies the gap between requests. It doubles on a 429 or 503, and falls on success."""
    no_pages_until: float = 0.0
    robots: Protego | None = None
    robots_until: float = 0.0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    reading_robots: asyncio.Lock = field(default_factory=asyncio.Lock)


class Crawler:
    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher = fetcher
        self.settings = fetcher.settings
        self._gap = fetcher.settings.host_gap
        self._hosts: defaultdict[str, Host] = defaultdict(Host)
        self.recording_turn = asyncio.Lock()
        """One recording is fetched and read at a time, which leaves a worker for people's files."""

    async def fetch_feed(
        self,
        url: str,
        etag: str | None = None,
        last_modified: str | None = None,
        most: int = limits.DOWNLOAD_BYTES,
    ) -> Download:
        """Fetch a URL in its host's turn, without consulting robots.txt: feeds are for programs."""
        host = self._hosts[_origin(url)]
        async with host.turn:
            await asyncio.sleep(host.next_request - time.monotonic())
            host.next_request = time.monotonic() + self._gap_for(url, host)
        try:
            download = await self.fetcher.get(url, etag, last_modified, most)
        except FetchError as error:
            if error.status in SLOW_DOWN:
                host.strain = min(2 * host.strain, 16)
            raise
        host.strain = max(1, 0.8 * host.strain)
        return download

    async def page(self, url: str, most: int = limits.DOWNLOAD_BYTES) -> Download:
        await self._require_permission(url)
        host = self._hosts[_origin(url)]
        if time.monotonic() < host.no_pages_until:
            raise FetchError(f"cannot fetch {url[:200]}: its site has asked for a pause")
        try:
            download = await self.fetch_feed(url, most=most)
        except FetchError as error:
            host.no_pages_until = time.monotonic() + min(error.retry_after or 0, ROBOTS_SECONDS)
            raise
        # A redirect, such as an aggregator's, may end at a site with a robots.txt of its own.
        await self._require_permission(download.url)
        return download

    def _gap_for(self, url: str, host: Host) -> float:
        usual = LOOPBACK_GAP if is_loopback(urlsplit(_origin(url)).hostname or "") else 1.0
        asked = host.robots and host.robots.crawl_delay(AGENT)
        gap = usual if self._gap is None else self._gap
        return max(gap, min(max(gap * host.strain, asked or 0), LONGEST_GAP))

    async def _require_permission(self, url: str) -> None:
        host = self._hosts[_origin(url)]
        async with host.reading_robots:
            if host.robots is None or time.monotonic() > host.robots_until:
                text, seconds = await self._robots(_origin(url))
                host.robots, host.robots_until = Protego.parse(text), time.monotonic() + seconds
        if not host.robots.can_fetch(url, AGENT):
            raise FetchError(f"cannot fetch {url[:200]}: its site's robots.txt does not allow it")

    async def _robots(self, origin: str) -> tuple[str, float]:
        """Return the site's robots.txt, and the seconds for which to keep it.

        As in RFC 9309, a missing file allows all, and one that cannot be reached forbids all.
        """
        try:
            body = (await self.fetch_feed(f"{origin}/robots.txt")).body
        except FetchError as error:
            missing = error.status and error.status < 500 and error.status != 429
            return ("", ROBOTS_SECONDS) if missing else (_FORBID_ALL, ROBOTS_RETRY_SECONDS)
        return body[:500_000].decode("utf-8-sig", errors="replace"), ROBOTS_SECONDS


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc.lower()}"
