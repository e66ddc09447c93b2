"""How relevant passages are to a claim: by the reranker, else an LLM, else the fused order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.llm import prompts
from claimstream.llm.client import LlmFailed
from claimstream.rules.evidence.selection import FIRST_RERANKED, READ, by_place, has_tailed_off
from claimstream.schemas.tasks import Lane


@dataclass(frozen=True)
class Ranker:
    claim: str
    lane: Lane
    context: Context
    llms: Sequence[str] = ()
    missing: set[str] = field(default_factory=set)

    async def __call__(self, texts: Sequence[str]) -> list[float]:
        try:
            return await self.context.models.rerank(self.lane, self.claim, texts)
        except ModelDown as down:
            self.missing.add(down.role)
        return by_place(self.claim, texts, await self._order(texts))

    async def until_tailed_off(self, texts: Sequence[str]) -> list[float]:
        """Score the first texts, and the rest too unless relevance has tailed off by then."""
        with suppress(ModelDown):
            first = await self.context.models.rerank(self.lane, self.claim, texts[:FIRST_RERANKED])
            return first if has_tailed_off(first) else first + await self(texts[FIRST_RERANKED:])
        return await self(texts)

    async def _order(self, texts: Sequence[str]) -> Sequence[int]:
        llms = self.context.llms
        for llm in self.llms[:1]:
            room = llms.characters(llm) // len(texts)
            passages = [{"passage": n, "text": text[:room]} for n, text in enumerate(texts, 1)]
            with suppress(LlmFailed):
                material = {"claim": self.claim, "passages": passages}
                found = await llms.answer(llm, prompts.RANK, material, READ)
                return [ranked.passage - 1 for ranked in found.ranking]
        return range(len(texts))
