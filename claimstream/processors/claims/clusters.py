"""Stores a claim's vector, and joins it to other wordings of the same fact."""

import asyncio
from contextlib import suppress

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.memory.checking import claim_clusters
from claimstream.memory.evidence import search, stories
from claimstream.memory.postgres import installation
from claimstream.memory.postgres.database import Connection
from claimstream.rules.stories.wordings import regrouping
from claimstream.rules.verdict.clusters import WITHIN, are_same_claim


async def assign_cluster(
    connection: Connection, claim_id: str, text: str, vector: search.Vector, context: Context
) -> None:
    if not vector or await claim_clusters.has_embedding(connection, claim_id):
        return
    await installation.adopt_embedder(connection, context.settings.embedder, len(vector))
    near = await claim_clusters.nearest(connection, claim_id, vector, WITHIN)
    cluster = None
    with suppress(ModelDown):
        parse = await context.models.parse()
        same = (cluster for other, cluster in near if are_same_claim(text, other, parse))
        cluster = await asyncio.to_thread(next, same, None) if near else None
    await claim_clusters.save_embedding(connection, claim_id, vector, cluster)


async def join_wordings(story_id: str, check_id: str, context: Context) -> None:
    """Give each claim of an article one row with the story's other wordings of it."""
    async with context.database.transaction() as connection:
        wordings = await stories.wordings(connection, story_id, check_id)
        own = [wording for wording in wordings if wording.check_id == check_id]
        cosines = await claim_clusters.cosines(
            connection,
            [wording.claim_id for wording in own],
            [wording.claim_id for wording in wordings],
        )
    for wording in own:
        near = [cosines.get((wording.claim_id, other.claim_id), 0) for other in wordings]
        leaves, joins = await asyncio.to_thread(regrouping, wording, wordings, near)
        if leaves:
            # A transaction of its own, since a merge must lock its claims in order.
            async with context.database.transaction() as connection:
                await claim_clusters.leave(connection, wording.claim_id)
        if leaves or joins:
            async with context.database.transaction() as connection:
                await claim_clusters.merge(connection, [wording.claim_id, *joins])
                clusters = await claim_clusters.of_claims(
                    connection, [one.claim_id for one in wordings]
                )
            for one in wordings:
                one.cluster = clusters.get(one.claim_id, one.cluster)
