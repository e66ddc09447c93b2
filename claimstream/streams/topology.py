"""The table from which both runners work: what each stage reads, and what it emits."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.models.service import Role
from claimstream.processors.articles.compare import compare
from claimstream.processors.articles.extract import extract
from claimstream.processors.claims.classify import classify
from claimstream.processors.claims.judge import judge
from claimstream.processors.claims.reason import reason
from claimstream.processors.claims.research import research
from claimstream.processors.claims.retrieve import retrieve
from claimstream.processors.claims.score import score
from claimstream.processors.evidence.index import index
from claimstream.processors.evidence.revisit import revisit
from claimstream.processors.intake import intake
from claimstream.schemas import topics
from claimstream.schemas.tasks import (
    Arrival,
    ArticleTask,
    AwaitingLlms,
    ClaimTask,
    Classified,
    CompareTask,
    DocumentTask,
    Doubted,
    EvidenceAdded,
    Reasoned,
    Retrieved,
    Task,
)


@dataclass(frozen=True)
class Stage:
    name: str
    handle: Callable[[Sequence[Any], Context], Awaitable[list[Task]]]
    reads: type[Task]
    emits: tuple[type[Task], ...]
    """The tasks that it returns, or queues through the outbox. Each goes to its own topic."""
    models: tuple[Role, ...] = ()
    batch: int = 1
    at_once: tuple[int, int] = (1, 1)
    """Batches in hand in each lane. With several, the models stay busy while one waits."""

    def concurrency(self, topic: str) -> int:
        return self.at_once[topic.endswith(".background")]

    @property
    def topics(self) -> tuple[str, ...]:
        """The stage's topics. Each has its own consumer, so that no lane waits for another."""
        if self.reads is Arrival:
            return (topics.ARTICLES, topics.CLAIMS)
        return tuple(self.reads.topic(lane) for lane in self.reads.lanes)


_READING_MODELS: tuple[Role, ...] = ("parser", "entailer", "second_entailer")

TOPOLOGY = (
    Stage("intake", intake, reads=Arrival, emits=(ArticleTask, ClaimTask, DocumentTask), batch=32),
    Stage(
        "extract",
        extract,
        reads=ArticleTask,
        emits=(CompareTask, ClaimTask, DocumentTask, EvidenceAdded),
        models=("embedder", "parser"),
        at_once=(8, 1),
    ),
    Stage(
        "compare",
        compare,
        reads=CompareTask,
        emits=(ClaimTask, CompareTask),
        models=("embedder", "parser", "entailer"),
        at_once=(8, 1),
    ),
    Stage(
        "classify",
        classify,
        reads=ClaimTask,
        emits=(Classified, AwaitingLlms, Reasoned),
        models=("embedder",),
        at_once=(4, 2),
    ),
    Stage(
        "retrieve",
        retrieve,
        reads=Classified,
        emits=(Retrieved,),
        models=("embedder", "reranker"),
        at_once=(4, 2),
    ),
    Stage(
        "reason",
        reason,
        reads=Retrieved,
        emits=(Doubted, AwaitingLlms, Reasoned),
        models=_READING_MODELS,
        at_once=(4, 4),
    ),
    Stage(
        "research",
        research,
        reads=Doubted,
        emits=(AwaitingLlms, Reasoned, DocumentTask, EvidenceAdded),
        models=("embedder", "reranker", *_READING_MODELS),
        at_once=(32, 4),
    ),
    Stage(
        "judge",
        judge,
        reads=AwaitingLlms,
        emits=(Reasoned,),
        models=_READING_MODELS,
        at_once=(16, 2),
    ),
    Stage("score", score, reads=Reasoned, emits=(Classified, ClaimTask), at_once=(4, 2)),
    Stage(
        "index",
        index,
        reads=DocumentTask,
        emits=(DocumentTask, EvidenceAdded, CompareTask, ClaimTask),
        models=("embedder",),
        batch=32,
        at_once=(1, 2),
    ),
    Stage(
        "revisit",
        revisit,
        reads=EvidenceAdded,
        emits=(EvidenceAdded, ClaimTask),
        models=("reranker",),
        batch=32,
        at_once=(1, 2),
    ),
)
TOPICS = {topic: stage for stage in TOPOLOGY for topic in stage.topics}


def stages_named(names: Sequence[str]) -> list[Stage]:
    known = {stage.name: stage for stage in TOPOLOGY}
    try:
        return [known[name] for name in dict.fromkeys(names)]
    except KeyError as unknown:
        raise BadInput(f"there is no stage {unknown}: choose from {', '.join(known)}") from None
