"""What the gateway and the MCP server offer beyond checks, built on the stages' own code."""

from collections.abc import Sequence

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.llm.client import ENSEMBLE, LOCAL
from claimstream.memory import search, services
from claimstream.memory.events import Owner
from claimstream.processors.shared import routing
from claimstream.processors.shared.searching import Search, search_round, unavailable
from claimstream.rules.evidence.queries import Query
from claimstream.rules.lookup import trust
from claimstream.schemas.documents import SearchResults, WebResults
from claimstream.schemas.lookups import Agreement, StatedValue
from claimstream.schemas.research import ModelChoice, ModelChoices
from claimstream.search.web import Purse
from claimstream.text.units import convert, unit_named

RELATED_DISTANCE = 0.6


async def search_memory(query: str, limit: int, reader: Owner, context: Context) -> SearchResults:
    (vector,) = await context.models.embed("interactive", [query])
    async with context.database.transaction() as connection:
        return SearchResults(
            passages=await search.passages(connection, query, vector, limit),
            claims=await search.claims(connection, vector, reader, limit, RELATED_DISTANCE),
        )


async def search_web(query: str, limit: int, reader: Owner, context: Context) -> WebResults:
    """One round of research, and then the best of what memory holds."""
    if not context.web.providers:
        raise BadInput("live search is off (CLAIMSTREAM_LIVE_SEARCH)")
    budget = routing.budget("full", context.settings)
    searches = [Search(provider, Query(query)) for provider in context.web.providers]
    purse = Purse("interactive", budget.requests, budget.seconds, reader)
    outcomes = await search_round(searches, purse, context)
    return WebResults(
        passages=(await search_memory(query, limit, reader, context)).passages,
        degraded=unavailable(outcomes),
        trace=[one.step(1) for one in outcomes],
    )


def compute_trust(values: Sequence[StatedValue], unit: str | None) -> Agreement:
    witnesses = [trust.Witness(v.value, _known(v.unit), v.url, v.quote or "") for v in values]
    wanted = _known(unit)
    for one in witnesses:
        to = wanted or witnesses[0].unit
        if convert(one.value, one.unit, to) is None:
            raise BadInput(f"cannot convert {one.unit or 'a count'} to {to or 'a count'}")
    return trust.agree(witnesses, wanted)[0]


def _known(unit: str | None) -> str | None:
    if unit and not unit_named(unit):
        raise BadInput(f"“{unit}” is not a unit that can be converted")
    return unit_named(unit) if unit else None


async def model_choices(context: Context) -> ModelChoices:
    """From the settings alone: no service is asked."""
    llms = context.llms
    async with context.database.transaction() as connection:
        used = await services.tokens_today(connection)

    def choice(name: str, kind: str, members: Sequence[str]) -> ModelChoice:
        return ModelChoice(
            id=name,
            kind=kind,
            default=name == (ENSEMBLE if llms.ensemble else LOCAL),
            leaves_machine=not all(llms.usable[one].is_local for one in members),
            tokens_today=sum(used.get(one, 0) for one in members),
        )

    choices = [choice(LOCAL, "local", []), *(choice(name, "llm", [name]) for name in llms.usable)]
    choices += [choice(ENSEMBLE, "ensemble", llms.ensemble)] if llms.ensemble else []
    return ModelChoices(models=choices, daily_tokens=context.settings.llm_daily_tokens)
