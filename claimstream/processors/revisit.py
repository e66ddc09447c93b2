"""revisit: sends the watched claims that a new document bears on back to be checked."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from claimstream.context import Context
from claimstream.memory.checking import revisits
from claimstream.memory.checking.revisits import WatchedClaim
from claimstream.memory.evidence import documents, search, statistics, unmatched
from claimstream.processors.shared.ranking import Ranker
from claimstream.rules.verdict import reopening
from claimstream.schemas.documents import Passage
from claimstream.schemas.tasks import EvidenceAdded, Task

WITHIN = 0.7
"""The cosine distance beyond which a passage is not even set against a claim."""
PAGE = 4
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
    near: dict[int, list[WatchedClaim]] = {}
    due: set[str] = set()
    for passage_id in passage_ids:
        async with context.database.transaction() as connection:
            claims = await revisits.near(connection, passage_id, WITHIN)
            # Each reader has a copy of a claim, and one stands for them all.
            claims = list({claim.text.lower(): claim for claim in claims}.values())
            # A table's title says too little for the reranker, and asking the table is cheap.
            if claims and await statistics.measures_at(connection, [passage_id]):
                due |= {claim.id for claim in claims}
            elif claims:
                near[passage_id] = claims[: reopening.MOST_RERANKED]
    relevance = await _relevance(near, reopening.reranking_budget(len(passage_ids)), context)
    due.update(reopening.to_reopen(relevance, len(passage_ids)))
    async with context.database.transaction() as connection:
        await unmatched.finish(connection, document_id, mark)
        await revisits.queue(connection, await revisits.in_all_wordings(connection, due), mark)


async def _relevance(
    near: Mapping[int, Sequence[WatchedClaim]], budget: int, context: Context
) -> dict[str, float]:
    """Return the best relevance of each claim that would read one of the passages, by claim id.

    The nearest pairs are reranked first, until about `budget` of them have been.
    """
    async with context.database.transaction() as connection:
        passages = await search.by_id(connection, list(near))
    relevance: dict[str, float] = {}
    waiting = [(passage, near[passage.passage_id]) for passage in passages]
    while waiting and budget > 0:
        waiting.sort(key=lambda pair: -pair[1][0].distance)
        passage, claims = waiting.pop()
        page, rest = claims[:PAGE], claims[PAGE:]
        budget -= len(page)
        concerned = await _concerned(passage, page, context)
        relevance |= {
            id_: max(score, relevance.get(id_, score)) for id_, score in concerned.items()
        }
        if concerned and rest:
            waiting.append((passage, rest))
    return relevance


async def _concerned(
    passage: Passage, claims: Sequence[WatchedClaim], context: Context
) -> dict[str, float]:
    concerned = {}
    for claim in claims:
        (relevance,) = await Ranker(claim.text, "background", context)([passage.titled])
        if relevance >= claim.least_relevance:
            concerned[claim.id] = relevance
    return concerned
