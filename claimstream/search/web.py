"""Calls the providers within their limits, and not at all while they are down."""

import asyncio
import math
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from claimstream.errors import FetchError, TimedOut
from claimstream.identity import digest
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.postgres import installation
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import backoffs, rate_limits
from claimstream.memory.work.backoffs import Backoff
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.memory.work.rate_limits import Rate
from claimstream.net.fetcher import Call, Fetcher, Unavailable, user_agent
from claimstream.schemas.research import Failure
from claimstream.schemas.tasks import Lane
from claimstream.search import catalogue
from claimstream.search.provider import HOUR, Provider

PATIENCE: dict[Lane, float] = {"interactive": 3, "background": 120}
"""The longest wait for a turn. In the background it does not count against the budget."""
BACKGROUND_SHARE = 0.7
"""The share of a rate limit that background work may use. The rest is for people who wait."""
THROTTLED_SECONDS = 5
FAIR_SECONDS = 3
"""A provider that had less time than this to answer is not taken to be down."""

_OUT_OF_TIME = Failure(fault="down", message="ran out of time")


class Budget(NamedTuple):
    rounds: int
    requests: int
    seconds: float
    """Time spent on the network. Model time is not counted, so a busy machine searches as far."""


class OutOfBudget(Exception):
    pass


@dataclass
class RemainingBudget:
    """What is left of one claim's budget."""

    lane: Lane
    requests: int
    seconds: float
    owner: Owner = OPERATOR


@dataclass
class ProviderCall:
    """One query to one provider, with the pages that it leads to. A round's calls run together."""

    provider: Provider
    remaining: RemainingBudget
    deadline: float

    def spend(self, requests: int = 1) -> float:
        """Take requests from the budget, and return the seconds that they may last."""
        seconds = self.deadline - time.monotonic()
        if self.remaining.requests < requests or seconds <= 0:
            raise OutOfBudget
        self.remaining.requests -= requests
        return seconds


class Web:
    def __init__(self, database: Database, fetcher: Fetcher) -> None:
        self.providers = catalogue.providers(fetcher.settings)
        self.crawler = Crawler(fetcher)
        self._database = database
        self._fetcher = fetcher
        self._slots = {
            provider.account: asyncio.Semaphore(provider.at_once) for provider in self.providers
        }

    async def ask(self, provider_call: ProviderCall, call: Call) -> Any:
        """Send a request within the limits, and return what the provider reads from its reply.

        A short throttle gets one retry. Raises Unavailable or OutOfBudget.
        """
        if provider_call.provider.lacks_contact:
            async with self._database.transaction() as connection:
                stored = await installation.contact(connection)
            provider_call.provider = replace(provider_call.provider, contact=stored or None)
        if contact := provider_call.provider.contact:
            call = replace(call, headers={**call.headers, **user_agent(contact)})
        try:
            return await self._attempt(provider_call, call)
        except Unavailable as error:
            if error.failure.fault != "rate_limit" or error.failure.status is None:
                raise
        return await self._attempt(provider_call, call)

    async def _attempt(self, provider_call: ProviderCall, call: Call) -> Any:
        provider = provider_call.provider
        requests = int(provider.counts(call))
        if provider_call.remaining.requests < requests:
            raise OutOfBudget
        await self._wait_for_turn(provider_call)
        async with self._slot(provider):
            # A request that held the slot before this one may have found the provider down.
            async with self._database.transaction() as connection:
                if backoff := await backoffs.current(connection, _service(provider)):
                    raise Unavailable(backoff.failure)
            if time.monotonic() >= provider_call.deadline:
                raise Unavailable(_OUT_OF_TIME)
            seconds = min(provider.seconds, provider_call.spend(requests))
            try:
                data = provider.read(
                    await self._fetcher.call(call, seconds, provider.connect_seconds)
                )
            except FetchError as error:
                if isinstance(error, TimedOut) and seconds < min(FAIR_SECONDS, provider.seconds):
                    raise Unavailable(_OUT_OF_TIME) from None
                failure = Failure(fault="down", message=str(error))
            except Unavailable as error:
                failure = error.failure
            else:
                async with self._database.transaction() as connection:
                    await backoffs.recover(connection, _service(provider))
                return data
        if provider.rests_after(failure):
            async with self._database.transaction() as connection:
                await backoffs.begin(connection, _service(provider), failure, _backoff_for(failure))
        raise Unavailable(failure)

    def _slot(self, provider: Provider) -> AbstractAsyncContextManager[None]:
        return self._slots[provider.account] if provider.url == provider.home else nullcontext()

    async def _wait_for_turn(self, provider_call: ProviderCall) -> None:
        lane = provider_call.remaining.lane
        while obstacle := await self._obstacle(provider_call.provider, lane):
            seconds, failure = obstacle
            late = lane == "interactive" and time.monotonic() + seconds > provider_call.deadline
            if failure.fault != "rate_limit" or seconds > PATIENCE[lane] or late:
                failure = failure.model_copy()
                failure.retry_after = math.ceil(seconds)
                raise Unavailable(failure)
            await asyncio.sleep(seconds)
            if lane == "background":
                provider_call.deadline += seconds

    async def _obstacle(self, provider: Provider, lane: Lane) -> Backoff | None:
        """Return how long to wait and why, or take a turn and return None."""
        rate = provider.rate if provider.url == provider.home else None
        async with self._database.transaction() as connection:
            if (backoff := await backoffs.current(connection, _service(provider))) or rate is None:
                return backoff
            share = math.ceil(rate.requests * (BACKGROUND_SHARE if lane == "background" else 1))
            limit = f"service {provider.account}", Rate(share, rate.seconds)
            refusal = await rate_limits.take_turn(connection, [limit])
        hint = ", which CLAIMSTREAM_CONTACT raises" if provider.needs_contact else ""
        failure = Failure(fault="rate_limit", message=f"is at its rate limit{hint}")
        return refusal and Backoff(refusal.wait, failure)


def _service(provider: Provider) -> str:
    """Return the key under which failures are kept. A new API key, address or contact resets it."""
    return digest(provider.name, provider.url, provider.key, provider.contact)


def _backoff_for(failure: Failure) -> float | None:
    if failure.fault in ("quota", "bad_key"):
        return HOUR
    if failure.retry_after is not None:
        return min(max(failure.retry_after, 0), HOUR)
    return THROTTLED_SECONDS if failure.fault == "rate_limit" else None
