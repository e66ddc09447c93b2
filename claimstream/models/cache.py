"""Keeps the models' outputs on disk, for training and evaluation, which ask the same again."""

import json
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from claimstream.identity import digest
from claimstream.models.loading import reader_name, runtime
from claimstream.models.service import Models, NliRole
from claimstream.schemas.readings import Marks, Pair
from claimstream.schemas.tasks import Lane
from claimstream.settings import Settings

SAVED_AT_ONCE = 256


class CachingModels(Models):
    def __init__(self, settings: Settings, path: Path) -> None:
        super().__init__(settings)
        self._runtime = runtime(settings)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._store = sqlite3.connect(path, timeout=60)
        self._store.executescript(
            """pragma journal_mode = wal; pragma synchronous = normal;
               create table if not exists outputs (key text primary key, value text)"""
        )

    async def embed(self, lane: Lane, texts: Sequence[str]) -> list[list[float]]:
        return await self._cached([self.settings.embedder], texts, partial(super().embed, lane))

    async def rerank(self, lane: Lane, claim: str, passages: Sequence[str]) -> list[float]:
        rerank = partial(super().rerank, lane, claim)
        return await self._cached([self.settings.reranker, claim], passages, rerank)

    async def entail(
        self, lane: Lane, pairs: Sequence[Pair], nli_role: NliRole = "entailer"
    ) -> list[Marks]:
        async def entail(missing: Sequence[Pair]) -> list[dict[str, Any]]:
            return [dict(answer) for answer in await Models.entail(self, lane, missing, nli_role)]

        name = reader_name(self.settings) if nli_role == "entailer" else self.settings.second_nli
        return [Marks(**answer) for answer in await self._cached([name], pairs, entail)]

    async def entail_with_state(self, lane: Lane, pair: Pair) -> tuple[Marks, list[float]]:
        async def entail(missing: Sequence[Pair]) -> list[tuple[dict[str, float], list[float]]]:
            answer, state = await Models.entail_with_state(self, lane, pair)
            return [(dict(answer), state)]

        ((answer, state),) = await self._cached([self.settings.second_nli, "state"], [pair], entail)
        return Marks(**answer), state

    def close(self) -> None:
        super().close()
        self._store.close()

    async def _cached(
        self,
        call: list[str],
        inputs: Sequence[Any],
        model: Callable[[Sequence[Any]], Awaitable[list[Any]]],
    ) -> list[Any]:
        keys = {given: digest(self._runtime, *call, json.dumps(given)) for given in inputs}
        # Like lengths together waste less on padding.
        missing = [given for given, key in keys.items() if self._get(key) is None]
        missing.sort(key=lambda given: len(str(given)))
        for start in range(0, len(missing), SAVED_AT_ONCE):
            part = missing[start : start + SAVED_AT_ONCE]
            rows = zip(map(keys.get, part), map(json.dumps, await model(part)), strict=True)
            with self._store:
                self._store.executemany("replace into outputs values (?, ?)", rows)
        return [self._get(keys[given]) for given in inputs]

    def _get(self, key: str) -> Any:
        row = self._store.execute("select value from outputs where key = ?", [key]).fetchone()
        return row and json.loads(row[0])
