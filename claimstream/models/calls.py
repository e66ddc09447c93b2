"""How calls reach a model: remembered, joined into batches, and run on their lane's threads."""

import asyncio
import os
import queue
import sys
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from hashlib import blake2b
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from claimstream.schemas.tasks import LANES, Lane

Run = Callable[[list[Any]], Awaitable[list[Any]]]

Input = TypeVar("Input", bound=Hashable)
Result = TypeVar("Result")

NICENESS = 12
"""Background threads' niceness. At 19, one that held the GIL would stall the others."""


class Batcher:
    """No one waits for a batch to fill. It is whatever came while the last one ran."""

    def __init__(self, run: Run, size: int) -> None:
        self._run, self._size = run, size
        self._waiting: deque[tuple[Any, asyncio.Future[Any]]] = deque()
        self._working: asyncio.Task[None] | None = None

    async def __call__(self, inputs: Sequence[Any]) -> list[Any]:
        futures = [asyncio.get_running_loop().create_future() for _ in inputs]
        self._waiting.extend(zip(inputs, futures, strict=True))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await asyncio.gather(*futures)

    async def _work(self) -> None:
        while self._waiting:
            taken = [self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))]
            await self._answer([(given, future) for given, future in taken if not future.done()])

    async def _answer(self, batch: list[tuple[Any, asyncio.Future[Any]]]) -> None:
        try:
            results = await self._run([given for given, _ in batch]) if batch else []
        except Exception as error:
            # One caller's input must not fail another's.
            if len(batch) > 1:
                for single in batch:
                    await self._answer([single])
            elif not batch[0][1].done():
                batch[0][1].set_exception(error)
            return
        for (_, future), result in zip(batch, results, strict=True):
            if not future.done():
                future.set_result(result)


class Recent(Generic[Input, Result]):
    def __init__(self, size: int) -> None:
        # Answers are kept by digest, since the texts would take up far more room than they do.
        self._results: LRUCache[bytes, Result] = LRUCache(size)

    async def get(
        self,
        inputs: Sequence[Input],
        work_out: Callable[[Sequence[Input]], Awaitable[Sequence[Result]]],
    ) -> list[Result]:
        keys = {given: blake2b(ascii(given).encode(), digest_size=16).digest() for given in inputs}
        found = {given: self._results[key] for given, key in keys.items() if key in self._results}
        new = [given for given in keys if given not in found]
        found.update(zip(new, await work_out(new), strict=True))
        self._results.update({keys[given]: found[given] for given in new})
        return [found[given] for given in inputs]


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
