"""Which process leads and which run each stage, as advisory locks that end with the process.

Each lock lives in an open transaction, because a pooler would lose a session's locks.
"""

import asyncio
from collections.abc import Iterable
from typing import NoReturn

from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one

_LEAD = "select pg_try_advisory_xact_lock(hashtext('claimstream lead')) as taken"
_STAGE_LOCKS = 0x636C6169
_WORKER_LOCKS = 0x636C616A

WORKER_IS_ALIVE = f"""exists (
    select from pg_locks where locktype = 'advisory' and classid = {_WORKER_LOCKS}
        and objsubid = 2 and objid = abs(hashtext(worker)))"""
"""An SQL condition on a row's `worker` column."""


async def try_lead(connection: Connection) -> bool:
    return bool((await fetch_one(connection, _LEAD))["taken"])


async def take_lead(connection: Connection) -> None:
    """Wait until this connection holds the lead, which one process has at a time."""
    while not await try_lead(connection):
        await connection.rollback()
        await asyncio.sleep(0.25)


async def register_worker(connection: Connection, worker: str, stages: Iterable[str]) -> None:
    """Take the lock that shows this process to be alive, and one for each stage that it runs."""
    await connection.execute(
        "select pg_advisory_xact_lock_shared(%s, abs(hashtext(%s)))", [_WORKER_LOCKS, worker]
    )
    await connection.execute(
        """select pg_advisory_xact_lock_shared(%s, abs(hashtext(stage)))
           from unnest(%s::text[]) stage""",
        [_STAGE_LOCKS, list(stages)],
    )


async def hold(connection: Connection) -> NoReturn:
    """Keep the connection's locks alive, and raise as soon as they are lost."""
    while True:
        await asyncio.sleep(1)
        await connection.execute("select")


async def workers(connection: Connection, stages: Iterable[str]) -> dict[str, int]:
    """How many processes run each stage."""
    rows = await fetch_all(
        connection,
        """select stage, count(pid) as workers
           from unnest(%s::text[]) stage
           left join pg_locks on locktype = 'advisory' and classid = %s and objsubid = 2
               and objid = abs(hashtext(stage))
               and database = (select oid from pg_database where datname = current_database())
           group by stage""",
        [list(stages), _STAGE_LOCKS],
    )
    return {row["stage"]: row["workers"] for row in rows}
