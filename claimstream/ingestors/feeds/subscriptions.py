"""Subscribes to feeds, one or a list at a time."""

import re
from collections.abc import Sequence
from importlib.resources import files

from pydantic import BaseModel, TypeAdapter, ValidationError

from claimstream.addresses import address_to_show
from claimstream.concurrency import map_limited
from claimstream.errors import BadInput, FetchError
from claimstream.identity import digest, page_key, source_of
from claimstream.ingestors.feeds import headlines
from claimstream.ingestors.feeds.discovery import Found, discover
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import feeds, sources
from claimstream.memory.evidence.feeds import Feed
from claimstream.memory.postgres.database import Database
from claimstream.schemas.desk import FeedKind, SourceSettings
from claimstream.schemas.fields import WebUrl, describe, storable
from claimstream.schemas.verdicts import Tier
from claimstream.settings import Settings

AT_ONCE = 50
HEADLINE_SECONDS = 900
FACT_CHECK_SECONDS = 24 * 3600


class Subscribed(BaseModel):
    added: list[Feed]
    failed: list[str]
    """Why each of the others could not be read."""


class Starter(BaseModel):
    url: str
    tier: Tier
    language: str


async def find(
    addresses: Sequence[str], crawler: Crawler, kind: FeedKind = "articles"
) -> tuple[list[Found], list[str]]:
    """Return the feeds found at the addresses, and an error for each address without one."""

    async def attempt(address: str) -> Found | str:
        # Some feed readers export the scheme feed://.
        address = re.sub("^feed://", "http://", address).removeprefix("feed:")
        shown = address_to_show(address)[:200]
        try:
            found = await (headlines.discover if kind == "headlines" else discover)(
                address, crawler
            )
            return found._replace(url=TypeAdapter(WebUrl).validate_python(found.url))
        except (BadInput, FetchError) as error:
            return storable(str(error))
        except ValidationError as error:
            return f"{shown}: its address {describe(error.errors())}"
        except Exception as error:  # One strange site must not lose a whole import.
            return storable(f"cannot read {shown}: {error!r}")

    results = await map_limited(attempt, dict.fromkeys(addresses), AT_ONCE)
    found = {result.url: result for result in results if isinstance(result, Found)}
    return list(found.values()), [result for result in results if isinstance(result, str)]


async def subscribe(
    database: Database,
    found: Sequence[Found],
    poll_seconds: float,
    transcribe: bool | None = None,
    kind: FeedKind = "articles",
) -> list[Feed]:
    """Subscribe once to each feed, whatever its campaign tags, and whatever redirects to it."""
    subscribed: dict[str, Feed] = {}
    async with database.transaction() as connection:
        urls = {
            key: feed.url
            for feed in await feeds.subscribed(connection)
            for key in (_key(feed.url), feed.served_at)
            if key and feed.kind == kind and not feed.table_options
        }
        for one in found:
            keys = _key(one.url), _key(one.served_at or one.url)
            url = urls.get(keys[0]) or urls.get(keys[1]) or one.url
            urls |= dict.fromkeys(keys, url)
            subscribed[url] = await feeds.add(
                connection, url, one.title, poll_seconds, transcribe, kind, served_at=keys[1]
            )
    return list(subscribed.values())


def _key(url: str) -> str:
    return digest(page_key(url))


async def follow_headlines(database: Database, settings: Settings) -> list[Feed]:
    """Subscribe to the broad sources of headlines. Their first poll shows whether they work."""
    found = [
        Found(
            url,
            headlines.GDELT_TITLE
            if headlines.is_article_list(url)
            else f"Headlines of {source_of(url)}",
        )
        for url in settings.headline_urls
    ]
    return await subscribe(database, found, HEADLINE_SECONDS, kind="headlines")


async def follow_fact_checks(database: Database, settings: Settings) -> list[Feed]:
    found = Found(settings.fact_check_feed_url, "Data Commons fact-checks")
    return await subscribe(database, [found], FACT_CHECK_SECONDS, kind="fact_checks")


def starters(languages: Sequence[str]) -> list[Starter]:
    listed = files(__package__).joinpath("starter_feeds.json").read_bytes()
    return [
        starter
        for starter in TypeAdapter(list[Starter]).validate_json(listed)
        if starter.language in languages
    ]


async def set_tiers(database: Database, listed: Sequence[Starter]) -> None:
    """Give each starter feed's source its tier, unless the source already has one."""
    async with database.transaction() as connection:
        tiered = {
            known.source for known in await sources.listed(connection) if known.tier != "unknown"
        }
        for starter in listed:
            if (source := source_of(starter.url)) and source not in tiered:
                await sources.update(connection, source, SourceSettings(tier=starter.tier))
