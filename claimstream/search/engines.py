"""Search engines for the web at large, and for its fact-checks."""

from dataclasses import replace
from typing import Any

from claimstream.json_paths import dig, rows_at, text_at
from claimstream.memory.work.rate_limits import Rate
from claimstream.net.fetcher import Call, Reply
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.research import Failure, Fault
from claimstream.search.provider import Ask, Hit, Provider, plain, pointer, pointers

RESULTS = 5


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
