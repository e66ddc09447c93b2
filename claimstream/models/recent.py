"""Remembers a model's latest answers, so that the same input is worked out once."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from hashlib import blake2b
from typing import Generic, TypeVar

Input = TypeVar("Input", bound=Hashable)
Result = TypeVar("Result")


class Recent(Generic[Input, Result]):
    def __init__(self, size: int) -> None:
        self._size = size
        # By digest, since the texts would take up far more room than the answers.
        self._results = OrderedDict[bytes, Result]()

    async def get(
        self,
        inputs: Sequence[Input],
        work_out: Callable[[Sequence[Input]], Awaitable[Sequence[Result]]],
    ) -> list[Result]:
        keys = {given: blake2b(ascii(given).encode(), digest_size=16).digest() for given in inputs}
        found = {given: self._results[key] for given, key in keys.items() if key in self._results}
        new = [given for given in keys if given not in found]
        found.update(zip(new, await work_out(new), strict=True))
        for given, key in keys.items():
            self._results[key] = found[given]
            self._results.move_to_end(key)
        while len(self._results) > self._size:
            self._results.popitem(last=False)
        return [found[given] for given in inputs]
