"""A kiwix-serve, which searches ZIM files by their own full-text index."""

import html
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

from claimstream.errors import BadInput
from claimstream.identity import digest
from claimstream.ingestors.encyclopedia import read_page
from claimstream.ingestors.markup import as_title
from claimstream.isolation import isolated
from claimstream.net.fetcher import Call, Reply
from claimstream.net.transport import is_loopback
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.research import Fault
from claimstream.search.provider import DAY, Ask, Hit, Provider, plain
from claimstream.text.words import content

RESULTS = 10
PAGES = 3

_ITEM = re.compile(r"<item>\s*<title>([^<]*)</title>\s*<link>([^<]*)</link>")
_LANGUAGES = {"en": "eng", "de": "deu", "fr": "fra", "pt": "por"}


class Kiwix(Provider):
    name = "kiwix"
    kind = "encyclopedia"
    credit = "Read through Kiwix. Wikipedia's text is CC BY-SA 4.0"
    fresh_for = 30 * DAY
    takes_claim = True

    @property
    def is_local(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    def call_for(self, query: Query) -> Call:
        # One search cannot span books in several languages.
        wanted = {"books.filter.lang": _LANGUAGES.get(query.language, "eng"), "format": "xml"}
        wanted |= {"pattern": plain(query.text), "pageLength": str(RESULTS)}
        return Call(f"{self.url.rstrip('/')}/search", wanted)

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        if query.page:
            return []
        listed = _ITEM.findall((await ask(self.call_for(query))).decode(errors="replace"))
        results = [(as_title(html.unescape(title)), html.unescape(link)) for title, link in listed]
        claim = query.claim or query.text
        hits = []
        results.sort(key=lambda result: -_title_match(result[0], claim))
        for title, link in results[:PAGES]:
            # Only the link's path is used, so that a listed link cannot lead to another host.
            url = urljoin(self.url, "/" + urlsplit(link).path.lstrip("/"))
            with suppress(BadInput):
                page = await isolated(read_page, await ask(Call(url)), claim, title)
                hits += [
                    Hit(page.canonical or url, title, text=text, id=digest("kiwix", url, text))
                    for text in page.sections.values()
                ]
        return hits

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        return None if reply.status < 400 else "bad_request" if reply.status < 500 else "down"

    def explain(self, fault: Fault, status: int) -> str:
        message = super().explain(fault, status)
        if fault == "bad_request":
            return f"{message}: has it a book in this language, with a full-text index?"
        return message

    def read(self, reply: Reply) -> Any:
        super().read(reply)
        return reply.body


def _title_match(title: str, claim: str) -> float:
    """Count the title's content words if the claim has them all, or else return 0.

    Results are sorted by this because full-text search puts a subject's own page behind those that
    mention it more often.
    """
    words = content(title.partition(" (")[0])
    return len(words) if words <= content(claim) else 0
