"""Threads for model calls. Each lane has its own, and the background's give way."""

import asyncio
import os
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

from claimstream.schemas.tasks import LANES, Lane

Result = TypeVar("Result")

NICENESS = 12
"""Background threads' niceness. At 19, one that held the GIL would stall the others."""


class ModelThreads:
    """The threads are daemons, unlike an executor's, so that no download holds up an exit."""

    def __init__(self, count: int, niceness: int = NICENESS) -> None:
        self._niceness = niceness
        self._calls = {
            lane: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]]() for lane in LANES
        }
        self._open: set[Future[Any]] = set()
        for lane in LANES * count:
            threading.Thread(target=self._work, args=[lane], name=lane, daemon=True).start()

    async def call(self, lane: Lane, function: Callable[[], Result]) -> Result:
        future: Future[Result] = Future()
        self._open.add(future)
        future.add_done_callback(self._open.discard)
        self._calls[lane].put((function, future))
        return await asyncio.wrap_future(future)

    def stop(self, seconds: float) -> None:
        """Let the calls in hand end: a runtime aborts the process if Python exits beneath it."""
        wait([future for future in list(self._open) if not future.cancel()], seconds)

    def _work(self, lane: Lane) -> None:
        # Only on Linux does a thread have a priority of its own.
        if lane == "background" and sys.platform == "linux":
            with suppress(OSError):
                os.nice(self._niceness)
        while True:
            function, future = self._calls[lane].get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except Exception as error:
                    future.set_exception(error)
