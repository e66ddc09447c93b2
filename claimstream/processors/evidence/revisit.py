"""revisit: sends the watched claims that a new document bears on back to be checked."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from claimstream.context import Context
from claimstream.memory.checking import revisits
from claimstream.memory.evidence import documents, search, statistics, unmatched
from claimstream.memory.postgres.database import Connection
from claimstream.processors.claims.relevance import Ranker
from claimstream.rules.verdict import reopening
from claimstream.rules.verdict.reopening import Neighbour
from claimstream.schemas.documents import Passage
from claimstream.schemas.tasks import EvidenceAdded, Task

WITHIN = 0.7
"""The cosine distance beyond which a claim is not near a passage in meaning."""
INDEXED = 200
"""How many of a passage's nearest claims the vector index gives."""
FARTHEST = 20
"""If the passage may bear on any of so many last ones of those, every claim is compared."""
LONGEST_WAIT = 60


async def revisit(tasks: Sequence[EvidenceAdded], context: Context) -> list[Task]:
    """A task with no document hands out one for each new document, which any worker may take."""
    for task in tasks:
        if task.document_id:
            await _match(task.document_id, context)
    if any(task.document_id is None for task in tasks):
        await _let_indexing_finish(context)
        async with context.database.transaction() as connection:
            await unmatched.hand_out(connection)
    return []


async def _let_indexing_finish(context: Context) -> None:
    """Wait for indexing, so that a large import has a claim checked once and not for each part."""
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT):
            while True:
                async with context.database.transaction() as connection:
                    if not await documents.any_pending(connection):
                        return
                await asyncio.sleep(0.1)


async def _match(document_id: str, context: Context) -> None:
    async with context.database.transaction() as connection:
        found = await unmatched.passages_of(connection, document_id)
        if found is None:
            return
        mark, passage_ids = found
        passages = await search.by_id(connection, passage_ids)
        measures = await statistics.measures_at(connection, passage_ids)
    neighbours: list[Neighbour] = []
    near_a_table: set[str] = set()
    for passage in passages:
        async with context.database.transaction() as connection:
            near = await _neighbours(connection, passage)
        # A table's title says too little for the reranker, and asking the table is cheap.
        if passage.passage_id in measures:
            near_a_table |= {neighbour.claim_id for neighbour in near}
        else:
            neighbours += reopening.worth_keeping(near)
    relevance = {
        pair: (await Ranker(pair.claim, "background", context)([pair.passage]))[0]
        for pair in reopening.to_rerank(neighbours)
    }
    now, later = reopening.to_reopen(neighbours, relevance, len(passages))
    async with context.database.transaction() as connection:
        await unmatched.finish(connection, document_id, mark)
        due = await revisits.in_all_wordings(connection, now | near_a_table)
        waiting = await revisits.in_all_wordings(connection, later)
        await revisits.queue(connection, due, mark, waiting=waiting)


async def _neighbours(connection: Connection, passage: Passage) -> list[Neighbour]:
    """Return the watched claims near a passage in meaning or in words, nearest first.

    The index gives only so many. If the passage may bear on the farthest of them, there may be
    more beyond, and every claim is compared.
    """
    by_place = await revisits.near(connection, passage, WITHIN, INDEXED)
    if any(near.may_bear for place, near in by_place.items() if place > INDEXED - FARTHEST):
        by_place = await revisits.near(connection, passage, WITHIN, None)
    alike = [near for near in await revisits.sharing_words(connection, passage) if near.may_bear]
    # Each reader has a copy of a claim, and the one that asks least of a passage stands for all.
    copies = sorted([*by_place.values(), *alike], key=lambda near: -near.least_relevance)
    distinct = {near.claim.lower(): near for near in copies}
    return sorted(distinct.values(), key=lambda near: near.distance)
