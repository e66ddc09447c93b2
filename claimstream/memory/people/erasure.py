"""Deletes an account, and everything that its owner did in private."""

from claimstream.memory.postgres.database import Connection, fetch_all
from claimstream.memory.work.events import ANONYMOUS, OPERATOR

# Claims are deleted before checks and in order of id. Every transaction locks them in that order,
# which avoids deadlocks.
_STEPS = (
    "delete from users where id = %(user)s",
    """with gone as (
           delete from claims where id in (
               select id from claims where private and owner = %(user)s order by id for update)
           returning id)
       delete from dead_letters where claim_id in (select id from gone)""",
    """with gone as (delete from checks where private and owner = %(user)s returning id)
       delete from dead_letters where check_id in (select id from gone)""",
    "delete from events where private and owner = %(user)s",
    "delete from disputes where owner = %(user)s",
    "delete from alerts_read where owner = %(user)s",
    "update triage set taker = null, taker_name = null where taker = %(user)s",
    # An editor's public work is kept, and passes to the operator.
    "update claims set owner = %(operator)s where owner = %(user)s",
    "update checks set owner = %(operator)s where owner = %(user)s",
    "update events set owner = %(operator)s where owner = %(user)s",
)


async def erase(connection: Connection, user_id: str) -> None:
    for step in _STEPS:
        await connection.execute(step, {"user": user_id, "operator": OPERATOR.name})


async def sweep(connection: Connection) -> None:
    """Erase private work whose owner has no account, as it was written during their erasure."""
    rows = await fetch_all(
        connection,
        """select owner from claims where private union select owner from checks where private
           except select id from users""",
    )
    for row in rows:
        if not row["owner"].startswith(ANONYMOUS):
            await erase(connection, row["owner"])
