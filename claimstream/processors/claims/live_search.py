"""One round of live search: asks the providers together, and puts what they find into memory."""

import asyncio
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from claimstream.context import Context
from claimstream.identity import digest, normalise
from claimstream.memory.work.events import Owner
from claimstream.memory.work.searches import note_searches, was_searched
from claimstream.net.fetcher import Unavailable
from claimstream.processors.evidence.index import store_and_index
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.documents import Document
from claimstream.schemas.research import Step
from claimstream.search.collecting import Collected, collect
from claimstream.search.provider import Provider, plain
from claimstream.search.web import OutOfBudget, ProviderCall, RemainingBudget


class Search(NamedTuple):
    provider: Provider
    query: Query

    @property
    def id(self) -> str:
        query = self.query
        words = query.page or normalise(plain(f"{query.text} {query.claim}"))
        return digest("search", self.provider.name, self.provider.url, query.language, words)

    def id_for(self, owner: Owner) -> str:
        """Return the id under which this search is remembered for `owner`.

        A private owner has ids of their own, since "in memory already" would otherwise tell one
        reader what another had asked.
        """
        return digest(self.id, owner.name) if owner.private else self.id


@dataclass(frozen=True)
class Outcome:
    search: Search
    summary: str
    documents: list[Document] = field(default_factory=list)
    failed: bool = False
    complete: bool = False
    """Whether the search ran to its end, and so need not be repeated while it is fresh."""
    seconds: float = 0

    def step(self, number: int) -> Step:
        provider, query = self.search
        asked = f"for the rest of “{query.text}”" if query.page else f"about “{query.text}”"
        return Step(
            round=number,
            action="search",
            summary=f"Asked {provider.name} {asked}: {self.summary}.",
            provider=provider.name,
            query=query.text,
            urls=list(dict.fromkeys(page.url for page in self.documents if page.url)),
        )


async def search_round(
    searches: Sequence[Search],
    remaining: RemainingBudget,
    context: Context,
    barred: Collection[str | None] = (),
) -> list[Outcome]:
    """Make the searches together, and return once the pages that they found are searchable.

    The requests and the time are taken from `remaining`. `barred` holds the keys of pages not
    to take.
    """
    outcomes = await asyncio.gather(
        *(_search(search, remaining, context, barred) for search in searches)
    )
    remaining.seconds -= max((outcome.seconds for outcome in outcomes), default=0)
    await store_and_index(
        [found for outcome in outcomes for found in outcome.documents], remaining.lane, context
    )
    async with context.database.transaction() as connection:
        done = [outcome.search for outcome in outcomes if outcome.complete]
        await note_searches(
            connection, [(s.id_for(remaining.owner), s.provider.fresh_for) for s in done]
        )
    return outcomes


def unavailable(outcomes: Sequence[Outcome]) -> list[str]:
    return list(
        dict.fromkeys(outcome.search.provider.name for outcome in outcomes if outcome.failed)
    )


async def _search(
    search: Search, remaining: RemainingBudget, context: Context, barred: Collection[str | None]
) -> Outcome:
    async with context.database.transaction() as connection:
        if await was_searched(connection, search.id_for(remaining.owner)):
            return Outcome(search, "its answer is in memory already")
    allowed = remaining.seconds
    provider_call = ProviderCall(search.provider, remaining, time.monotonic() + allowed)
    collected, failed, complete = Collected(), False, False
    try:
        hits = await search.provider.search(search.query, partial(context.web.ask, provider_call))
        collected = await collect(hits, provider_call, context.web.crawler, barred)
        # Pages that the budget cut off can be had another time. A paywall stays.
        spent = remaining.requests <= 0 or time.monotonic() >= provider_call.deadline
        summary, complete = _summary(collected), not (collected.missed and spent)
    except OutOfBudget:
        summary = "the budget ran out"
    except Unavailable as error:
        summary, failed = f"it {error}", True
    seconds = allowed - (provider_call.deadline - time.monotonic())
    return Outcome(search, summary, collected.documents, failed, complete, seconds)


def _summary(collected: Collected) -> str:
    count = len({page.url for page in collected.documents})
    pages = "1 page" if count == 1 else f"{count} pages"
    if collected.missed:
        return f"{pages}, and {collected.missed} that could not be read"
    return pages if count else "nothing found"
