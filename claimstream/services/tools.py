"""What the gateway and the MCP server offer beyond checks, built on the stages' own code."""

from collections.abc import Sequence

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.llm.client import ENSEMBLE, LOCAL
from claimstream.memory.checking import claim_search
from claimstream.memory.evidence import search, stories
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import rate_limits
from claimstream.memory.work.events import Owner
from claimstream.processors.claims import routes
from claimstream.processors.claims.live_search import Search, search_round, unavailable
from claimstream.rules.evidence.queries import Query
from claimstream.rules.lookup import trust
from claimstream.schemas.documents import Passage, SearchResults, Shelf, WebResults
from claimstream.schemas.lookups import Agreement, StatedValue
from claimstream.schemas.research import ModelChoice, ModelChoices
from claimstream.search.web import RemainingBudget
from claimstream.text.numbers.units import convert, unit_named
from claimstream.text.words import coverage

RELATED_DISTANCE = 0.6
NEAR_COSINE = 0.35
ENOUGH_WORDS = 0.5
"""A passage matches a search if it is this near in meaning, or has this share of its words."""
MOST_STORIES = 5


async def search_memory(query: str, limit: int, viewer: Owner, context: Context) -> SearchResults:
    """Return the passages, tables, claims and stories that match in words or in meaning."""
    (vector,) = await context.models.embed("interactive", [query])
    async with context.database.transaction() as connection:
        stems = await claim_search.stems(connection, query)
        passages = await _matching(connection, query, vector, "evidence")
        measures = await _matching(connection, query, vector, "statistics")
        tables = {measure.document_id: measure for measure in reversed(measures)}
        claims = await claim_search.verdicts_by_words(connection, query, viewer, limit)
        claims += await claim_search.verdicts_by_meaning(
            connection, vector, viewer, limit, RELATED_DISTANCE
        )
        ids = [] if viewer.private else [passage.document_id for passage in passages]
        story_ids = (await stories.of_documents(connection, ids))[:MOST_STORIES]
        return SearchResults(
            passages=passages[:limit],
            tables=[one for one in measures if one is tables[one.document_id]][:limit],
            claims=list({verdict.claim_id: verdict for verdict in claims}.values())[:limit],
            stories=[
                story for name in story_ids if (story := await stories.find(connection, name))
            ],
            stems=stems,
        )


async def _matching(
    connection: Connection, query: str, vector: search.Vector, shelf: Shelf
) -> list[Passage]:
    found = await search.passages(connection, query, vector, search.DEPTH, shelf)
    cosines = await search.cosines(connection, vector, [passage.passage_id for passage in found])
    return [
        passage
        for passage in found
        if cosines.get(passage.passage_id, 0) >= NEAR_COSINE
        or coverage(query, passage.titled) >= ENOUGH_WORDS
    ]


async def search_web(query: str, limit: int, viewer: Owner, context: Context) -> WebResults:
    """Search each provider once, and then return the best passages that memory holds."""
    async with context.database.transaction() as connection:
        providers = await context.providers(connection)
    if not providers:
        raise BadInput("live search is off (CLAIMSTREAM_LIVE_SEARCH)")
    budget = routes.budget("full", context.settings)
    searches = [Search(provider, Query(query)) for provider in providers]
    remaining = RemainingBudget("interactive", budget.requests, budget.seconds, viewer)
    outcomes = await search_round(searches, remaining, context)
    return WebResults(
        passages=(await search_memory(query, limit, viewer, context)).passages,
        degraded=unavailable(outcomes),
        trace=[outcome.step(1) for outcome in outcomes],
    )


def compute_trust(values: Sequence[StatedValue], unit: str | None) -> Agreement:
    witnesses = [trust.Witness(v.value, _known(v.unit), v.url, v.quote or "") for v in values]
    wanted = _known(unit)
    for witness in witnesses:
        to = wanted or witnesses[0].unit
        if convert(witness.value, witness.unit, to) is None:
            raise BadInput(f"cannot convert {witness.unit or 'a count'} to {to or 'a count'}")
    return trust.agree(witnesses, wanted)[0]


def _known(unit: str | None) -> str | None:
    if unit and not unit_named(unit):
        raise BadInput(f"“{unit}” is not a unit that can be converted")
    return unit_named(unit) if unit else None


async def model_choices(viewer: Owner, context: Context) -> ModelChoices:
    """List the models that a check may ask for, from the settings and without calling any LLM."""
    llms = context.llms
    async with context.database.transaction() as connection:
        used = await rate_limits.tokens_today(connection)

    def choice(name: str, kind: str, members: Sequence[str]) -> ModelChoice:
        return ModelChoice(
            id=name,
            kind=kind,
            default=name == llms.default_for(viewer),
            leaves_machine=not all(llms.usable[llm].is_local for llm in members),
            tokens_today=sum(used.get(llm, 0) for llm in members),
        )

    choices = [choice(LOCAL, "local", []), *(choice(name, "llm", [name]) for name in llms.usable)]
    choices += [choice(ENSEMBLE, "ensemble", llms.ensemble)] if llms.ensemble else []
    return ModelChoices(models=choices, daily_tokens=context.settings.llm_daily_tokens)
