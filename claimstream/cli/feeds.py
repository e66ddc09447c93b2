"""`feeds add`, `feeds list` and `feeds remove`."""

from claimstream.cli import console
from claimstream.errors import BadInput, FetchError
from claimstream.ingestors.fetcher import Fetcher
from claimstream.ingestors.sources import read_url
from claimstream.memory import feeds
from claimstream.memory.database import open_database
from claimstream.memory.feeds import Feed
from claimstream.settings import Settings


async def add(settings: Settings, urls: list[str], every: float | None, as_json: bool) -> bool:
    titles: dict[str, str] = {}
    async with Fetcher(settings) as fetcher:
        for url in urls:
            try:
                content = await read_url(url, fetcher)
                if content.kind != "feed":
                    raise BadInput(f"{url} is a {content.kind}, not a feed")
                titles[url] = content.title
            except (BadInput, FetchError) as error:
                console.complain(str(error))
    if titles:
        seconds = every or settings.poll_seconds
        async with open_database(settings) as database, database.transaction() as connection:
            added = [await feeds.add(connection, *pair, seconds) for pair in titles.items()]
        _show(added, as_json)
    return titles.keys() == set(urls)


async def show(settings: Settings, as_json: bool) -> None:
    async with open_database(settings) as database, database.transaction() as connection:
        subscribed = await feeds.subscribed(connection)
    _show(subscribed, as_json)
    if not subscribed:
        console.tell("No feeds yet. Add one with `claimstream feeds add URL`.")


async def remove(settings: Settings, url_or_id: str) -> None:
    async with open_database(settings) as database, database.transaction() as connection:
        if not await feeds.remove(connection, url_or_id):
            raise BadInput(f"there is no feed {url_or_id}: see `claimstream feeds list`")
    console.tell(f"Removed {url_or_id}")


def _show(subscribed: list[Feed], as_json: bool) -> None:
    for feed in subscribed:
        if as_json:
            console.show_json(feed.model_dump(mode="json", exclude={"etag", "last_modified"}))
            continue
        state = "to be polled by `claimstream serve`"
        if feed.last_success_at:
            state = f"last read {feed.last_success_at:%Y-%m-%d %H:%M %Z}"
        console.show(console.plain(feed.title or "Untitled feed", "bold"))
        console.show(console.plain(f"{feed.url} · id {feed.id} · {state}", "dim"))
        if feed.error:
            console.show(console.plain(feed.error, "red"))
