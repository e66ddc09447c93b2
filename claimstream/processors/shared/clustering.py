"""Stores a claim's vector, and joins it to any earlier wording of the same claim."""

from claimstream.context import Context
from claimstream.memory import claims, installation, search
from claimstream.memory.database import Connection
from claimstream.rules.verdict.clusters import WITHIN, are_one


async def place(
    connection: Connection, claim_id: str, text: str, vector: search.Vector, context: Context
) -> None:
    if not vector or await claims.is_placed(connection, claim_id):
        return
    await installation.adopt_embedder(connection, context.settings.embedder, len(vector))
    near = await search.wordings(connection, claim_id, vector, WITHIN)
    cluster = next((cluster for other, cluster in near if are_one(text, other)), None)
    await claims.save_embedding(connection, claim_id, vector, cluster)
