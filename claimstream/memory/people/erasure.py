"""Deletes an account, and everything that its owner did in private."""

from functools import partial

from claimstream.memory.checking.erasure import delete_checks, delete_claims
from claimstream.memory.evidence import tombstones
from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work.events import ANONYMOUS, OPERATOR

_STEPS = (
    "delete from users where id = %(user)s",
    "delete from events where private and owner = %(user)s",
    "delete from disputes where owner = %(user)s",
    "delete from alerts_read where owner = %(user)s",
    "update triage set taker = null, taker_name = null where taker = %(user)s",
    # An editor's public work is kept, and passes to the operator.
    "update claims set owner = %(operator)s where owner = %(user)s",
    "update checks set owner = %(operator)s where owner = %(user)s",
    "update events set owner = %(operator)s where owner = %(user)s",
)
_ORPHANS = (
    """delete from events
       where private and not exists (select from checks where checks.id = check_id)""",
    """delete from dead_letters
       where check_id is not null and not exists (select from checks where id = check_id)
          or claim_id is not null and not exists (select from claims where id = claim_id)""",
)


async def erase(connection: Connection, user_id: str) -> None:
    await tombstones.exclusively(connection, partial(_erase, connection, user_id))


async def _erase(connection: Connection, user_id: str) -> None:
    async def private(table: str) -> list[str]:
        query = f"select id from {table} where private and owner = %s"
        return [row["id"] for row in await fetch_all(connection, query, [user_id])]

    await delete_claims(connection, await private("claims"))
    await delete_checks(connection, await private("checks"))
    for step in _STEPS:
        await connection.execute(step, {"user": user_id, "operator": OPERATOR.name})


async def sweep(connection: Connection) -> None:
    """Erase private work that has outlived its account or its check.

    It was written during their erasure, or left behind when an old check was deleted.
    """
    rows = await fetch_all(
        connection,
        """select owner from claims where private union select owner from checks where private
           except select id from users""",
    )
    for row in rows:
        if row["owner"] != OPERATOR.name and not row["owner"].startswith(ANONYMOUS):
            await erase(connection, row["owner"])
    for step in _ORPHANS:
        await connection.execute(step)
