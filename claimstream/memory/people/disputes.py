"""Readers' objections to verdicts."""

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work.events import Owner
from claimstream.schemas.desk import Dispute

LISTED = 100


async def add(
    connection: Connection, claim_id: str, revision: int, owner: Owner, note: str
) -> None:
    """Record a dispute. An owner who repeats the same dispute is counted once."""
    await connection.execute(
        "insert into disputes values (%s, %s, %s, %s) on conflict do nothing",
        [claim_id, owner.name, revision, note],
    )


async def of_claim(connection: Connection, claim_id: str) -> list[Dispute]:
    """Return a claim's latest disputes, newest first."""
    query = "select * from disputes where claim_id = %s order by created_at desc limit %s"
    return [Dispute(**row) for row in await fetch_all(connection, query, [claim_id, LISTED])]


async def settle(connection: Connection, claim_id: str) -> None:
    await connection.execute("update disputes set settled = true where claim_id = %s", [claim_id])
