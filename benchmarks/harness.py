"""What the benchmarks share. They drive the product with the tests' own helpers."""

import json
import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.support.installation import Installation

HOUR = 3600

Row = dict[str, Any]


@contextmanager
def installation(**variables: str | None) -> Iterator[Any]:
    with (
        tempfile.TemporaryDirectory(prefix="claimstream-benchmark-") as folder,
        Installation(Path(folder), echo_logs=False, **variables) as made,
    ):
        yield made


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(folder: Path, name: str, rows: Iterable[Row]) -> Path:
    path = folder / f"{name}.jsonl"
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
