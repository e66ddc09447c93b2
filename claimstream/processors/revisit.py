"""revisit: sends the standing claims that new passages bear on back to be checked."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from claimstream.context import Context
from claimstream.memory import documents, revisits, search, statistics
from claimstream.processors.shared.ranking import Ranker
from claimstream.schemas.documents import Passage
from claimstream.schemas.tasks import EvidenceAdded, Task

WITHIN = 0.7
"""The cosine distance beyond which a passage is not even set against a claim."""
PAGE = 4
MOST_RERANKED = 12
"""For one passage, however many claims are stored."""
LONGEST_WAIT = 60


async def revisit(tasks: Sequence[EvidenceAdded], context: Context) -> list[Task]:
    """A task is only a nudge. What has been matched is kept in the database."""
    await _let_indexing_finish(context)
    async with context.database.transaction() as connection:
        mark, passage_ids = await revisits.unmatched(connection)
    due: set[str] = set()
    for passage_id in passage_ids:
        async with context.database.transaction() as connection:
            near = await revisits.near(connection, passage_id, WITHIN)
            # Each reader has a copy of a claim, and one stands for them all.
            near = list({claim.text.lower(): claim for claim in near}.values())
            near = [claim for claim in near if claim.id not in due]
            found = await search.by_id(connection, [passage_id]) if near else []
            # A table's title says too little for the reranker, and asking the table is cheap.
            if near and await statistics.measures_at(connection, [passage_id]):
                due, found = due | {claim.id for claim in near}, []
        for passage in found:
            due |= await _concerned(passage, near, context)
    async with context.database.transaction() as connection:
        await revisits.matched(connection, mark)
        await revisits.queue(connection, await revisits.in_all_wordings(connection, due), mark)
    return []


async def _let_indexing_finish(context: Context) -> None:
    """So that a claim is checked once after a large import, and not after each part of it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT):
            while True:
                async with context.database.transaction() as connection:
                    if not await documents.any_pending(connection):
                        return
                await asyncio.sleep(0.1)


async def _concerned(
    passage: Passage, near: Sequence[revisits.Standing], context: Context
) -> set[str]:
    """Nearest first, until a whole page has none."""
    concerned: set[str] = set()
    for start in range(0, min(len(near), MOST_RERANKED), PAGE):
        before = len(concerned)
        for claim in near[start : start + PAGE]:
            (relevance,) = await Ranker(claim.text, "background", context)([passage.titled])
            if relevance >= claim.bar:
                concerned.add(claim.id)
        if len(concerned) == before:
            break
    return concerned
