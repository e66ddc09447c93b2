"""An installation that has read and checked some articles, which came by feed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.harness import HOUR, Row, installation
from claimstream.ingestors.feeds.poller import BACKLOG_CHECKED
from tests.support.feeds import json_feed
from tests.support.site import serving
from tests.support.waiting import until


def as_feeds(rows: list[Row]) -> list[list[Row]]:
    """Short enough that each entry of a new feed is checked."""
    return [rows[start : start + BACKLOG_CHECKED] for start in range(0, len(rows), BACKLOG_CHECKED)]


@contextmanager
def by_feed(*waves: list[list[Row]]) -> Iterator[tuple[Any, Any]]:
    """An installation and its client. Each wave is fully checked before the next arrives."""
    with installation() as memory, serving() as site:
        client = memory.serve().client
        for wave, feeds in enumerate(waves):
            for number, rows in enumerate(feeds):
                feed = json_feed(*map(_entry, rows))
                memory.json("feeds", "add", site.put(f"/feed-{wave}-{number}", feed))
            until(lambda: _all_polled(memory), "the feeds")
            memory.json("verdicts", patience=HOUR)
        yield memory, client


def _entry(row: Row) -> Row:
    same = {key: row[key] for key in ("id", "url", "title")}
    return same | {"content_text": row["text"], "date_published": row["published_at"]}


def _all_polled(memory: Any) -> bool:
    with memory.sql() as connection:
        return not connection.execute("select from feeds where body_hash is null").fetchall()
