"""Finds the statistical series that a claim may be about, and has the rules answer from them."""

import asyncio
from dataclasses import replace
from datetime import UTC, date, datetime

from claimstream.context import Context
from claimstream.memory.evidence import search, statistics
from claimstream.memory.evidence.search import Vector
from claimstream.rules.statistics import answer, matching, places, terms
from claimstream.rules.statistics.answer import Found
from claimstream.schemas.dossiers import TableReading
from claimstream.text.parsed import ParsedClaim

MEASURES = 24


async def consult(
    text: str, about: date | None, vector: Vector, context: Context, setting: str = ""
) -> TableReading | None:
    """Return what the statistical tables say of the claim, if anything. Raises ModelDown.

    `setting` is the text of the articles that made it.
    """
    if not await has_tables(context):
        return None
    parse, today = await context.models.parse(), datetime.now(UTC).date()
    claim = await asyncio.to_thread(ParsedClaim, text, parse)
    found = await find(claim, vector, context, with_all_places=answer.needs_all_places(claim))
    return await asyncio.to_thread(answer.answer, claim, about, today, found, parse, setting)


async def has_tables(context: Context) -> bool:
    async with context.database.autocommit() as connection:
        return not await search.is_empty(connection, "statistics")


async def find(
    claim: ParsedClaim, vector: Vector, context: Context, *, with_all_places: bool = False
) -> list[Found]:
    # With the glossary's names, "jobless" finds a table of unemployment by its words too.
    meanings = [meaning for term in terms.glossary_terms(claim.text) for meaning in term.meanings]
    query = " ".join([claim.text, *meanings]).replace("_", " ")
    async with context.database.transaction() as connection:
        passages = await search.passages(connection, query, vector, MEASURES, "statistics")
        measures = await statistics.measures_at(connection, [p.passage_id for p in passages])
        near = [key for key, measure in measures.items() if matching.is_near(claim, measure)]
        named = None if with_all_places else {m.key for m in places.possible(claim.text)}
        series = await statistics.series_at(connection, near, named)
    return [
        Found(replace(measures[passage.passage_id], series=series[passage.passage_id]), passage)
        for passage in passages
        if passage.passage_id in series
    ]
