"""Where a claim goes once it has been read: to research, to the LLMs, or to be scored."""

from datetime import UTC, datetime, timedelta

from claimstream.context import Context
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work.events import Owner
from claimstream.models import linear
from claimstream.rules.calibration import VERDICTS
from claimstream.rules.verdict.explanation import READING_MODELS
from claimstream.rules.verdict.finding import decide
from claimstream.schemas.dossiers import Dossier, Reach
from claimstream.schemas.tasks import AwaitingLlms, Classified, Doubted, Reasoned, Retrieved, Task
from claimstream.search.provider import Provider
from claimstream.search.web import Budget
from claimstream.settings import Settings

SEARCH_AGAIN = timedelta(hours=6)
BRIEF = Budget(rounds=1, requests=4, seconds=10)


def may_search(owner: Owner, asked: bool | None) -> bool:
    """Whether someone's words may go to live search. Private ones go only if their owner asks."""
    return not owner.private if asked is None else asked


async def providers(connection: Connection, check: StoredCheck, context: Context) -> list[Provider]:
    """Return the providers that may be asked about a check's claims.

    The origin decides and not the lane, because a person's batch runs in the background lane.
    """
    if not may_search(check.owner, check.search):
        return []
    may_leave = check.origin == "person" or context.settings.background_search
    turned_on = await context.providers(connection)
    return [provider for provider in turned_on if may_leave or provider.is_local]


async def reach(connection: Connection, check: StoredCheck, context: Context) -> Reach | None:
    """Return how far research may go for a check, or None if it may not search."""
    if not await providers(connection, check, context):
        return None
    return "full" if check.origin == "person" else "brief"


def budget(reach: Reach, settings: Settings) -> Budget:
    full = Budget(settings.search_rounds, settings.search_requests, settings.search_seconds)
    return full if reach == "full" else Budget._make(map(min, full, BRIEF))


def doubt(task: Classified, context: Context) -> str | None:
    """Return why the evidence is not enough to decide the claim, or None if it is enough."""
    model = linear.load("verdict", context.settings.weights)
    finding = decide(task.text, task.dossier.independent(), model)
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
