"""A check's claims wait here for each other, to be judged together."""

from psycopg.types.json import Jsonb

from claimstream.memory.checking import checks
from claimstream.memory.evidence import tombstones
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.schemas.tasks import AwaitingLlms


async def add(connection: Connection, task: AwaitingLlms) -> list[AwaitingLlms]:
    """Park a claim until the rest of its check's claims are ready for the LLMs.

    Return all the check's unanswered claims if this was the last to arrive, and otherwise none.
    """
    task = await tombstones.cleaned(connection, task)
    assert task.check_id
    # Lock the check, so that exactly one of its claims finds that it is the last to arrive.
    await checks.load(connection, task.check_id, lock=True)
    await connection.execute(
        """update sightings set awaiting_llms = %s
           where check_id = %s and claim_id = %s and verdict is null""",
        [Jsonb(task.model_dump(mode="json")), task.check_id, task.claim_id],
    )
    rows = await fetch_all(
        connection,
        """select awaiting_llms from sightings
           where check_id = %s and verdict is null order by start, claim_id""",
        [task.check_id],
    )
    if not all(row["awaiting_llms"] for row in rows):
        return []
    return [AwaitingLlms(**row["awaiting_llms"]) for row in rows]


async def clear(connection: Connection, check_id: str | None = None) -> None:
    """Forget the parked claims of one check, or of all unfinished checks if none is named."""
    await connection.execute(
        """update sightings set awaiting_llms = null
           where awaiting_llms is not null and check_id in (
               select id from checks
               where id = %(id)s or (%(id)s::text is null and finished_at is null))""",
        {"id": check_id},
    )
