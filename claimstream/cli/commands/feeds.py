"""`feeds`: manages the subscriptions that `serve` polls."""

import sys

from claimstream.addresses import address_to_show
from claimstream.cli import console
from claimstream.errors import BadInput
from claimstream.ingestors import subscribing
from claimstream.ingestors.media import reading
from claimstream.ingestors.opml import write_opml
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.sources import read_source
from claimstream.memory.evidence import feeds
from claimstream.memory.evidence.feeds import Feed
from claimstream.memory.postgres.database import open_database, open_transaction
from claimstream.net.fetcher import Fetcher
from claimstream.schemas.desk import FeedKind
from claimstream.settings import Settings

FETCHING = (
    "When an article is checked, its headlines are matched on this machine, and a few are then "
    "fetched. That shows their publishers an interest in the event."
)


async def add(
    settings: Settings,
    urls: list[str],
    every: float | None,
    as_json: bool,
    transcribe: bool | None = None,
    kind: FeedKind = "articles",
) -> bool:
    if transcribe:
        await reading.prepare_speech(settings)
    async with Fetcher(settings) as fetcher:
        found, failed = await subscribing.find(urls, Crawler(fetcher), kind)
    if found:
        async with open_database(settings) as database:
            _show(
                await subscribing.subscribe(
                    database, found, every or settings.poll_seconds, transcribe, kind
                ),
                as_json,
            )
        if kind == "headlines":
            console.tell(FETCHING)
    for problem in failed:
        console.complain(problem)
    if len(urls) > 1:
        console.tell(f"Subscribed to {len(found)} of {len(found) + len(failed)} feeds.")
    return not failed


async def add_listed(settings: Settings, source: str, every: float | None, as_json: bool) -> bool:
    async with Fetcher(settings) as fetcher:
        content = await read_source(source, fetcher)
    if content.kind != "list of feeds":
        raise BadInput(f"{address_to_show(source)} is a {content.kind}, not an OPML list of feeds")
    if not content.entries:
        raise BadInput(f"{address_to_show(source)} lists no feeds")
    return await add(settings, [entry.url or "" for entry in content.entries], every, as_json)


async def add_starters(settings: Settings, every: float | None, as_json: bool) -> bool:
    listed = subscribing.starters(settings.languages)
    console.tell(
        "Each publisher's terms apply to its feed. Read them before you republish a quote."
    )
    async with open_database(settings) as database:
        await subscribing.set_tiers(database, listed)
    return await add(settings, [starter.url for starter in listed], every, as_json)


async def add_lists(settings: Settings, headlines: bool, fact_checks: bool, as_json: bool) -> None:
    async with open_database(settings) as database:
        if headlines:
            _show(await subscribing.follow_headlines(database, settings), as_json)
            console.tell(f"They come to some hundreds of megabytes a day. {FETCHING}")
        if fact_checks:
            _show(await subscribing.follow_fact_checks(database, settings), as_json)
            console.tell("It is about 200 MB, daily. Only known fact-checkers' ratings decide.")


async def export(settings: Settings) -> None:
    async with open_transaction(settings) as connection:
        text = write_opml(await feeds.titles_and_addresses(connection))
    sys.stdout.buffer.write(text.encode())


async def show(settings: Settings, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        subscribed = await feeds.subscribed(connection)
    _show(subscribed, as_json)
    if not subscribed:
        console.tell("No feeds yet. Add one with `claimstream feeds add URL`.")


async def remove(settings: Settings, url_or_id: str) -> None:
    shown = address_to_show(url_or_id)
    async with open_transaction(settings) as connection:
        if not await feeds.remove(connection, url_or_id):
            raise BadInput(f"there is no feed {shown}: see `claimstream feeds list`")
    console.tell(f"Removed {shown}")


def _show(subscribed: list[Feed], as_json: bool) -> None:
    for feed in subscribed:
        if as_json:
            console.show_json(feed.model_dump(mode="json"))
            continue
        state: str = "to be polled by `claimstream serve`" if feed.health == "new" else feed.health
        if feed.last_success_at:
            state += f" · last read {feed.last_success_at:%Y-%m-%d %H:%M %Z}"
        state += " · headlines only" if feed.kind == "headlines" else ""
        state += " · transcribed" if feed.transcribe else ""
        console.show(console.plain(feed.title or "Untitled feed", "bold"))
        console.show(console.plain(f"{address_to_show(feed.url)} · id {feed.id} · {state}", "dim"))
        if feed.error:
            console.show(console.plain(feed.error, "red"))
