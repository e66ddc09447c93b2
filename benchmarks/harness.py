"""What the benchmarks share. They drive the product with the tests' own helpers."""

import json
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from tests.support.installation import Installation

HOUR = 3600

Row = dict[str, Any]


@contextmanager
def installation(**variables: str | None) -> Iterator[Any]:
    with (
        tempfile.TemporaryDirectory(prefix="claimstream-benchmark-") as folder,
        Installation(Path(folder), echo_logs=False, may_fork=False, **variables) as made,
    ):
        yield made


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(folder: Path, name: str, rows: Iterable[Row]) -> Path:
    path = folder / f"{name}.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def check_article(client: Any, article: Row) -> Row:
    """Its report."""
    body = {key: article[key] for key in ("url", "title", "published_at", "text") if key in article}
    found: Row = client.post("/v1/checks?wait=600", json=body, timeout=HOUR).json()["report"]
    return found


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def percentile(values: Iterable[float], share: float) -> float:
    """By nearest rank."""
    ordered = sorted(values)
    return round(ordered[math.ceil(len(ordered) * share / 100) - 1], 3)


def processes_of(memory: Any, *started: Any) -> list[psutil.Process]:
    """Those commands with their workers, and the database."""
    roots = [psutil.Process(process.pid) for process in started]
    roots += [server] if (server := memory.database_server()) else []
    return list({process for root in roots for process in [root, *root.children(recursive=True)]})


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """With that of their children that have ended."""
    return _total(processes, lambda process: sum(process.cpu_times()[:4]))


def gigabytes(processes: Iterable[psutil.Process]) -> float:
    """Pages that they share are counted once, where the system can tell."""
    if sys.platform == "linux":
        return round(_total(processes, lambda process: process.memory_full_info().pss) / 1e9, 2)
    return round(_total(processes, lambda process: process.memory_info().rss) / 1e9, 2)


def _total(processes: Iterable[psutil.Process], of: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += of(process)
    return total


def seconds_to_check(client: Any, claim: str) -> float:
    began = time.monotonic()
    assert client.post("/v1/checks?wait=600", json={"claim": claim}, timeout=HOUR).json()[
        "verdicts"
    ]
    return time.monotonic() - began


def as_feed(articles: Iterable[Row]) -> str:
    items = [
        {"id": row["id"], "url": row["url"], "title": row["title"], "content_text": row["text"]}
        | {"date_published": row["published_at"]}
        for row in articles
    ]
    return json.dumps({"title": "News", "items": items})
