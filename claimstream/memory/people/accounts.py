"""Users and their API keys."""

import hashlib
import secrets
from dataclasses import dataclass

from psycopg.rows import DictRow

from claimstream.errors import BadInput, Conflict
from claimstream.memory.postgres.database import Connection, fetch_all, fetch_one
from claimstream.memory.work.events import OPERATOR
from claimstream.schemas.accounts import ApiKey, NewApiKey, User, UserSettings
from claimstream.schemas.fields import storable

KEY_PREFIX = "cs_"
MOST_KEYS = 50
FIRST_TIER = "free"

_SUCCESSION = (
    "update claims set owner = %(id)s where owner = %(operator)s and private",
    "update checks set owner = %(id)s where owner = %(operator)s and origin = 'person'",
    "update events set owner = %(id)s where owner = %(operator)s and origin = 'person'",
    "update triage set taker = %(id)s, taker_name = %(name)s where taker = %(operator)s",
    "insert into alerts_read select %(id)s, up_to from alerts_read where owner = %(operator)s",
)


@dataclass(frozen=True)
class Account:
    user: User
    password_hash: str | None
    google_id: str | None
    epoch: int


async def add(
    connection: Connection, email: str, name: str, password_hash: str | None = None
) -> Account:
    rows = await fetch_all(
        connection,
        """insert into users (id, email, name, password_hash, role, tier)
           values (%s, %s, %s, %s, 'reader', %s) on conflict do nothing returning *""",
        [secrets.token_hex(12), email, name, password_hash, FIRST_TIER],
    )
    if not rows:
        raise Conflict("there is already an account with this email address")
    await connection.execute("update installation set guarded = true where not guarded")
    return _account(rows[0])


async def succeed_operator(connection: Connection, user: User) -> None:
    """Give the first admin what they did as the operator, whom they can no longer be."""
    for step in _SUCCESSION:
        await connection.execute(step, {"operator": OPERATOR.name, **dict(user)})


async def find(connection: Connection, id_or_email: str) -> Account | None:
    query = "select * from users where id = %(name)s or email = lower(%(name)s)"
    return _first(await fetch_all(connection, query, {"name": storable(id_or_email)}))


async def by_google(connection: Connection, google_id: str) -> Account | None:
    query = "select * from users where google_id = %s"
    return _first(await fetch_all(connection, query, [google_id]))


async def by_key(connection: Connection, key: str) -> Account | None:
    query = "select users.* from api_keys join users on users.id = user_id where hash = %s"
    return _first(await fetch_all(connection, query, [_hash(key)]))


async def are_needed(connection: Connection) -> bool:
    """Return whether callers need an account, which is so once the first has been created."""
    return bool(await fetch_all(connection, "select from installation where guarded"))


async def unguard_if_no_users(connection: Connection) -> None:
    """Stop requiring accounts if the last one has been deleted."""
    await connection.execute("update installation set guarded = exists (select from users)")


async def listed(connection: Connection) -> list[User]:
    return [
        User(**row) for row in await fetch_all(connection, "select * from users order by email")
    ]


async def update(connection: Connection, user: User, wanted: UserSettings) -> User:
    query = """update users set role = coalesce(%s, role), tier = coalesce(%s, tier)
               where id = %s returning *"""
    return User(**await fetch_one(connection, query, [wanted.role, wanted.tier, user.id]))


async def is_the_only_admin(connection: Connection, user: User) -> bool:
    """Return whether the user is the only admin.

    The admins' rows stay locked until the transaction ends, so two cannot demote each other.
    """
    query = "select id from users where role = 'admin' order by id for no key update"
    return [row["id"] for row in await fetch_all(connection, query)] == [user.id]


async def end_token(connection: Connection, token: str) -> None:
    query = "insert into ended_tokens values (%s) on conflict do nothing"
    await connection.execute(query, [_hash(token)])


async def has_ended(connection: Connection, token: str) -> bool:
    query = "select from ended_tokens where hash = %s"
    return bool(await fetch_all(connection, query, [_hash(token)]))


async def set_password(connection: Connection, user: User, password_hash: str) -> Account:
    """Change a user's password, which also invalidates every token issued to them so far."""
    query = "update users set password_hash = %s, epoch = epoch + 1 where id = %s returning *"
    return _account(await fetch_one(connection, query, [password_hash, user.id]))


async def link_google(connection: Connection, user: User, google_id: str) -> None:
    await connection.execute("update users set google_id = %s where id = %s", [google_id, user.id])


async def secret(connection: Connection) -> str:
    return str((await fetch_one(connection, "select secret from installation"))["secret"])


async def add_key(connection: Connection, user: User, name: str) -> NewApiKey:
    if len(await keys(connection, user)) >= MOST_KEYS:
        raise BadInput(f"an account may have {MOST_KEYS} keys: revoke one first")
    key = KEY_PREFIX + secrets.token_urlsafe(32)
    query = "insert into api_keys values (%s, %s, %s, %s) returning id, name, created_at"
    row = await fetch_one(connection, query, [secrets.token_hex(6), user.id, name, _hash(key)])
    return NewApiKey(**row, key=key)


async def keys(connection: Connection, user: User) -> list[ApiKey]:
    query = "select id, name, created_at from api_keys where user_id = %s order by created_at"
    return [ApiKey(**row) for row in await fetch_all(connection, query, [user.id])]


async def revoke_key(connection: Connection, user: User, key_id: str) -> bool:
    query = "delete from api_keys where user_id = %s and id = %s"
    return (await connection.execute(query, [user.id, storable(key_id)])).rowcount > 0


def _hash(key: str) -> str:
    """Hash an API key or a token. They are long and unguessable, so a fast hash is enough."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _first(rows: list[DictRow]) -> Account | None:
    return _account(rows[0]) if rows else None


def _account(row: DictRow) -> Account:
    return Account(User(**row), row["password_hash"], row["google_id"], row["epoch"])
