"""research: a graph that goes out to look, when memory leaves a claim in doubt.

plan ─► search ─► read ─┐
  ▲                     │   until the claim is settled, or the budget or the queries run out
  └─────────────────────┘
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import TypedDict

from pydantic import JsonValue

from claimstream.context import Context
from claimstream.identity import page_key
from claimstream.llm import prompts
from claimstream.llm.client import LlmFailed
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.work import events
from claimstream.processors.claims import graphs, reason, retrieve, routes
from claimstream.processors.claims.live_search import Outcome, Search, search_round, unavailable
from claimstream.rules.evidence import queries
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.dossiers import Research
from claimstream.schemas.research import Diagnostic, Step
from claimstream.schemas.tasks import Doubted, Retrieved, Task
from claimstream.search.provider import Provider, plain
from claimstream.search.web import Budget, RemainingBudget
from claimstream.text.language import foreign_language
from claimstream.text.parsed import ParsedClaim

QUERIES = 2
SHOWN = 3

CANCELLED = "Stopped, because the check was cancelled."


async def _queries_by_llm(task: Retrieved, steps: Sequence[Step], context: Context) -> list[str]:
    """Return the queries that the check's first LLM would try next. Raises LlmFailed."""
    material = {
        "claim": task.text,
        "tried": [step.summary for step in steps if step.action == "search"],
        "found": [reading.titled for reading in task.dossier.independent().readings[:SHOWN]],
    }
    chosen = await context.llms.answer(task.llms[0], prompts.SEARCH, material, QUERIES)
    return list(dict.fromkeys(filter(None, map(plain, chosen.queries))))[:QUERIES]


class State(TypedDict):
    """What the run has done and found so far."""

    task: Retrieved
    """The claim, with its dossier as it was last read."""
    round: int
    remaining: RemainingBudget
    searches: list[Search]
    """The searches planned for this round."""
    outcomes: list[Outcome]
    steps: list[Step]
    diagnostics: list[Diagnostic]
    stop: str | None
    """Why the run ended, or None while it goes on."""


@dataclass(frozen=True)
class Given:
    """What a run is given. No node changes it."""

    context: Context
    check_id: str
    providers: Sequence[Provider]
    budget: Budget
    barred: frozenset[str | None]
    """The articles that made the claim. Text that is submitted must not become evidence."""


async def research(tasks: Sequence[Doubted], context: Context) -> list[Task]:
    return [onward for task in tasks if (onward := await _research(task, context))]


async def _research(task: Doubted, context: Context) -> Task | None:
    assert task.check_id and task.search
    budget = routes.budget(task.search, context.settings)
    async with context.database.transaction() as connection:
        articles = await sightings.articles(connection, task.claim_id)
        check = await checks.load(connection, task.check_id)
        providers = await routes.providers(connection, check, context)
    # Live search may have been turned off while the task waited.
    if not providers:
        return routes.after_research(task, task.dossier)
    barred = frozenset(page_key(article.url) for article in articles) - {None}
    given = Given(context, task.check_id, providers, budget, barred)
    start = State(
        task=task.then(Retrieved),
        round=0,
        remaining=RemainingBudget(task.lane, budget.requests, budget.seconds, check.owner),
        searches=[],
        outcomes=[],
        steps=[],
        diagnostics=[],
        stop=None,
    )
    config = {"recursion_limit": 3 * budget.rounds + 5}
    state = await graph().ainvoke(start, config, context=given)
    done, stop = state["task"], state["stop"]
    assert stop is not None
    if stop == CANCELLED:
        return None
    last_step = Step(round=state["round"], action="stop", summary=stop)
    await _show_progress(done, [last_step], given)
    record = Research(
        reach=task.search,
        at=datetime.now(UTC),
        steps=[*state["steps"], last_step],
        degraded=unavailable(state["outcomes"]),
        diagnostics=state["diagnostics"],
    )
    async with context.database.transaction() as connection:
        await claims.save_research(connection, task.claim_id, record)
    dossier = done.dossier.model_copy()
    dossier.research = record
    return routes.after_research(done, dossier)


@cache
def graph() -> graphs.Graph[State, Given]:
    def unless_stopped(node: graphs.Node[State, Given]) -> graphs.Branch[State, Given]:
        return graphs.Branch(lambda state: None if state["stop"] else node)

    return graphs.build(
        "research",
        State,
        {_plan: unless_stopped(_search), _search: _read, _read: unless_stopped(_plan)},
    )


