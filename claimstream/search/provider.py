"""What a search provider must do, and helpers for reading replies that may hold anything."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

from claimstream.ingestors.pages.markup import as_title, web_link
from claimstream.memory.work.rate_limits import Rate
from claimstream.net.fetcher import CONNECT_SECONDS, Call, Reply, Unavailable
from claimstream.rules.evidence.queries import Kind, Query
from claimstream.schemas.research import Failure, Fault
from claimstream.text.dates import stated_date
from claimstream.text.words import WORD

HOUR = 3600
DAY = 24 * HOUR
QUERY_CHARACTERS = 280

Ask = Callable[[Call], Awaitable[Any]]
"""Sends a request within the limits, and gives its JSON. Raises Unavailable."""

_MESSAGES: dict[Fault, str] = {
    "down": "gave no usable answer",
    "rate_limit": "asked for fewer requests",
    "quota": "has no quota left",
    "bad_key": "refused the key",
    "bad_request": "refused the query",
}


@dataclass(frozen=True)
class Hit:
    """A search result. Without `text` it is a pointer, whose page is fetched from its publisher."""

    url: str
    title: str
    published_at: datetime | None = None
    text: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class Provider:
    """A search service. A subclass sets `name` and `kind`, and implements `search`."""

    name: ClassVar[str]
    kind: ClassVar[Kind]
    home: ClassVar[str | None] = None
    """The provider's public address. Its limits apply there, and not to an operator's mirror."""
    credit: ClassVar[str | None] = None
    fresh_for: ClassVar[float] = 6 * HOUR
    """Seconds for which a search is remembered, and not sent again."""
    seconds: ClassVar[float] = 8
    """The time allowed for one request."""
    connect_seconds: ClassVar[float] = CONNECT_SECONDS
    at_once: ClassVar[int] = 3
    """How many requests one process may have in flight to the public address."""
    takes_claim: ClassVar[bool] = False
    """Whether hits depend on the claim as well as the query, because pages are cut to fit it."""

    url: str
    key: str | None = field(default=None, repr=False)
    contact: str | None = None
    """The operator's email address or web page, if it is in a form that Wikimedia accepts."""
    daily_requests: int | None = None

    @property
    def lacks_contact(self) -> bool:
        """Whether the provider would send the operator's contact, but has been given none."""
        return False

    @property
    def needs_contact(self) -> bool:
        """Whether the provider lacks a contact and is at its public address, which wants one."""
        return False

    @property
    def is_local(self) -> bool:
        """Whether queries to this provider stay on this machine."""
        return False

    @property
    def account(self) -> str:
        """Providers with one account share one rate limit."""
        return self.name

    @property
    def rate(self) -> Rate | None:
        return None

    def counts(self, call: Call) -> bool:
        """Whether the request is taken from a claim's budget. Its time always is."""
        return True

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        """Return the hits for a query. Send every request with `ask`, which keeps the limits."""
        raise NotImplementedError

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        """Return what is wrong with a reply, or None. `data` is None if the reply is not JSON."""
        if reply.status == 429:
            return "rate_limit"
        if reply.status in (401, 403) and self.key:
            return "bad_key"
        if reply.status in (400, 414, 422):
            return "bad_request"
        return None if reply.status == 200 and isinstance(data, dict) else "down"

    def explain(self, fault: Fault, status: int) -> str:
        return _MESSAGES[fault] if status == 200 else f"{_MESSAGES[fault]} (status {status})"

    def rests_after(self, failure: Failure) -> bool:
        """Whether to stop calling the provider for a while. Not if the query may be to blame."""
        return failure.fault != "bad_request"

    def read(self, reply: Reply) -> Any:
        """Return what `ask` gives to `search`, or raise Unavailable if the reply has a fault."""
        data = reply.json()
        if fault := self.fault(reply, data):
            raise Unavailable(
                Failure(
                    fault=fault,
                    message=self.explain(fault, reply.status),
                    status=reply.status,
                    retry_after=reply.retry_after,
                )
            )
        return data


def plain(query: str) -> str:
    """Keep only a query's words and numbers, so that nothing is taken for a search operator."""
    words = re.findall(rf"\d+(?:[.,]\d+)+|{WORD.pattern}", query)
    text = " ".join(word.lower() if word in ("AND", "OR", "NOT") else word for word in words)
    return text if len(text) <= QUERY_CHARACTERS else text[:QUERY_CHARACTERS].rsplit(" ", 1)[0]


def pointers(rows: list[Mapping[str, Any]], dated_by: str) -> list[Hit]:
    return [hit for row in rows if (hit := pointer(row, dated_by))]


def pointer(row: Mapping[str, Any], dated_by: str) -> Hit | None:
    url, title = web_link(row.get("url"), None), row.get("title")
    title = as_title(title) if isinstance(title, str) else ""
    return Hit(url, title, stated_date(row.get(dated_by))) if url else None
