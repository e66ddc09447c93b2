"""Joins the inputs of callers who wait at the same time, for a model that gains by batches."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

Run = Callable[[list[Any]], Awaitable[list[Any]]]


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
