"""The ids, links and texts by which each of the feeds' articles has been known."""

from collections.abc import Sequence

from claimstream.memory.database import Connection, fetch_all


async def lock(connection: Connection) -> None:
    """Until the transaction ends. Two feeds that bring one story at once must not both store it."""
    await connection.execute("select pg_advisory_xact_lock(hashtext('claimstream aliases'))")


async def documents(connection: Connection, names: Sequence[str]) -> dict[str, str]:
    query = "select alias, document_id from aliases where alias = any(%s)"
    rows = await fetch_all(connection, query, [list(names)])
    return {row["alias"]: row["document_id"] for row in rows}


async def add(connection: Connection, names: Sequence[str], document_id: str) -> None:
    await connection.execute(
        "insert into aliases select unnest(%s::text[]), %s on conflict do nothing",
        [list(names), document_id],
    )
