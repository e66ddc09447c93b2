"""The log of editors' reviews and readers' disputes. A review's note is in the revision it made."""

from collections.abc import Sequence

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work.events import Owner
from claimstream.rules.verdict import revision
from claimstream.schemas.desk import Dispute
from claimstream.schemas.verdicts import Label, Verdict

LISTED = 100


async def log(
    connection: Connection, verdict: Verdict, previous: Label, known: Sequence[str]
) -> None:
    await connection.execute(
        "insert into reviews values (%s, %s, %s, %s)",
        [verdict.claim_id, verdict.revision, previous, list(known)],
    )


async def known(connection: Connection, claim_id: str) -> set[str]:
    """The evidence that had been read by the time of the claim's latest review."""
    query = "select known from reviews where claim_id = %s order by revision desc limit 1"
    return set((await fetch_one(connection, query, [claim_id]))["known"])


async def follow_sources(connection: Connection, verdict: Verdict) -> None:
    """Have a change to any document that a reviewed verdict cites cause a revisit.

    A review keeps its quotes, which later runs may not read, or which came from a story.
    """
    await connection.execute(
        "insert into citations select %s, unnest(%s::text[]) on conflict do nothing",
        [verdict.claim_id, revision.stored_ids(verdict)],
    )


async def add_dispute(
    connection: Connection, claim_id: str, revision: int, owner: Owner, note: str
) -> None:
    """Record a dispute. An owner who repeats the same dispute is counted once."""
    await connection.execute(
        "insert into disputes values (%s, %s, %s, %s) on conflict do nothing",
        [claim_id, owner.name, revision, note],
    )


async def disputes_of(connection: Connection, claim_id: str) -> list[Dispute]:
    """Return a claim's latest disputes, newest first."""
    query = "select * from disputes where claim_id = %s order by created_at desc limit %s"
    return [Dispute(**row) for row in await fetch_all(connection, query, [claim_id, LISTED])]


async def settle_disputes(connection: Connection, claim_id: str) -> None:
    await connection.execute("update disputes set settled = true where claim_id = %s", [claim_id])
