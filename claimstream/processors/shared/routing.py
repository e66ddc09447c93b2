"""Where a claim goes once it has been read: to research, to the LLMs, or to be scored."""

from datetime import UTC, datetime, timedelta

from claimstream.context import Context
from claimstream.memory.checking.checks import StoredCheck
from claimstream.models import linear
from claimstream.rules.calibration import VERDICTS
from claimstream.rules.verdict.explanation import READING_MODELS
from claimstream.rules.verdict.finding import weigh
from claimstream.schemas.dossiers import Dossier, Reach
from claimstream.schemas.tasks import AwaitingLlms, Classified, Doubted, Reasoned, Retrieved, Task
from claimstream.search.web import Budget
from claimstream.settings import Settings

SEARCH_AGAIN = timedelta(hours=6)
BRIEF = Budget(rounds=1, requests=4, seconds=10)


def reach(check: StoredCheck, context: Context) -> Reach | None:
    """Return how far research may go for a check, or None if it may not search.

    The origin decides and not the lane, because a person's batch runs in the background lane.
    """
    if not context.web.providers:
        return None
    if check.origin == "person":
        return "full"
    has_local = any(provider.is_local for provider in context.web.providers)
    return "brief" if context.settings.background_search or has_local else None


def budget(reach: Reach, settings: Settings) -> Budget:
    full = Budget(settings.search_rounds, settings.search_requests, settings.search_seconds)
    return full if reach == "full" else Budget._make(map(min, full, BRIEF))


def doubt(task: Classified, context: Context) -> str | None:
    """Return why the evidence is not enough to decide the claim, or None if it is enough."""
    model = linear.load("verdict", context.settings.weights)
    finding = weigh(task.text, task.dossier.independent(), model)
    if finding.status == "disputed":
        return "the sources conflict"
    if finding.verdict == "unverified":
        return "nothing in memory decides the claim"
    return "the evidence is weak" if finding.confidence < VERDICTS.sure else None


def needs_research(task: Classified, context: Context) -> bool:
    last = task.dossier.research
    done = (
        last is not None
        and not last.degraded
        and last.reach in (task.search, "full")
        and datetime.now(UTC) - last.at < SEARCH_AGAIN
    )
    readable = {*READING_MODELS, "embedder"}.isdisjoint(task.dossier.missing)
    return task.search is not None and readable and not done and doubt(task, context) is not None


def after_reading(task: Retrieved, dossier: Dossier, context: Context) -> Task:
    doubted = task.then(Doubted, dossier=dossier)
    return doubted if needs_research(doubted, context) else after_research(task, dossier)


def after_research(task: Retrieved, dossier: Dossier) -> Task:
    if task.llms:
        return task.then(AwaitingLlms, dossier=dossier)
    return task.then(Reasoned, dossier=dossier.without_candidates())
