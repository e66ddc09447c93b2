"""Subscribes to feeds, one or a list at a time."""

import re
from collections.abc import Sequence
from importlib.resources import files

from pydantic import BaseModel, TypeAdapter, ValidationError

from claimstream.concurrency import map_limited
from claimstream.errors import BadInput, FetchError
from claimstream.identity import source_of
from claimstream.ingestors.discovery import Found, discover
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import feeds, sources
from claimstream.memory.evidence.feeds import Feed
from claimstream.memory.postgres.database import Database
from claimstream.schemas.desk import SourceSettings
from claimstream.schemas.fields import WebUrl, describe, storable
from claimstream.schemas.verdicts import Tier

AT_ONCE = 50


class Subscribed(BaseModel):
    added: list[Feed]
    failed: list[str]
    """Why each of the others could not be read."""


class Starter(BaseModel):
    url: str
    source: str | None = None
    """Where its articles are, if that is not where the feed is."""
    tier: Tier
    language: str


async def find(addresses: Sequence[str], crawler: Crawler) -> tuple[list[Found], list[str]]:
    """The feeds at those addresses, and why each of the rest has none."""

    async def attempt(address: str) -> Found | str:
        # Some readers export the scheme feed://.
        address = re.sub("^feed://", "http://", address).removeprefix("feed:")
        try:
            found = await discover(address, crawler)
            return found._replace(url=TypeAdapter(WebUrl).validate_python(found.url))
        except (BadInput, FetchError) as error:
            return storable(str(error))
        except ValidationError as error:
            return f"{address[:200]}: its address {describe(error.errors())}"
        except Exception as error:  # One strange site must not lose a whole import.
            return storable(f"cannot read {address[:200]}: {error!r}")

    results = await map_limited(attempt, dict.fromkeys(addresses), AT_ONCE)
    found = {one.url: one for one in results if isinstance(one, Found)}
    return list(found.values()), [one for one in results if isinstance(one, str)]


async def subscribe(
    database: Database, found: Sequence[Found], poll_seconds: float, transcribe: bool | None = None
) -> list[Feed]:
    async with database.transaction() as connection:
        return [await feeds.add(connection, *one, poll_seconds, transcribe) for one in found]


def starters(languages: Sequence[str]) -> list[Starter]:
    listed = files(__package__).joinpath("starter_feeds.json").read_bytes()
    return [
        one for one in TypeAdapter(list[Starter]).validate_json(listed) if one.language in languages
    ]


async def set_tiers(database: Database, listed: Sequence[Starter]) -> None:
    """A tier that the operator has set is left as it is."""
    async with database.transaction() as connection:
        tiered = {one.source for one in await sources.listed(connection) if one.tier != "unknown"}
        for one in listed:
            if (source := one.source or source_of(one.url)) and source not in tiered:
                await sources.update(connection, source, SourceSettings(tier=one.tier))
