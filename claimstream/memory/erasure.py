"""Deletes an account, and everything that its owner did in private."""

from claimstream.memory.database import Connection
from claimstream.memory.events import OPERATOR

# Claims first and in order, as every transaction locks them.
_STEPS = (
    "delete from users where id = %(user)s",
    """delete from claims where id in (
           select id from claims where private and owner = %(user)s order by id for update)""",
    """with gone as (delete from checks where private and owner = %(user)s returning id)
       delete from dead_letters where check_id in (select id from gone)""",
    "delete from events where private and owner = %(user)s",
    "delete from disputes where owner = %(user)s",
    # An editor's public work is the desk's.
    "update claims set owner = %(operator)s where owner = %(user)s",
    "update checks set owner = %(operator)s where owner = %(user)s",
    "update events set owner = %(operator)s where owner = %(user)s",
)


async def erase(connection: Connection, user_id: str) -> None:
    for step in _STEPS:
        await connection.execute(step, {"user": user_id, "operator": OPERATOR.name})
