"""The models as stages use them: loaded once, called off the event loop, in lanes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Literal, TypeVar

from claimstream.models.parser import SpacyParser
from claimstream.models.protocols import Embedder, Entailer, Parser, Reranker
from claimstream.models.pytorch import TorchEmbedder, TorchEntailer, TorchReranker
from claimstream.models.style import StyleChain
from claimstream.models.thread import ModelThread
from claimstream.schemas.dossiers import Entailment, Pair
from claimstream.schemas.tasks import Lane
from claimstream.settings import Settings
from claimstream.text.grammar import Parse

Reader = Literal["entailer", "second_entailer"]
Role = Literal["embedder", "reranker", "parser", Reader]
Input = TypeVar("Input")
Result = TypeVar("Result")


class Models:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._thread = ModelThread()
        self.style = StyleChain(settings, self._thread)

    @cached_property
    def embedder(self) -> Embedder:
        return TorchEmbedder(self.settings.embedder)

    @cached_property
    def reranker(self) -> Reranker:
        return TorchReranker(self.settings.reranker)

    @cached_property
    def entailer(self) -> Entailer:
        return TorchEntailer(self.settings.nli)

    @cached_property
    def second_entailer(self) -> Entailer:
        same = self.settings.second_nli == self.settings.nli
        return self.entailer if same else TorchEntailer(self.settings.second_nli)

    @cached_property
    def parser(self) -> Parser:
        return SpacyParser(self.settings.parser)

    async def load(self, roles: Iterable[Role]) -> None:
        for role in roles:
            await self._thread.call("interactive", partial(getattr, self, role))

    async def parse(self) -> Parse:
        await self.load(["parser"])
        return self.parser.parse

    async def embed(self, lane: Lane, texts: Sequence[str]) -> list[list[float]]:
        return await self._in_parts(lane, lambda part: self.embedder.embed(part), texts, 32)

    async def rerank(self, lane: Lane, claim: str, passages: Sequence[str]) -> list[float]:
        return await self._in_parts(lane, lambda p: self.reranker.rerank(claim, p), passages, 20)

    async def entail(
        self, lane: Lane, pairs: Sequence[Pair], reader: Reader = "entailer"
    ) -> list[Entailment]:
        return await self._in_parts(lane, lambda part: getattr(self, reader).entail(part), pairs, 3)

    def close(self) -> None:
        self._thread.stop(seconds=10)

    async def _in_parts(
        self,
        lane: Lane,
        model: Callable[[Sequence[Input]], list[Result]],
        inputs: Sequence[Input],
        size: int,
    ) -> list[Result]:
        """Short calls, because a person who arrives must wait for the one in hand."""
        results: list[Result] = []
        for start in range(0, len(inputs), size):
            results += await self._thread.call(lane, partial(model, inputs[start : start + size]))
        return results