async def _plan(state: State, given: Given) -> State:
    """Choose the next round's searches, or give the reason to stop."""
    task, number, remaining = state["task"], state["round"] + 1, state["remaining"]
    context = given.context
    if number > given.budget.rounds or remaining.requests <= 0 or remaining.seconds <= 0:
        return state | {"stop": "Stopped, because the budget was spent."}
    async with context.database.transaction() as connection:
        if (await checks.load(connection, given.check_id)).abandoned:
            return state | {"stop": CANCELLED}
    chosen: list[str] = []
    if _llm_chooses_queries(state, context):
        try:
            chosen = await _queries_by_llm(task, state["steps"], context)
        except LlmFailed as failed:
            state = state | {"diagnostics": [*state["diagnostics"], failed.diagnostic]}
        else:
            if not chosen and number > 1:
                return state | {"stop": f"Stopped, because {task.llms[0]} asked for nothing more."}
    claim = ParsedClaim(task.text, await context.models.parse())
    searches = _next_searches(task, claim, number, chosen, state["outcomes"], given)
    if not searches:
        return state | {"stop": "Stopped, with no query or provider left to try."}
    why = f"{task.llms[0]} chose the queries" if chosen else routes.doubt(task, context)
    query = "; ".join(chosen) if chosen else None
    step = Step(round=number, action="plan", summary=f"Searching: {why}.", query=query)
    await _show_progress(task, [step], given)
    return state | {"round": number, "searches": searches, "steps": [*state["steps"], step]}


def _llm_chooses_queries(state: State, context: Context) -> bool:
    """Whether to ask the check's LLM for this round's queries.

    It is not asked again once it has failed, or if it gave no query in the first round, as
    happens with a model that cannot call tools.
    """
    if not (state["task"].llms and context.settings.llm_search) or state["diagnostics"]:
        return False
    return not state["steps"] or bool(state["steps"][0].query)


def _next_searches(
    task: Retrieved,
    claim: ParsedClaim,
    number: int,
    chosen: Sequence[str],
    outcomes: Sequence[Outcome],
    given: Given,
) -> list[Search]:
    """Return round `number`'s searches for the providers that are up. `chosen` is the LLM's."""
    read = task.dossier.independent().readings
    language = foreign_language(task.text, given.context.settings.languages) or "en"
    tried, down = {outcome.search.id for outcome in outcomes}, unavailable(outcomes)
    up = [provider for provider in given.providers if provider.name not in down]
    searches = []
    for provider in up:
        # Wikidata takes three requests, out of the limit that it shares with Wikipedia.
        if provider.kind == "database" and number == 1 and len(up) > 1:
            continue
        planned = queries.queries(provider.kind, claim, language, read)
        # The first untried query of each of these lists is searched for.
        lists = [[Query(text, language)] for text in chosen] if provider.kind != "database" else []
        lists = lists or [planned]
        if provider.kind == "encyclopedia" and number > 1 and not provider.takes_claim:
            lists.append(queries.deeper(read, language))
        if provider.takes_claim:
            lists = [[replace(query, claim=task.text) for query in options] for options in lists]
        for options in lists:
            possible = [Search(provider, query) for query in options]
            searches += [search for search in possible if search.id not in tried][:1]
    return searches


async def _search(state: State, given: Given) -> State:
    """Make the planned searches, and put the pages that they find into memory."""
    task, context = state["task"], given.context
    async with context.database.transaction() as connection:
        await claims.pause_watch(connection, task.claim_id)
    remaining = replace(state["remaining"])  # A copy, because the round spends from it.
    outcomes = await search_round(state["searches"], remaining, context, given.barred)
    steps = [outcome.step(state["round"]) for outcome in outcomes]
    await _show_progress(task, steps, given)
    return state | {
        "remaining": remaining,
        "outcomes": [*state["outcomes"], *outcomes],
        "steps": [*state["steps"], *steps],
    }


async def _read(state: State, given: Given) -> State:
    """Retrieve and read again if memory has changed, and stop if no doubt is left."""
    task, context = state["task"], given.context
    async with context.database.transaction() as connection:
        if not task.mark.older_than(await claims.mark(connection, task.claim_id)):
            await claims.watch(connection, task.claim_id, task.mark.evidence)
            return state
    task = await retrieve.retrieve_one(task, context)
    dossier = await reason.read(task.text, task.claim_date, task.dossier, task.lane, context)
    task = task.then(Retrieved, dossier=dossier)
    doubt = routes.doubt(task, context)
    summary = f"Read memory again: {doubt or 'the evidence now decides the claim'}."
    step = Step(round=state["round"], action="read", summary=summary)
    await _show_progress(task, [step], given)
    stop = None if doubt else "Stopped, with enough evidence."
    return state | {"task": task, "steps": [*state["steps"], step], "stop": stop}


async def _show_progress(task: Retrieved, steps: Sequence[Step], given: Given) -> None:
    """Send each step as an event, if a person is waiting for the check."""
    if task.lane != "interactive":
        return
    async with given.context.database.transaction() as connection:
        for step in steps:
            progress: dict[str, JsonValue] = {
                "state": "running",
                "stage": "research",
                "claim_id": task.claim_id,
                "step": step.model_dump(mode="json"),
            }
            await events.append(connection, given.check_id, "check.progress", progress)
