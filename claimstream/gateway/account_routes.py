"""Routes for signing in, for one's own account, and for an admin's work on others."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from fastapi import APIRouter, HTTPException, Request

from claimstream.context import Context
from claimstream.errors import Conflict, Forbidden, NotSignedIn, require_known
from claimstream.gateway import access, callers, credentials
from claimstream.gateway.callers import Caller
from claimstream.gateway.dependencies import Calling, Service
from claimstream.memory.people import accounts, erasure
from claimstream.memory.people.accounts import Account
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.accounts import (
    ApiKey,
    GoogleRequest,
    KeyRequest,
    LoginRequest,
    Me,
    NewApiKey,
    PasswordRequest,
    SignedIn,
    SignupRequest,
    Ticket,
    User,
    UserRequest,
    UserSettings,
    Ways,
)

router = APIRouter()

Result = TypeVar("Result")

_CLOSED = "signing up is closed: ask the operator for an account"
# A hash takes 64 MB and a core, so a flood of them must not run at once.
_hashing = ThreadPoolExecutor(1, "passwords")


@router.get("/auth")
async def get_ways(context: Service) -> Ways:
    settings = context.settings
    return Ways(
        signup=settings.signup,
        anonymous=settings.anonymous,
        google_client_id=settings.google_client_id,
    )


@router.post("/auth/signup")
async def sign_up(wanted: SignupRequest, request: Request, context: Service) -> SignedIn:
    """A new account is a reader's."""
    if not context.settings.signup:
        raise Forbidden(_CLOSED)
    await callers.charge_sign_in(request, context, new=True)
    hashed = await _in_hashing_thread(partial(credentials.hash_password, wanted.password))
    async with context.database.transaction() as connection:
        account = await accounts.add(connection, wanted.email, wanted.name, hashed)
        return await _signed_in(connection, account)


@router.post("/auth/login")
async def log_in(given: LoginRequest, request: Request, context: Service) -> SignedIn:
    await callers.charge_sign_in(request, context)
    async with context.database.transaction() as connection:
        account = await accounts.find(connection, given.email)
    stored = account.password_hash if account else None
    if (
        not await _in_hashing_thread(partial(credentials.is_password, given.password, stored))
        or not account
    ):
        raise NotSignedIn("the email address or the password is wrong")
    async with context.database.transaction() as connection:
        return await _signed_in(connection, account)


@router.post("/auth/google")
async def log_in_with_google(given: GoogleRequest, request: Request, context: Service) -> SignedIn:
    await callers.charge_sign_in(request, context)
    person = await request.app.state.google.verify(given.id_token, given.nonce)
    async with context.database.transaction() as connection:
        if account := await accounts.by_google(connection, person.id):
            return await _signed_in(connection, account)
        account = await accounts.find(connection, person.email)
        # No one verified the address of an account with a password, so it may be an impostor's.
        if account and (account.password_hash or account.google_id):
            raise Conflict("this email address has an account that signs in another way")
        if account and not person.owns_address:
            raise Forbidden(
                "Google does not run this mailbox, so it cannot say who has it now: "
                "ask an admin for an account with a password"
            )
        if not account and not context.settings.signup:
            raise Forbidden(_CLOSED)
        account = account or await accounts.add(connection, person.email, person.name)
        await accounts.link_google(connection, account.user, person.id)
        return await _signed_in(connection, account)


@router.post("/auth/ticket")
async def get_ticket(context: Service) -> Ticket:
    """Give a browser extension a token for the stream, where nobody signs in."""
    async with context.database.transaction() as connection:
        return Ticket(token=credentials.ticket(await accounts.secret(connection)))


@router.get("/auth/me")
async def get_me(context: Service, caller: Calling) -> Me:
    quota = caller.quota(context.settings)
    return Me(
        role=caller.role,
        user=caller.user,
        quota=quota._asdict() if quota else None,
        feed_token=await callers.feed_token(caller, context),
    )


@router.post("/auth/logout", status_code=204)
async def log_out(request: Request, context: Service, caller: Calling) -> None:
    """End the token that this request carries. A key, or the operator's token, stays good."""
    token = access.bearer(request.headers.get("authorization"))
    if token and caller.user and not caller.by_key:
        async with context.database.transaction() as connection:
            await accounts.end_token(connection, credentials.signed_part(token))


