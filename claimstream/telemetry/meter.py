"""What this process has in hand, and how long its batches take."""

import math
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

BUCKETS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, math.inf)

Totals = dict[tuple[str, str], float]
"""Amounts, by a counter's name and label."""


class Meter:
    def __init__(self) -> None:
        self.worker = uuid.uuid4().hex
        self._born = time.monotonic()
        self._in_hand: defaultdict[str, list[float]] = defaultdict(list)
        self._done: dict[str, float] = {}
        self._totals: Totals = defaultdict(float)

    @contextmanager
    def timing(self, topic: str) -> Iterator[None]:
        started = time.monotonic()
        self._in_hand[topic].append(started)
        try:
            yield
        finally:
            self._in_hand[topic].remove(started)
            self._done[topic] = time.monotonic()
            seconds = self._done[topic] - started
            self._totals[f"batches within {min(b for b in BUCKETS if seconds <= b)}", topic] += 1
            self._totals["seconds", topic] += seconds

    def ages(self, topic: str) -> tuple[float | None, float]:
        """Seconds since the oldest batch in hand was begun, and since the last one ended."""
        now, begun = time.monotonic(), self._in_hand[topic]
        return now - begun[0] if begun else None, now - self._done.get(topic, self._born)

    def take_totals(self) -> Totals:
        totals, self._totals = self._totals, defaultdict(float)
        return totals
