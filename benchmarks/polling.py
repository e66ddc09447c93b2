"""Polls 300 local feeds on 30 hosts, a second apart on each, and then polls them again.

One in twenty stalls, one fails and one limits its rate. Only the poller runs: no model does.
"""

import asyncio
import tempfile
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import report
from claimstream.concurrency import alongside
from claimstream.ingestors.feeds.poller import poll_feeds
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.evidence import feeds
from claimstream.memory.postgres.database import Database, fetch_one, open_database
from claimstream.net.fetcher import Fetcher
from claimstream.settings import Settings
from tests.support.feeds import item, json_feed
from tests.support.site import serving

HOSTS, FEEDS, ENTRIES = 30, 300, 20
STORY = "The harbour board met, and voted to dredge the north channel. " * 40

_STATE = """select (select count(*) from documents) as documents,
                   (select sum(version) from documents)::int as versions,
                   (select count(*) from checks) as checks,
                   (select jsonb_object_agg(health, count)
                    from (select health, count(*) from feeds group by health) counted) as health"""


def publish(site: Any, number: int, released: threading.Event) -> str:
    path = f"/{number}"
    entries = [item(n + 1, content_text=f"Story {number}-{n}. {STORY}") for n in range(ENTRIES)]
    site.put(path, json_feed(*entries))
    match number % 20:
        case 0:
            site.routes[path] = lambda _: (released.wait(), (500, {}, b""))[1]
        case 7:
            site.put(path, "", 500)
        case 13:
            site.put(path, "", 429, **{"Retry-After": "600"})
    return str(site.url(path))


async def one_round(name: str, database: Database) -> None:
    started = time.monotonic()
    async with database.transaction() as connection:
        await connection.execute("update feeds set next_poll_at = now(), health = 'new'")
    while True:
        await asyncio.sleep(0.25)
        async with database.transaction() as connection:
            state = await fetch_one(connection, _STATE)
        if "new" not in state["health"]:
            return report(poll=name, seconds=round(time.monotonic() - started, 1), **state)


async def measure(urls: list[str], settings: Settings) -> None:
    async with open_database(settings) as database, Fetcher(settings) as fetcher:
        async with database.transaction() as connection:
            for url in urls:
                await feeds.add(connection, url, "", 3600)
        for name in ("first", "unchanged"):
            async with alongside(partial(poll_feeds, database, Crawler(fetcher))):
                await one_round(name, database)


def main() -> None:
    released = threading.Event()
    with ExitStack() as stack:
        sites = [stack.enter_context(serving()) for _ in range(HOSTS)]
        urls = [publish(sites[n * HOSTS // FEEDS], n, released) for n in range(FEEDS)]
        stack.callback(released.set)
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = Settings(home=home, database_url=None, allow_private_urls=True, host_gap=1)
        asyncio.run(measure(urls, settings))


if __name__ == "__main__":
    main()
