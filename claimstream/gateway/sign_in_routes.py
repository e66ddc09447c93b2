"""Routes for signing up, in and out, and for passwords."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from fastapi import APIRouter, Request

from claimstream.errors import Conflict, Forbidden, NotSignedIn
from claimstream.gateway import callers, credentials, guard
from claimstream.gateway.dependencies import Calling, Service
from claimstream.memory.people import accounts
from claimstream.memory.people.accounts import Account
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.accounts import (
    GoogleRequest,
    LoginRequest,
    PasswordRequest,
    SignedIn,
    SignupRequest,
    Ticket,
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
    hashed = await in_hashing_thread(partial(credentials.hash_password, wanted.password))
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
        not await in_hashing_thread(partial(credentials.is_password, given.password, stored))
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


@router.post("/auth/logout", status_code=204)
async def log_out(request: Request, context: Service, caller: Calling) -> None:
    """End the token that this request carries. A key, or the operator's token, stays good."""
    token = guard.bearer(request.headers.get("authorization"))
    if token and caller.user and not caller.by_key:
        async with context.database.transaction() as connection:
            await accounts.end_token(connection, credentials.signed_part(token))


@router.post("/auth/password")
async def change_password(
    given: PasswordRequest, request: Request, context: Service, caller: Calling
) -> SignedIn:
    """Every earlier token ends. Keys stay."""
    user = callers.in_person(caller)
    await log_in(LoginRequest(email=user.email, password=given.password), request, context)
    hashed = await in_hashing_thread(partial(credentials.hash_password, given.new_password))
    async with context.database.transaction() as connection:
        return await _signed_in(connection, await accounts.set_password(connection, user, hashed))


async def in_hashing_thread(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_hashing.submit(work))


async def _signed_in(connection: Connection, account: Account) -> SignedIn:
    token = credentials.token_for(account, await accounts.secret(connection))
    return SignedIn(token=token, user=account.user)
