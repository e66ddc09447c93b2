"""Routes for one's own account and keys, and for an admin's work on others."""

from functools import partial

from fastapi import APIRouter, HTTPException

from claimstream.context import Context
from claimstream.errors import Conflict, require_known
from claimstream.gateway import callers, credentials
from claimstream.gateway.callers import in_person, refuse_key, user_of
from claimstream.gateway.dependencies import Calling, Service
from claimstream.gateway.sign_in_routes import in_hashing_thread
from claimstream.memory.people import accounts, erasure
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.accounts import (
    ApiKey,
    KeyRequest,
    Me,
    NewApiKey,
    User,
    UserRequest,
    UserSettings,
)

router = APIRouter()


@router.get("/auth/me")
async def get_me(context: Service, caller: Calling) -> Me:
    quota = caller.quota(context.settings)
    return Me(
        role=caller.role,
        user=caller.user,
        quota=quota._asdict() if quota else None,
        feed_token=await callers.feed_token(caller, context),
    )


@router.delete("/auth/me", status_code=204)
async def delete_me(context: Service, caller: Calling) -> None:
    """Delete the account, its keys, and its private checks, claims and events."""
    async with context.database.transaction() as connection:
        await _require_another_admin(connection, in_person(caller), context)
        await erasure.erase(connection, in_person(caller).id)


@router.get("/auth/keys")
async def list_keys(context: Service, caller: Calling) -> list[ApiKey]:
    async with context.database.transaction() as connection:
        return await accounts.keys(connection, user_of(caller))


@router.post("/auth/keys", status_code=201)
async def add_key(wanted: KeyRequest, context: Service, caller: Calling) -> NewApiKey:
    user = in_person(caller)
    await callers.charge_writing(caller, context)
    async with context.database.transaction() as connection:
        return await accounts.add_key(connection, user, wanted.name)


@router.delete("/auth/keys/{key_id}", status_code=204)
async def revoke_key(key_id: str, context: Service, caller: Calling) -> None:
    async with context.database.transaction() as connection:
        if not await accounts.revoke_key(connection, user_of(caller), key_id):
            raise HTTPException(404, "there is no such key")


@router.get("/v1/users")
async def list_users(context: Service) -> list[User]:
    async with context.database.transaction() as connection:
        return await accounts.listed(connection)


@router.post("/v1/users", status_code=201)
async def add_user(wanted: UserRequest, context: Service, caller: Calling) -> User:
    """From the first account on, everyone must sign in."""
    refuse_key(caller)
    hashed = await in_hashing_thread(partial(credentials.hash_password, wanted.password))
    async with context.database.transaction() as connection:
        is_first = not context.settings.token and not await accounts.are_needed(connection)
        if is_first and wanted.role != "admin":
            raise Conflict("the first account must be an admin's, or no one could manage the rest")
        account = await accounts.add(connection, wanted.email, wanted.name, hashed)
        if is_first:
            await accounts.succeed_operator(connection, account.user)
        return await accounts.update(connection, account.user, UserSettings(role=wanted.role))


@router.put("/v1/users/{user_id}")
async def set_user(user_id: str, wanted: UserSettings, context: Service, caller: Calling) -> User:
    refuse_key(caller)
    require_known([wanted.tier] if wanted.tier else [], context.settings.account_tiers, "tier")
    async with context.database.transaction() as connection:
        user = await _require_user(connection, user_id)
        if wanted.role not in (None, "admin"):
            await _require_another_admin(connection, user, context)
        return await accounts.update(connection, user, wanted)


@router.delete("/v1/users/{user_id}", status_code=204)
async def delete_user(user_id: str, context: Service, caller: Calling) -> None:
    refuse_key(caller)
    async with context.database.transaction() as connection:
        user = await _require_user(connection, user_id)
        await _require_another_admin(connection, user, context)
        await erasure.erase(connection, user.id)


async def _require_another_admin(connection: Connection, user: User, context: Context) -> None:
    """Raise Conflict if this user is the only admin, and there is no operator's token."""
    if not context.settings.token and await accounts.is_the_only_admin(connection, user):
        raise Conflict("this is the only admin: make someone else an admin first")


async def _require_user(connection: Connection, user_id: str) -> User:
    if account := await accounts.find(connection, user_id):
        return account.user
    raise HTTPException(404, "there is no such user")
