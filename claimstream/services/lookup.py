"""Looks a value up: reads memory, and searches with ever looser queries while trust is low."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from claimstream.context import Context
from claimstream.memory.evidence import documents, search
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.processors.claims import retrieve, routes
from claimstream.processors.claims.live_search import Outcome, Search, search_round, unavailable
from claimstream.rules.evidence.queries import Query, is_opening
from claimstream.rules.lookup import attributes, trust, values
from claimstream.rules.lookup.attributes import Attribute
from claimstream.rules.statistics import answer
from claimstream.schemas.documents import Document
from claimstream.schemas.lookups import Agreement, Extraction, Lookup, LookupRequest, LookupSource
from claimstream.schemas.research import Step
from claimstream.search.provider import Provider
from claimstream.search.web import RemainingBudget
from claimstream.text.entities import mentions
from claimstream.text.grammar import Parse
from claimstream.text.numbers.units import convert
from claimstream.text.parsed import ParsedClaim

TRUSTED = 0.7
DOCUMENTS = 30
CHARACTERS = 40_000


async def lookup(request: LookupRequest, context: Context, owner: Owner = OPERATOR) -> Lookup:
    entity, attribute = request.entity, attributes.parse(request.attribute)
    budget = routes.budget("full", context.settings)
    remaining = RemainingBudget("interactive", budget.requests, budget.seconds, owner)
    outcomes: list[Outcome] = []
    trace: list[Step] = []
    async with context.database.transaction() as connection:
        may_search = routes.may_search(owner, request.search)
        providers = await context.providers(connection) if may_search else []
    parse = await context.models.parse()
    read = await _gather(entity, attribute, context)
    cells, doubted = await _from_tables(entity, attribute, context)
    agreement, sources = await asyncio.to_thread(weigh, entity, attribute, read, parse, cells)
    for number in range(1, budget.rounds + 1):
        searches = list(_searches(entity, attribute, read, outcomes, providers))
        if (
            agreement.trust_score >= TRUSTED
            or not searches
            or min(remaining.requests, remaining.seconds) <= 0
        ):
            break
        newest = await search_round(searches, remaining, context)
        outcomes += newest
        read = await _gather(entity, attribute, context)
        agreement, sources = await asyncio.to_thread(weigh, entity, attribute, read, parse, cells)
        read_step = Step(round=number, action="read", summary=_explain(agreement, sources))
        trace += [*(outcome.step(number) for outcome in newest), read_step]
    degraded = unavailable(outcomes)
    explanation = _explain(agreement, sources)
    for title in dict.fromkeys(one.title for one in sources if one.document_id in doubted):
        explanation += f" The definition in “{title}” may not be the usual one."
    if degraded:
        explanation += f" Could not search {', '.join(degraded)}."
    return Lookup(
        **dict(agreement),
        entity=request.entity,
        attribute=request.attribute,
        explanation=explanation,
        sources=sources,
        degraded=degraded,
        trace=trace,
    )


def weigh(
    entity: str,
    attribute: Attribute,
    read: Sequence[Document],
    parse: Parse,
    cells: Sequence[tuple[Document, Extraction]] = (),
) -> tuple[Agreement, list[LookupSource]]:
    """Extract a value from each document, and return what they and the table cells agree on."""
    found = list(cells) + [
        (document, value)
        for document in read
        if (
            value := values.extract(
                entity, attribute, document.title, document.text[:CHARACTERS], parse
            )
        )
    ]
    witnesses = [
        trust.Witness(
            value=extraction.value,
            unit=extraction.unit,
            url=page.url,
            quote=extraction.quote,
            rounding=extraction.rounding,
            explicit=extraction.explicit,
            document_id=page.id,
            converted=extraction.converted,
        )
        for page, extraction in found
    ]
    agreement, agreeing = trust.agree(witnesses, attribute.unit)
    sources = [
        LookupSource(**dict(page) | dict(extraction), document_id=page.id, agrees=agrees)
        for (page, extraction), agrees in zip(found, agreeing, strict=True)
    ]
    return agreement, sorted(sources, key=lambda source: not source.agrees)


async def _from_tables(
    entity: str, attribute: Attribute, context: Context
) -> tuple[list[tuple[Document, Extraction]], set[str]]:
    """Return each table's value, and the ids of the tables that only support claims."""
    if not await retrieve.has_tables(context):
        return [], set()
    asked = ParsedClaim(f"{attribute.name} of {entity}", await context.models.parse())
    (vector,) = await context.models.embed("interactive", [asked.text])
    today, cells, doubted = datetime.now(UTC).date(), {}, set()
    for found in await retrieve.find_series(asked, vector, context):
        value = answer.value_in(asked, found.measure, today)
        if value and (not attribute.unit or convert(1, value.unit, attribute.unit)):
            table = Document(**dict(found.passage), id=found.passage.document_id)
            cells[value.unit, table.id] = table, value
            if found.measure.supports_only:
                doubted.add(table.id)
    return list(cells.values()), doubted


async def _gather(entity: str, attribute: Attribute, context: Context) -> list[Document]:
    """Return the documents in memory that best match the entity and the attribute.

    They are read whole, since a table of specifications names its subject only once.
    """
    query = f"{entity} {attribute.name}"
    (vector,) = await context.models.embed("interactive", [query])
    async with context.database.transaction() as connection:
        found = await search.passages(connection, query, vector, 2 * search.DEPTH)
        pages = list({passage.document_id: passage for passage in found}.values())[:DOCUMENTS]
        texts = await documents.texts(connection, [page.document_id for page in pages])
    return [
        Document(**dict(page) | {"id": page.document_id, "text": texts[page.document_id]})
        for page in pages
        if page.document_id in texts
    ]


def _searches(
    entity: str,
    attribute: Attribute,
    read: Sequence[Document],
    outcomes: Sequence[Outcome],
    providers: Sequence[Provider],
) -> Iterator[Search]:
    """Yield the next untried search for each provider that is up."""
    tried, down = {outcome.search.id for outcome in outcomes}, unavailable(outcomes)
    name, both = Query(entity), Query(f"{entity} {attribute.name}")
    own_pages = [
        Query(page.title, page=page.id)
        for page in read
        if is_opening(page.id) and any(m.likeness == "same" for m in mentions(entity, page.title))
    ]
    plans = {
        "encyclopedia": [name, *own_pages[:1], both],
        "database": [name],
        "news": [both],
        "web": [both, Query(f"{entity} specifications facts"), name],
    }
    for provider in providers:
        if provider.name not in (*down, "google_fact_check"):
            planned = [Search(provider, query) for query in plans[provider.kind]]
            yield from [option for option in planned if option.id not in tried][:1]


def _explain(agreement: Agreement, sources: Sequence[LookupSource]) -> str:
    count, against = agreement.independent_sources, sum(not source.agrees for source in sources)
    if not count:
        return "No source that was read gives this value."
    summary = (
        "Only one source gives this value" if count == 1 else f"{count} independent sources agree"
    )
    return f"{summary}, and {against} of the pages gave another." if against else f"{summary}."
