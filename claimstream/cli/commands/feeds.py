"""`feeds` and `sources`: the subscriptions that `serve` polls, and how far each source counts."""

import sys

from claimstream.addresses import address_to_show
from claimstream.cli import console
from claimstream.errors import BadInput
from claimstream.ingestors.feeds import subscriptions
from claimstream.ingestors.feeds.opml import write_opml
from claimstream.ingestors.media import reading
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.sources import read_source
from claimstream.memory.evidence import feeds, sources
from claimstream.memory.evidence.feeds import Feed
from claimstream.memory.postgres.database import open_database, open_transaction
from claimstream.net.fetcher import Fetcher
from claimstream.schemas.desk import FeedKind, Source, SourceSettings
from claimstream.schemas.fields import valid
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
        found, failed = await subscriptions.find(urls, Crawler(fetcher), kind)
    if found:
        async with open_database(settings) as database:
            _show(
                await subscriptions.subscribe(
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
    listed = subscriptions.starters(settings.languages)
    console.tell(
        "Each publisher's terms apply to its feed. Read them before you republish a quote."
    )
    async with open_database(settings) as database:
        await subscriptions.set_tiers(database, listed)
    return await add(settings, [starter.url for starter in listed], every, as_json)


async def add_lists(settings: Settings, headlines: bool, fact_checks: bool, as_json: bool) -> None:
    async with open_database(settings) as database:
        if headlines:
            _show(await subscriptions.follow_headlines(database, settings), as_json)
            console.tell(f"They come to some hundreds of megabytes a day. {FETCHING}")
        if fact_checks:
            _show(await subscriptions.follow_fact_checks(database, settings), as_json)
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


async def list_sources(settings: Settings, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        for source in await sources.listed(connection):
            _show_source(source, as_json)


async def set_source(
    settings: Settings, name: str, tier: str | None, watch_only: bool | None, as_json: bool
) -> None:
    wanted = valid(SourceSettings, {"tier": tier, "watch_only": watch_only})
    async with open_transaction(settings) as connection:
        _show_source(await sources.update(connection, name, wanted), as_json)


def _show_source(source: Source, as_json: bool) -> None:
    if as_json:
        console.show_json(source.model_dump())
        return
    notes = [source.tier, f"{source.documents:,} documents"]
    if source.watch_only:
        notes.append("watch only")
    console.show(console.plain(" · ".join([source.source, *notes])))
