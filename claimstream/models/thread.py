"""One thread for all model calls, on which the interactive lane always goes next."""

import asyncio
import itertools
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from claimstream.schemas.tasks import LANES, Lane

Result = TypeVar("Result")


class ModelThread:
    """One is enough: a model call already uses every core."""

    def __init__(self) -> None:
        self._calls: queue.PriorityQueue[tuple[int, int, Callable[[], Any], Future[Any]]]
        self._calls = queue.PriorityQueue()
        self._order = itertools.count()
        self._busy = threading.Lock()
        threading.Thread(target=self._work, name="models", daemon=True).start()

    async def call(self, lane: Lane, function: Callable[[], Result]) -> Result:
        future: Future[Result] = Future()
        self._calls.put((LANES.index(lane), next(self._order), function, future))
        return await asyncio.wrap_future(future)

    def stop(self, seconds: float) -> None:
        """Let the call in hand end: torch aborts the process if Python exits beneath it."""
        self._busy.acquire(timeout=seconds)

    def _work(self) -> None:
        while True:
            _, _, function, future = self._calls.get()
            with self._busy:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(function())
                    except Exception as error:
                        future.set_exception(error)
