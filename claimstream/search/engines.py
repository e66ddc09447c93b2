"""Search engines for the web, its news and its fact-checks. Most give only pointers to pages."""

from dataclasses import replace
from typing import Any

from claimstream.json_paths import dig, rows_at, text_at
from claimstream.memory.work.rate_limits import Rate
from claimstream.net.fetcher import Call, Reply, Unavailable
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.research import Failure, Fault
from claimstream.search.provider import DAY, HOUR, Ask, Hit, Provider, plain, pointer, pointers

RESULTS = 5

NEWS_RESULTS = "10"
SHORT = 2
SHORTEST_PHRASE = 5

_LANGUAGES = {"en": "english", "de": "german", "fr": "french", "pt": "portuguese"}
_NEWSAPI_FAULTS: dict[str, Fault] = {
    "apiKeyInvalid": "bad_key",
    "apiKeyDisabled": "bad_key",
    "apiKeyMissing": "bad_key",
    "apiKeyExhausted": "quota",
    # NewsAPI gives this when the day's requests are used up, and says nothing of when to return.
    "rateLimited": "quota",
    "unexpectedError": "down",
}


class Searxng(Provider):
    name = "searxng"
    kind = "web"

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        url = self.url.rstrip("/").removesuffix("/search") + "/search"
        wanted = {"q": plain(query.text), "format": "json", "language": query.language}
        return pointers(rows_at(await ask(Call(url, wanted)), "results"), "publishedDate")

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        silent = dig(data, "unresponsive_engines") and not dig(data, "results")
        return "down" if silent else super().fault(reply, data)

    def explain(self, fault: Fault, status: int) -> str:
        if status == 403:
            return "does not allow JSON: add json to search.formats in its settings"
        if status == 429:
            return "limits programs: turn its limiter off, or add this address to its pass_ip"
        return super().explain(fault, status)

    def rests_after(self, failure: Failure) -> bool:
        """Do not rest after a 200: SearXNG lists a suspended engine even when the others work."""
        return failure.status != 200 and super().rests_after(failure)


class Tavily(Provider):
    name = "tavily"
    kind = "web"
    home = "https://api.tavily.com/search"
    seconds = 12

    @property
    def rate(self) -> Rate:
        return Rate(100, 60)

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        """Take each hit's text from `raw_content`: Tavily's `content` is spliced, so unquotable."""
        body = {
            "query": plain(query.text),
            "max_results": RESULTS,
            "search_depth": "basic",
            "include_raw_content": "text",
            "include_published_date": True,
        }
        data = await ask(Call(self.url, headers={"Authorization": f"Bearer {self.key}"}, body=body))
        return [
            replace(hit, text=text_at(row, "raw_content").strip() or None)
            for row in rows_at(data, "results")
            if (hit := pointer(row, "published_date"))
        ]

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        return "quota" if reply.status in (432, 433) else super().fault(reply, data)


class GoogleFactCheck(Provider):
    """Google's terms forbid keeping its results, so each rating is read from the checker's page."""

    name = "google_fact_check"
    kind = "web"
    home = "https://factchecktools.googleapis.com/v1alpha1/claims:search"

    @property
    def rate(self) -> Rate:
        """Google publishes no rate limit for this API, so this one is our own."""
        return Rate(60, 60)

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        wanted = {"query": plain(query.text), "languageCode": query.language}
        wanted |= {"pageSize": str(RESULTS)}
        headers = {"X-Goog-Api-Key": self.key or ""}
        data = await ask(Call(self.url, wanted, headers))
        if not dig(data, "claims") and (token := text_at(data, "nextPageToken")):
            data = await ask(Call(self.url, wanted | {"pageToken": token}, headers))
        fact_checks = [
            row for claim in rows_at(data, "claims") for row in rows_at(claim, "claimReview")
        ]
        return [Hit(hit.url, "") for hit in pointers(fact_checks, "reviewDate")]

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        if reply.status == 400 and "API key" in text_at(data, "error", "message"):
            return "bad_key"
        return super().fault(reply, data)


class Gdelt(Provider):
    name = "gdelt"
    kind = "news"
    home = "https://api.gdeltproject.org/api/v2/doc/doc"
    credit = "Found through GDELT, gdeltproject.org"
    fresh_for = HOUR
    seconds = 20
    # GDELT's TLS handshake alone can take ten seconds.
    connect_seconds = 20

    @property
    def rate(self) -> Rate:
        return Rate(1, 5)

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        terms = gdelt_terms(query.text)
        if not terms:
            return []
        wanted = {"query": f"{' '.join(terms)} sourcelang:{_LANGUAGES[query.language]}"}
        wanted |= {
            "mode": "artlist",
            "format": "json",
            "maxrecords": NEWS_RESULTS,
            "sort": "hybridrel",
        }
        return pointers(rows_at(await ask(Call(self.url, wanted)), "articles"), "seendate")

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        """Recognise GDELT's errors, which are prose and often come with the status 200."""
        prose = reply.status == 200 and data is None and reply.body.lstrip()[:1].isalpha()
        return "bad_request" if prose else super().fault(reply, data)

    def read(self, reply: Reply) -> Any:
        """Take a throttle for an outage: GDELT sends one when overloaded, whatever our pace."""
        if reply.status == 429 or reply.body.lstrip().startswith(b"Please limit requests"):
            message = "is overloaded, and asked for fewer requests"
            raise Unavailable(Failure(fault="down", message=message, status=reply.status))
        return super().read(reply)


def gdelt_terms(query: str) -> list[str]:
    """Spell a query for GDELT, which takes a short word or an apostrophe only within quotes.

    A short name, such as "Xi" or "EU", makes a phrase with its neighbour. Other short words go.
    """
    words = plain(query).replace("’", "'").split()
    phrases: list[list[str]] = []
    for word in (word for word in words if len(word) > SHORT or word[0].isupper()):
        if phrases and len(phrases[-1][-1]) <= SHORT:
            phrases[-1].append(word)
        else:
            phrases.append([word])
    if len(phrases) > 1 and len(phrases[-1]) == 1 and len(phrases[-1][0]) <= SHORT:
        phrases[-2:] = [phrases[-2] + phrases[-1]]
    terms = [term for term in map(" ".join, phrases) if len(term) > SHORT]
    return [
        term if term.isalnum() else f'"{term}"'
        for term in terms
        if term.isalnum() or len(term) >= SHORTEST_PHRASE
    ]


class NewsApi(Provider):
    name = "newsapi"
    kind = "news"
    home = "https://newsapi.org/v2/everything"
    fresh_for = HOUR

    @property
    def rate(self) -> Rate:
        return Rate(self.daily_requests or 1, DAY)

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        wanted = {"q": plain(query.text), "language": query.language}
        wanted |= {"sortBy": "relevancy", "pageSize": NEWS_RESULTS}
        data = await ask(Call(self.url, wanted, {"X-Api-Key": self.key or ""}))
        return pointers(rows_at(data, "articles"), "publishedAt")

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        if text_at(data, "status") == "error":
            return _NEWSAPI_FAULTS.get(text_at(data, "code"), "bad_request")
        return super().fault(reply, data)
