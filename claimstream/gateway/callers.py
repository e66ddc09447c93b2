"""Who is calling, and what their calls count against."""

import hmac
import uuid
from dataclasses import dataclass
from typing import Any, Literal

from starlette.requests import HTTPConnection

from claimstream.context import Context
from claimstream.errors import Conflict, Forbidden, NotSignedIn
from claimstream.gateway import credentials, guard
from claimstream.identity import digest
from claimstream.memory.people import accounts
from claimstream.memory.people.accounts import Account
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import rate_limits
from claimstream.memory.work.events import ANONYMOUS, OPERATOR, Owner
from claimstream.schemas.accounts import (
    Quota,
    Role,
    User,
)
from claimstream.settings import Settings

NO_TOKEN = "sign in, and send the token as 'Authorization: Bearer TOKEN'"
BAD_TOKEN = "the token is wrong, revoked or expired"


@dataclass(frozen=True)
class Caller:
    owner: Owner
    role: Literal["anonymous", Role]
    address: str = ""
    user: User | None = None
    by_key: bool = False

    def quota(self, settings: Settings) -> Quota | None:
        if self.role == "anonymous":
            return settings.tiers["anonymous"]
        if self.user and self.role == "reader":
            return settings.tiers.get(self.user.tier, settings.tiers[accounts.FIRST_TIER])
        return None


THE_OPERATOR = Caller(OPERATOR, "admin")


async def identify(
    request: HTTPConnection, token: str | None, feed_token: str | None = None
) -> Caller:
    """Return the caller, or raise NotSignedIn or Forbidden. A bad token is never anonymous."""
    context: Context = request.app.state.context
    settings, address = context.settings, address_of(request)
    given = (token or "").encode(errors="replace")
    if settings.token and hmac.compare_digest(given, settings.token.encode()):
        return THE_OPERATOR
    local = not request.app.state.shared and guard.is_direct(request.headers)
    async with context.database.autocommit() as connection:
        unguarded = local and not settings.token and not settings.anonymous
        if unguarded and not await accounts.are_needed(connection):
            _refuse_other_sites(request)
            return THE_OPERATOR
        account = await _account(connection, token) if token else None
        if feed_token and not token:
            token, secret = feed_token, await accounts.secret(connection)
            fields = credentials.read(token, secret)
            if settings.token and fields.get("feed_of") == _operator_name(settings.token, secret):
                return THE_OPERATOR
            account = await _holder(connection, fields, "feed_of")
    if token and account:
        user = account.user
        owner = Owner(user.id, private=user.role == "reader")
        return Caller(owner, user.role, address, user, token.startswith(accounts.KEY_PREFIX))
    if not token and settings.anonymous:
        _refuse_other_sites(request)
        # People share addresses, so each request is a stranger to every other.
        return Caller(Owner(ANONYMOUS + uuid.uuid4().hex, private=True), "anonymous", address)
    raise NotSignedIn(BAD_TOKEN if token else NO_TOKEN)


def _refuse_other_sites(request: HTTPConnection) -> None:
    """Where no token is needed, any page that the person visits could otherwise act as them."""
    if guard.is_from_another_site(request.headers):
        raise Forbidden("another site's page may not call claimstream")


async def _account(connection: Connection, token: str) -> Account | None:
    if token.startswith(accounts.KEY_PREFIX):
        return await accounts.by_key(connection, token)
    fields = credentials.read(token, await accounts.secret(connection))
    account = await _holder(connection, fields, "sub")
    if account and await accounts.has_ended(connection, credentials.signed_part(token)):
        return None
    return account


async def _holder(connection: Connection, fields: dict[str, Any], name: str) -> Account | None:
    """Return the account in a token's field `name`, unless its password has changed since."""
    account = await accounts.find(connection, fields[name]) if name in fields else None
    return account if account and account.epoch == fields["epoch"] else None


async def feed_token(caller: Caller, context: Context) -> str | None:
    """Return the token for the address of the caller's Atom feed, or None if there is none to give.

    An API key gets none, because the token would go on working after the key was revoked.
    """
    async with context.database.transaction() as connection:
        secret = await accounts.secret(connection)
        account = caller.user and await accounts.find(connection, caller.user.id)
    if account:
        if caller.by_key:
            return None
        return credentials.feed_token(account.user.id, account.epoch, secret)
    if caller == THE_OPERATOR and context.settings.token:
        return credentials.feed_token(_operator_name(context.settings.token, secret), 0, secret)
    return None


def _operator_name(token: str, secret: str) -> str:
    """Name the operator in a feed token, by a hash that changes with `token` and hides it."""
    return hmac.new(secret.encode(), token.encode(), "sha256").hexdigest()


def address_of(request: HTTPConnection) -> str:
    return guard.network(request.client.host if request.client else "")


async def charge(caller: Caller, context: Context) -> None:
    """Count a call that uses the models against the caller's quota, or raise OverQuota."""
    if quota := caller.quota(context.settings):
        who = caller.user.id if caller.user else ANONYMOUS + caller.address
        await _charge(context, {who: quota, caller.address: context.settings.tiers["address"]})


async def charge_writing(caller: Caller, context: Context) -> None:
    if caller.role == "reader":
        await _charge(context, {f"writing {caller.owner.name}": context.settings.tiers["writing"]})


async def charge_sign_in(request: HTTPConnection, context: Context, *, new: bool = False) -> None:
    kinds = ["sign-in", "sign-up"] if new else ["sign-in"]
    tiers = context.settings.tiers
    await _charge(context, {f"{kind} {address_of(request)}": tiers[kind] for kind in kinds})


async def _charge(context: Context, limits: dict[str, Quota]) -> None:
    async with context.database.transaction() as connection:
        await rate_limits.charge(connection, {digest(who): quota for who, quota in limits.items()})


def user_of(caller: Caller) -> User:
    if caller.user is None:
        raise Conflict("the operator has no account")
    return caller.user


def in_person(caller: Caller) -> User:
    """Return the caller's user, who must have signed in rather than sent an API key."""
    refuse_key(caller)
    return user_of(caller)


def refuse_key(caller: Caller) -> None:
    """Keep API keys from managing accounts, or revoking a stolen key would not be enough."""
    if caller.by_key:
        raise Forbidden("an API key may not do this: sign in")
