"""Log lines without credentials, and which batches this process is running and for how long."""

import json
import logging
import math
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from claimstream.addresses import without_credentials

STAGES = "claimstream.stages"
"""The name of the logger that writes a line for each batch, which is too much for a terminal."""

_NO_FIELDS: dict[str, str] = {}
subject: ContextVar[dict[str, str]] = ContextVar("subject", default=_NO_FIELDS)

BUCKETS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, math.inf)

Totals = dict[tuple[str, str], float]
"""Amounts, by a counter's name and label."""


@contextmanager
def about(**fields: str | None) -> Iterator[None]:
    """Attach the fields, such as a check's id, to the log lines and spans of the block."""
    token = subject.set({name: value for name, value in fields.items() if value})
    try:
        yield
    finally:
        subject.reset(token)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_credentials(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": without_credentials(record.getMessage()),
        }
        if record.exc_info:
            line["traceback"] = without_credentials(self.formatException(record.exc_info))
        return json.dumps(line | subject.get())


class Meter:
    def __init__(self) -> None:
        self.worker = uuid.uuid4().hex
        self._created_at = time.monotonic()
        self._running_since: defaultdict[str, list[float]] = defaultdict(list)
        self._last_ended: dict[str, float] = {}
        self._totals: Totals = defaultdict(float)

    @contextmanager
    def timing(self, topic: str) -> Iterator[None]:
        started = time.monotonic()
        self._running_since[topic].append(started)
        try:
            yield
        finally:
            self._running_since[topic].remove(started)
            self._last_ended[topic] = time.monotonic()
            seconds = self._last_ended[topic] - started
            bucket = min(bound for bound in BUCKETS if seconds <= bound)
            self._totals[f"batches within {bucket}", topic] += 1
            self._totals["seconds", topic] += seconds

    def ages(self, topic: str) -> tuple[float | None, float]:
        """Return the seconds since the oldest running batch began, and since the last one ended.

        The first is None if no batch is running.
        """
        now, begun = time.monotonic(), self._running_since[topic]
        return now - begun[0] if begun else None, now - self._last_ended.get(
            topic, self._created_at
        )

    def take_totals(self) -> Totals:
        """Return the totals since the last call, and reset them."""
        totals, self._totals = self._totals, defaultdict(float)
        return totals
