"""A kiwix-serve, which searches ZIM files by their own indexes of titles and of full text."""

import html
import re
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

from claimstream.errors import BadInput
from claimstream.identity import digest
from claimstream.ingestors.pages.encyclopedia import read_page
from claimstream.ingestors.pages.markup import as_title
from claimstream.isolation import isolated
from claimstream.json_paths import rows_at, text_at
from claimstream.net.fetcher import Call, Fetcher, Reply, Unavailable
from claimstream.net.transport import is_loopback
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.research import Failure, Fault
from claimstream.search.provider import DAY, Ask, Hit, Provider, plain
from claimstream.text.dates import stated_date
from claimstream.text.words import content

RESULTS = 10
PAGES = 3
BOOKS = 100
BOOKS_BY_TITLE = 3
"""How many of the largest books are asked for a page with the query's own title."""

_ITEM = re.compile(r"<item>\s*<title>([^<]*)</title>\s*<link>([^<]*)</link>")
_ENTRY = re.compile(
    r"<entry>.*?<updated>([^<]*).*?<language>([^<]*).*?<articleCount>(\d+)"
    r'.*?<link type="text/html" href="([^"]+)"',
    re.DOTALL,
)
_LANGUAGES = {"en": "eng", "de": "deu", "fr": "fra", "pt": "por"}


class Book(NamedTuple):
    path: str
    languages: str
    articles: int
    made_at: datetime | None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Result(NamedTuple):
    title: str
    path: str


class Kiwix(Provider):
    name = "kiwix"
    kind = "encyclopedia"
    credit = "Read through Kiwix. Wikipedia's text is CC BY-SA 4.0"
    fresh_for = 30 * DAY
    takes_claim = True

    @property
    def is_local(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    def counts(self, call: Call) -> bool:
        """Only a full-text search is costly. Each other request is one look-up in a file."""
        return "pattern" in call.params

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        if query.page:
            return []
        books = await self._books(query.language, ask)
        results = await self._by_text(query, books, ask)
        for book in books[:BOOKS_BY_TITLE]:
            results = await self._by_title(query, book, ask) + results
        claim = query.claim or query.text
        ranked = sorted(dict.fromkeys(results), key=lambda each: -_title_match(each.title, claim))
        hits = []
        for result in ranked[:PAGES]:
            days = (book.made_at for book in books if result.path.startswith(f"{book.path}/"))
            with suppress(BadInput):
                hits += await self._sections(result, claim, next(days, None), ask)
        return hits

    async def probe(self, language: str, fetcher: Fetcher) -> None:
        """Make one search. Raises FetchError or Unavailable if that fails."""

        async def ask(call: Call) -> Reply:
            return self.read(await fetcher.call(call, self.seconds))

        await self._by_text(Query("a"), await self._books(language, ask), ask)

    async def _books(self, language: str, ask: Ask) -> list[Book]:
        """Return the books to search, the largest first. Raises Unavailable if there is none."""
        code = _LANGUAGES.get(language, "eng")
        reply = await ask(self._call("catalog/v2/entries", lang=code, count=str(BOOKS)))
        books = [
            Book(_path(link), languages, int(articles), stated_date(day))
            for day, languages, articles, link in _ENTRY.findall(_text(reply))
        ]
        if not books:
            message = f"lists no book in the language {code}, or is older than version 3.3"
            raise Unavailable(Failure(fault="bad_request", message=message))
        books.sort(key=lambda book: (book.languages != code, -book.articles))
        # The server refuses to search books together if their lists of languages differ.
        return [book for book in books if book.languages == books[0].languages]

    async def _by_text(self, query: Query, books: list[Book], ask: Ask) -> list[Result]:
        named = urlencode([("books.name", book.name) for book in books])
        wanted = {"pattern": plain(query.text), "format": "xml", "pageLength": str(RESULTS)}
        listed = _ITEM.findall(_text(await ask(self._call(f"search?{named}", **wanted))))
        return [Result(as_title(html.unescape(title)), _path(link)) for title, link in listed]

    async def _by_title(self, query: Query, book: Book, ask: Ask) -> list[Result]:
        """Find the page that the query names, which full-text search may rank far down."""
        reply = await ask(self._call("suggest", content=book.name, term=query.text))
        results = [
            Result(as_title(html.unescape(text_at(row, "value"))), f"{book.path}/{_path(path)}")
            for row in rows_at(reply.json())
            if (path := text_at(row, "path"))
        ]
        return [result for result in results if content(result.title) == content(query.text)][:1]

    async def _sections(
        self, result: Result, claim: str, made_at: datetime | None, ask: Ask
    ) -> list[Hit]:
        url = self._address(result.path)
        reply = await ask(Call(url))
        if target := reply.headers.get("location"):  # The title is another name for a page.
            url = self._address(_path(target))
            reply = await ask(Call(url))
        page = await isolated(read_page, reply.body, claim, result.title)
        shown, day = page.canonical or url, page.edited_at or made_at
        return [
            Hit(shown, result.title, day, text, digest("kiwix", url, text))
            for text in page.sections.values()
        ]

    def _call(self, route: str, **params: str) -> Call:
        return Call(f"{self.url.rstrip('/')}/{route}", params)

    def _address(self, path: str) -> str:
        """Return the path's address on this server, so that no listed link leads to another."""
        return urljoin(self.url, "/" + quote(path.lstrip("/"), safe="/(),'"))

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        return None if reply.status < 400 else "bad_request" if reply.status < 500 else "down"

    def explain(self, fault: Fault, status: int) -> str:
        message = super().explain(fault, status)
        if fault == "bad_request":
            return f"{message}: is it version 3.3 or later, and has its book a full-text index?"
        return message

    def read(self, reply: Reply) -> Reply:
        super().read(reply)
        return reply


def _text(reply: Reply) -> str:
    return reply.body.decode(errors="replace")


def _path(link: str) -> str:
    """Decode a listed link. Version 3.3 does not percent-encode them, so a "?" is part of it."""
    return unquote(html.unescape(link))


def _title_match(title: str, claim: str) -> float:
    """Count the title's content words if the claim has them all, or else return 0.

    Results are sorted by this because full-text search puts a subject's own page behind those that
    mention it more often.
    """
    words = content(title.partition(" (")[0])
    return len(words) if words <= content(claim) else 0