@router.delete("/auth/me", status_code=204)
async def delete_me(context: Service, caller: Calling) -> None:
    """Delete the account, its keys, and its private checks, claims and events."""
    async with context.database.transaction() as connection:
        await _require_another_admin(connection, _in_person(caller), context)
        await erasure.erase(connection, _in_person(caller).id)


@router.post("/auth/password")
async def change_password(
    given: PasswordRequest, request: Request, context: Service, caller: Calling
) -> SignedIn:
    """Every earlier token ends. Keys stay."""
    user = _in_person(caller)
    await log_in(LoginRequest(email=user.email, password=given.password), request, context)
    hashed = await _in_hashing_thread(partial(credentials.hash_password, given.new_password))
    async with context.database.transaction() as connection:
        return await _signed_in(connection, await accounts.set_password(connection, user, hashed))


@router.get("/auth/keys")
async def list_keys(context: Service, caller: Calling) -> list[ApiKey]:
    async with context.database.transaction() as connection:
        return await accounts.keys(connection, _user(caller))


@router.post("/auth/keys", status_code=201)
async def add_key(wanted: KeyRequest, context: Service, caller: Calling) -> NewApiKey:
    user = _in_person(caller)
    await callers.charge_writing(caller, context)
    async with context.database.transaction() as connection:
        return await accounts.add_key(connection, user, wanted.name)


@router.delete("/auth/keys/{key_id}", status_code=204)
async def revoke_key(key_id: str, context: Service, caller: Calling) -> None:
    async with context.database.transaction() as connection:
        if not await accounts.revoke_key(connection, _user(caller), key_id):
            raise HTTPException(404, "there is no such key")


@router.get("/v1/users")
async def list_users(context: Service) -> list[User]:
    async with context.database.transaction() as connection:
        return await accounts.listed(connection)


@router.post("/v1/users", status_code=201)
async def add_user(wanted: UserRequest, context: Service, caller: Calling) -> User:
    """From the first account on, everyone must sign in."""
    _refuse_key(caller)
    hashed = await _in_hashing_thread(partial(credentials.hash_password, wanted.password))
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
    _refuse_key(caller)
    require_known([wanted.tier] if wanted.tier else [], context.settings.account_tiers, "tier")
    async with context.database.transaction() as connection:
        user = await _require_user(connection, user_id)
        if wanted.role not in (None, "admin"):
            await _require_another_admin(connection, user, context)
        return await accounts.update(connection, user, wanted)


@router.delete("/v1/users/{user_id}", status_code=204)
async def delete_user(user_id: str, context: Service, caller: Calling) -> None:
    _refuse_key(caller)
    async with context.database.transaction() as connection:
        user = await _require_user(connection, user_id)
        await _require_another_admin(connection, user, context)
        await erasure.erase(connection, user.id)


async def _require_another_admin(connection: Connection, user: User, context: Context) -> None:
    """Raise Conflict if this user is the only admin, and there is no operator's token."""
    if not context.settings.token and await accounts.is_the_only_admin(connection, user):
        raise Conflict("this is the only admin: make someone else an admin first")


async def _in_hashing_thread(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_hashing.submit(work))


async def _signed_in(connection: Connection, account: Account) -> SignedIn:
    token = credentials.token_for(account, await accounts.secret(connection))
    return SignedIn(token=token, user=account.user)


async def _require_user(connection: Connection, user_id: str) -> User:
    if account := await accounts.find(connection, user_id):
        return account.user
    raise HTTPException(404, "there is no such user")


def _user(caller: Caller) -> User:
    if caller.user is None:
        raise Conflict("the operator has no account")
    return caller.user


def _in_person(caller: Caller) -> User:
    """Return the caller's user, who must have signed in rather than sent an API key."""
    _refuse_key(caller)
    return _user(caller)


def _refuse_key(caller: Caller) -> None:
    """Keep API keys from managing accounts, or revoking a stolen key would not be enough."""
    if caller.by_key:
        raise Forbidden("an API key may not do this: sign in")
