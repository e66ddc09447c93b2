"""research: a graph that goes out to look, when memory leaves a claim in doubt.

plan ─► search ─► read ─┐
  ▲                     │   until the claim is settled, or the budget or the queries run out
  └─────────────────────┘
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypedDict

from claimstream.context import Context
from claimstream.identity import page_key
from claimstream.llm.client import LlmFailed
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.work import events
from claimstream.processors import reason, retrieve
from claimstream.processors.shared import graphs, routing, steering
from claimstream.processors.shared.searching import Outcome, Search, search_round, unavailable
from claimstream.rules.evidence import queries
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.dossiers import Research
from claimstream.schemas.research import Diagnostic, Step
from claimstream.schemas.tasks import Doubted, Retrieved, Task
from claimstream.search.web import Budget, RemainingBudget
from claimstream.text.language import foreign_language
from claimstream.text.parsed import ParsedClaim

CANCELLED = "Stopped, because the check was cancelled."


class State(TypedDict, total=False):
    task: Retrieved
    round: int
    searches: list[Search]
    stop: str


@dataclass(frozen=True)
class ResearchRun:
    context: Context
    check_id: str
    budget: Budget
    remaining: RemainingBudget
    barred: set[str | None]
    """The articles that made the claim. Text that is submitted must not become evidence."""
    outcomes: list[Outcome] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    async def tell(self, task: Retrieved, *steps: Step) -> None:
        self.steps.extend(steps)
        async with self.context.database.transaction() as connection:
            for step in steps if task.lane == "interactive" else ():
                about = {"state": "running", "stage": "research", "claim_id": task.claim_id}
                progress = about | {"step": step.model_dump(mode="json")}
                await events.append(connection, self.check_id, "check.progress", {**progress})


async def research(tasks: Sequence[Doubted], context: Context) -> list[Task]:
    return [onward for task in tasks if (onward := await _research(task, context))]


async def _research(task: Doubted, context: Context) -> Task | None:
    assert task.check_id and task.search
    budget = routing.budget(task.search, context.settings)
    async with context.database.transaction() as connection:
        articles = await sightings.articles(connection, task.claim_id)
        check = await checks.load(connection, task.check_id)
    barred = {page_key(article.url) for article in articles} - {None}
    remaining = RemainingBudget(task.lane, budget.requests, budget.seconds, check.owner)
    run = ResearchRun(context, task.check_id, budget, remaining, barred)
    start = State(task=task.then(Retrieved), round=0)
    steps = {"recursion_limit": 3 * budget.rounds + 5}
    state = await graph().ainvoke(start, steps, context=run)
    done: Retrieved = state["task"]
    if state["stop"] == CANCELLED:
        return None
    await run.tell(done, Step(round=state["round"], action="stop", summary=state["stop"]))
    record = Research(
        reach=task.search,
        at=datetime.now(UTC),
        steps=run.steps,
        degraded=unavailable(run.outcomes),
        diagnostics=run.diagnostics,
    )
    async with context.database.transaction() as connection:
        await claims.save_research(connection, task.claim_id, record)
    return routing.after_research(done, done.dossier.model_copy(update={"research": record}))


@cache
def graph() -> Any:
    def unless_stopped(node: graphs.Node) -> graphs.Branch:
        return graphs.Branch(lambda state, _: None if "stop" in state else node)

    return graphs.build(
        "research",
        State,
        {_plan: unless_stopped(_search), _search: _read, _read: unless_stopped(_plan)},
    )


async def _plan(state: State, run: ResearchRun) -> State:
    task, number = state["task"], state["round"] + 1
    remaining, context = run.remaining, run.context
    if number > run.budget.rounds or remaining.requests <= 0 or remaining.seconds <= 0:
        return State(stop="Stopped, because the budget was spent.")
    async with context.database.transaction() as connection:
        if (await checks.load(connection, run.check_id)).abandoned:
            return State(stop=CANCELLED)
    chosen = await _steered(task, run)
    if chosen == [] and number > 1:
        return State(stop=f"Stopped, because {task.llms[0]} asked for nothing more.")
    claim = ParsedClaim(task.text, await context.models.parse())
    searches = _searches(task, claim, number, chosen or [], run)
    if not searches:
        return State(stop="Stopped, with no query or provider left to try.")
    why = f"{task.llms[0]} chose the queries" if chosen else routing.doubt(task, context)
    query = "; ".join(chosen) if chosen else None
    await run.tell(
        task, Step(round=number, action="plan", summary=f"Searching: {why}.", query=query)
    )
    return State(round=number, searches=searches)


async def _steered(task: Retrieved, run: ResearchRun) -> list[str] | None:
    """The LLM's queries, or None if the choice is ours. One that cannot call tools gives none."""
    context = run.context
    if not (task.llms and context.settings.llm_search) or run.diagnostics:
        return None
    if run.steps and not run.steps[0].query:
        return None
    try:
        return await steering.queries(task, run.steps, context)
    except LlmFailed as failed:
        run.diagnostics.append(failed.diagnostic)
        return None


def _searches(
    task: Retrieved, claim: ParsedClaim, number: int, chosen: list[str], run: ResearchRun
) -> list[Search]:
    """The next query for each provider that is up."""
    context, read = run.context, task.dossier.independent().readings
    language = foreign_language(task.text, context.settings.languages) or "en"
    tried = {one.search.id for one in run.outcomes}
    up = [one for one in context.web.providers if one.name not in unavailable(run.outcomes)]
    if task.search != "full" and not context.settings.background_search:
        up = [provider for provider in up if provider.is_local]
    searches = []
    for provider in up:
        # Wikidata takes three requests, out of the limit that it shares with Wikipedia.
        if provider.kind == "database" and number == 1 and len(up) > 1:
            continue
        planned = queries.queries(provider.kind, claim, language, read)
        lists = [[Query(one, language)] for one in chosen] if provider.kind != "database" else []
        lists = lists or [planned]
        if provider.kind == "encyclopedia" and number > 1 and not provider.takes_claim:
            lists.append(queries.deeper(read, language))
        if provider.takes_claim:
            lists = [[replace(query, claim=task.text) for query in options] for options in lists]
        for options in lists:
            untried = [s for one in options if (s := Search(provider, one)).id not in tried]
            searches += untried[:1]
    return searches


async def _search(state: State, run: ResearchRun) -> State:
    task = state["task"]
    context = run.context
    async with context.database.transaction() as connection:
        await claims.pause_watch(connection, task.claim_id)
    outcomes = await search_round(state["searches"], run.remaining, context, run.barred)
    run.outcomes.extend(outcomes)
    await run.tell(task, *(one.step(state["round"]) for one in outcomes))
    return State()


async def _read(state: State, run: ResearchRun) -> State:
    task = state["task"]
    context = run.context
    async with context.database.transaction() as connection:
        if not task.mark.older_than(await claims.mark(connection, task.claim_id)):
            await claims.watch(connection, task.claim_id, task.mark.evidence)
            return State()
    task = await retrieve.gather(task, context)
    dossier = await reason.read(task.text, task.claim_date, task.dossier, task.lane, context)
    task = task.then(Retrieved, dossier=dossier)
    doubt = routing.doubt(task, context)
    summary = f"Read memory again: {doubt or 'the evidence now decides the claim'}."
    await run.tell(task, Step(round=state["round"], action="read", summary=summary))
    return State(task=task) if doubt else State(task=task, stop="Stopped, with enough evidence.")
