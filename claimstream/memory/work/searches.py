"""The live searches whose results are still fresh, and so need not be made again."""

from collections.abc import Sequence

from claimstream.memory.postgres.database import Connection, fetch_all


async def was_searched(connection: Connection, search_id: str) -> bool:
    query = "select from searches where id = %s and fresh_until > now()"
    return bool(await fetch_all(connection, query, [search_id]))


async def note_searches(connection: Connection, searches: Sequence[tuple[str, float]]) -> None:
    """Record searches, each as its id and the seconds for which its results stay fresh."""
    await connection.execute(
        """delete from searches where id in (
               select id from searches where fresh_until <= now() for update skip locked)"""
    )
    await connection.cursor().executemany(
        """insert into searches values (%s, now() + %s * interval '1 s')
           on conflict (id) do update set fresh_until = excluded.fresh_until""",
        sorted(searches),
    )
