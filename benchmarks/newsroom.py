"""Real articles come through feeds at 12,000 a day's rate, while a person checks some claims.

The same claims are first timed on an idle server, which is then stopped and made to forget them.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks import harness
from benchmarks.harness import Row, installation, percentile, read_rows, report, write_rows
from benchmarks.speed.workload import Workload
from tests.support.site import serving

SECONDS_AN_ARTICLE = 86_400 / 12_000
ARTICLES_A_CLAIM = 2
STORIES_AT_ONCE = 6
WARM_UP = "The first film, released in 1974, is 95 minutes long."


def in_order_of_arrival(data: Path) -> list[Row]:
    """A few stories run side by side, and each has three outlets' reports."""
    stories = defaultdict(list)
    for split in ("dev", "train"):
        for row in read_rows(data / f"news/basil/articles.{split}.jsonl"):
            stories[row["event"]].append(row)
    placed = [
        ((number // STORIES_AT_ONCE, turn, number), row)
        for number, reports in enumerate(stories.values())
        for turn, row in enumerate(reports)
    ]
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])]


def idle_seconds(memory: Any, claims: list[str]) -> list[float]:
    server = memory.serve()
    seconds = [harness.seconds_to_check(server.client, claim) for claim in [WARM_UP, *claims]]
    server.terminate()
    server.wait()
    with memory.sql() as connection:
        connection.execute("delete from checks; delete from claims")
    return seconds[1:]


def replay(memory: Any, site: Any, articles: list[Row], claims: list[str]) -> list[float]:
    server, listed = memory.serve(), defaultdict(list)
    harness.seconds_to_check(server.client, WARM_UP)
    for outlet in {row["outlet"] for row in articles}:
        feed = site.put(f"/{outlet.replace(' ', '')}", harness.as_feed([]))
        memory.json("feeds", "add", feed, "--every", 5)
    seconds: list[float] = []
    backlog, sizes = [], []
    began, spent = time.monotonic(), harness.cpu_seconds(harness.processes_of(memory, server))
    for number, row in enumerate(articles):
        listed[row["outlet"]].append(row)
        site.put(f"/{row['outlet'].replace(' ', '')}", harness.as_feed(listed[row["outlet"]][-20:]))
        # The person comes at any moment of an article's work.
        time.sleep(SECONDS_AN_ARTICLE * (number % 7) / 8)
        if number % ARTICLES_A_CLAIM == 0:
            seconds.append(harness.seconds_to_check(server.client, claims[len(seconds)]))
        time.sleep(max(0, began + (number + 1) * SECONDS_AN_ARTICLE - time.monotonic()))
        with memory.sql() as connection:
            backlog.append(connection.execute(_BACKLOG).fetchone()[0])
        sizes.append(harness.gigabytes(harness.processes_of(memory, server)))
    spent = harness.cpu_seconds(harness.processes_of(memory, server)) - spent
    third = len(backlog) // 3
    with memory.sql() as connection:
        (reports,) = connection.execute("select count(report) from checks").fetchone()
    report(
        articles=len(articles),
        reports=reports,
        minutes=round((time.monotonic() - began) / 60, 1),
        backlog_by_thirds=[round(fmean(backlog[n * third :][:third]), 1) for n in range(3)],
        largest_backlog=max(backlog),
        share_of_two_cores=round(spent / 2 / (time.monotonic() - began), 2),
        cpu_seconds_an_article=round(spent / len(articles), 1),
        peak_gb=max(sizes),
    )
    return seconds


_BACKLOG = """select (select count(*) from checks where finished_at is null)
                   + (select count(*) from comparisons where due and not holds_claims)
                   + (select count(*) from revisits)"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    given = parser.parse_args()
    articles = in_order_of_arrival(given.data)[: round(60 * given.minutes / SECONDS_AN_ARTICLE)]
    workload = Workload(given.data, len(articles) // ARTICLES_A_CLAIM + 1, None)
    claims = [row["claim"] for row in workload.claims("fever")]
    with serving() as site, installation() as memory:
        memory.json("ingest", write_rows(memory.folder, "corpus", workload.corpus("fever")))
        idle = idle_seconds(memory, claims)
        busy = replay(memory, site, articles, claims)
    report(
        claims=len(busy),
        idle_p50_p95=[percentile(idle, 50), percentile(idle, 95)],
        busy_p50_p95=[percentile(busy, 50), percentile(busy, 95)],
        median_ratio=round(median(b / i for b, i in zip(busy, idle, strict=False)), 2),
    )


if __name__ == "__main__":
    main()
