"""The models as stages use them: loaded once, called off the event loop, in lanes."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from threading import Lock
from typing import Any, TypeVar

from claimstream.errors import ModelDown, SetupError
from claimstream.models import loading
from claimstream.models.loading import Reader as Reader
from claimstream.models.loading import Role as Role
from claimstream.models.protocols import Entailer
from claimstream.models.style import StyleChain
from claimstream.models.threads import ModelThreads
from claimstream.schemas.dossiers import Entailment, Pair
from claimstream.schemas.tasks import Lane
from claimstream.settings import Settings
from claimstream.text.grammar import Parse

log = logging.getLogger(__name__)

REST_SECONDS = 60
"""A model that would not load is left alone for this long."""
REMEMBERED = 256
"""Vectors of the latest texts, since several stages embed the same claim."""

Input = TypeVar("Input")
Result = TypeVar("Result")


class Models:
    """Each call raises ModelDown if its model cannot be loaded."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.down: dict[Role, tuple[float, str]] = {}
        """When each model that would not load may be tried again, and why it would not."""
        self._threads = ModelThreads(settings.threads)
        self._loaded: dict[Role, Any] = {}
        self._loading = Lock()
        self._vectors = OrderedDict[str, list[float]]()
        self.style = StyleChain(settings, self._threads)

    async def load(self, roles: Iterable[Role]) -> None:
        for role in roles:
            await self._model(role)

    async def parse(self) -> Parse:
        parse: Parse = (await self._model("parser")).parse
        return parse

    async def embed(self, lane: Lane, texts: Sequence[str]) -> list[list[float]]:
        known = {text: self._vectors[text] for text in texts if text in self._vectors}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        vectors = await self._in_parts(lane, "embedder", lambda model, part: model.embed(part), new)
        known.update(zip(new, vectors, strict=True))
        self._vectors.update(known)
        while len(self._vectors) > REMEMBERED:
            self._vectors.popitem(last=False)
        return [known[text] for text in texts]

    async def rerank(self, lane: Lane, claim: str, passages: Sequence[str]) -> list[float]:
        return await self._in_parts(
            lane, "reranker", lambda model, part: model.rerank(claim, part), passages
        )

    async def entail(
        self, lane: Lane, pairs: Sequence[Pair], reader: Reader = "entailer"
    ) -> list[Entailment]:
        return await self._in_parts(lane, reader, lambda model, part: model.entail(part), pairs)

    async def entail_with_state(self, lane: Lane, pair: Pair) -> tuple[Entailment, list[float]]:
        """The larger NLI model's answer, and its hidden state."""
        model: Entailer = await self._model("second_entailer")
        return await self._threads.call(lane, partial(model.entail_with_state, pair))

    def close(self) -> None:
        self._threads.stop(seconds=10)

    async def _in_parts(
        self,
        lane: Lane,
        role: Role,
        call: Callable[[Any, Sequence[Input]], list[Result]],
        inputs: Sequence[Input],
    ) -> list[Result]:
        """One part for each thread at a time, so that a long job lets others in between."""
        if not inputs:
            return []
        model = await self._model(role)
        starts = iter(range(0, len(inputs), model.together))
        parts: dict[int, list[Result]] = {}

        async def work() -> None:
            for start in starts:
                part = inputs[start : start + model.together]
                parts[start] = await self._threads.call(lane, partial(call, model, part))

        at_once = self.settings.threads if model.together == 1 else 1
        await asyncio.gather(*(work() for _ in range(min(at_once, len(inputs)))))
        return [result for start in sorted(parts) for result in parts[start]]

    async def _model(self, role: Role) -> Any:
        if role == "second_entailer" and self.settings.second_nli == self.settings.nli:
            role = "entailer"
        if role not in self._loaded:
            self._require_rested(role)
            await self._threads.call("interactive", partial(self._load, role))
        return self._loaded[role]

    def _require_rested(self, role: Role) -> None:
        until, cause = self.down.get(role, (0, ""))
        if time.monotonic() < until:
            raise ModelDown(cause, role)

    def _load(self, role: Role) -> None:
        with self._loading:
            self._require_rested(role)
            try:
                if role not in self._loaded:
                    self._loaded[role] = loading.load(role, self.settings)
            except SetupError as error:
                if role not in self.down:
                    log.warning("%s", error)
                self.down[role] = time.monotonic() + REST_SECONDS, str(error)
                raise ModelDown(str(error), role) from error
            self.down.pop(role, None)
