"""Remembers a model's latest answers, so that the same input is worked out once."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from hashlib import blake2b
from typing import Generic, TypeVar

from cachetools import LRUCache

Input = TypeVar("Input", bound=Hashable)
Result = TypeVar("Result")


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
