"""The models as stages use them: loaded once, called off the event loop, in lanes."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from claimstream.concurrency import map_limited
from claimstream.models.calls import Batcher, ModelThreads, Recent
from claimstream.models.loading import NliRole as NliRole
from claimstream.models.loading import Registry
from claimstream.models.loading import Role as Role
from claimstream.models.protocols import Embedder, Entailer, Reranker
from claimstream.models.style import StyleChain
from claimstream.schemas.readings import Marks, Pair
from claimstream.schemas.tasks import Lane
from claimstream.settings import Settings
from claimstream.text.grammar import Parse

REMEMBERED = 20_000
"""Each model's latest answers. A wire story's copies and an article's next edition ask much the
same again, within some 150 articles."""
REMEMBERED_MARKS = 5_000
"""The reader is asked less often than the others, and each of its answers takes 6 kB."""
CLOSING_SECONDS = 10

Input = TypeVar("Input")
Result = TypeVar("Result")


class Models:
    """Each call raises ModelDown if its model cannot be loaded."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.registry = Registry(settings)
        self.down = self.registry.down
        self._threads = ModelThreads(settings.threads)
        self._recent: defaultdict[Role, Recent[Any, Any]] = defaultdict(lambda: Recent(REMEMBERED))
        self._recent["entailer"] = Recent(REMEMBERED_MARKS)
        self._batchers: dict[tuple[Role, Lane], Batcher] = {}
        self.style = StyleChain(settings, self._threads)

    async def load(self, roles: Iterable[Role]) -> None:
        for role in roles:
            await self.registry.get(role)

    async def parse(self) -> Parse:
        parse: Parse = (await self.registry.get("parser")).parse
        return parse

    async def embed(self, lane: Lane, texts: Sequence[str]) -> list[list[float]]:
        return [vector.tolist() for vector in await self._ask(lane, "embedder", _embed, texts)]

    async def rerank(self, lane: Lane, claim: str, passages: Sequence[str]) -> list[float]:
        return await self._ask(lane, "reranker", _rerank, [(claim, text) for text in passages])

    async def entail(
        self, lane: Lane, pairs: Sequence[Pair], nli_role: NliRole = "entailer"
    ) -> list[Marks]:
        return await self._ask(lane, nli_role, _entail, pairs)

    async def entail_with_state(self, lane: Lane, pair: Pair) -> tuple[Marks, list[float]]:
        """The larger NLI model's answer, and its hidden state."""
        model: Entailer = await self.registry.get("second_entailer")
        return await self._threads.call(lane, partial(model.entail_with_state, pair))

    def close(self) -> None:
        self._threads.stop(CLOSING_SECONDS)
        self.registry.close(CLOSING_SECONDS)

    async def _ask(
        self,
        lane: Lane,
        role: Role,
        call: Callable[[Any, Sequence[Input]], list[Result]],
        inputs: Sequence[Input],
    ) -> list[Result]:
        async def work_out(new: Sequence[Input]) -> list[Result]:
            if not new:
                return []
            model = await self.registry.get(role)

            async def run(part: Sequence[Input]) -> list[Result]:
                return await self._threads.call(lane, partial(call, model, part))

            if model.batch_size > 1:
                batcher = self._batchers.setdefault((role, lane), Batcher(run, model.batch_size))
                return await batcher(new)
            # One input for each thread at a time, so that a long job lets others in between.
            singly = await map_limited(run, [[given] for given in new], self.settings.threads)
            return [result for (result,) in singly]

        return await self._recent[role].get(inputs, work_out)


def _embed(model: Embedder, texts: Sequence[str]) -> list["array[float]"]:
    """Vectors are packed as arrays, since a remembered list would take eight times the room."""
    return [array("f", vector) for vector in model.embed(texts)]


def _rerank(model: Reranker, pairs: Sequence[tuple[str, str]]) -> list[float]:
    return model.rerank(pairs)


def _entail(model: Entailer, pairs: Sequence[Pair]) -> list[Marks]:
    return model.entail(pairs)
