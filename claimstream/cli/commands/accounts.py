"""`users`, `keys`, `login` and `logout`: the installation's accounts, and signing in to another."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from claimstream.cli import console
from claimstream.cli.remote import Server, login_file
from claimstream.errors import BadInput, require_known, writing
from claimstream.gateway.credentials import hash_password
from claimstream.memory.people import accounts, erasure
from claimstream.memory.postgres.database import Connection, open_transaction
from claimstream.schemas.accounts import Email, NewPassword, SignedIn, User, UserSettings
from claimstream.schemas.fields import Name, WebUrl, valid
from claimstream.settings import Settings

Wanted = Mapping[str, str | None]


async def add_user(
    settings: Settings,
    email: str,
    name: str | None,
    password: str | None,
    wanted: Wanted,
    as_json: bool,
) -> None:
    email, changes = valid(Email, email, "email"), _changes(wanted, settings)
    name, hashed = valid(Name, name or email.partition("@")[0], "name"), _hashed(password)
    async with open_transaction(settings) as connection:
        if is_first := not await accounts.are_needed(connection):
            console.tell("From now on, the gateway needs everyone to sign in.")
        account = await accounts.add(connection, email, name, hashed)
        user = await accounts.update(connection, account.user, changes)
        if is_first and user.role == "admin" and not settings.token:
            await accounts.succeed_operator(connection, user)
    _show(user, as_json)


async def list_users(settings: Settings, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        for user in await accounts.listed(connection):
            _show(user, as_json)


async def set_user(
    settings: Settings, email: str, password: str | None, wanted: Wanted, as_json: bool
) -> None:
    changes, hashed = _changes(wanted, settings), _hashed(password)
    async with open_transaction(settings) as connection:
        user = await accounts.update(connection, await user_named(connection, email), changes)
        if hashed:
            await accounts.set_password(connection, user, hashed)
    _show(user, as_json)


async def remove_user(settings: Settings, email: str) -> None:
    async with open_transaction(settings) as connection:
        await erasure.erase(connection, (await user_named(connection, email)).id)
        await accounts.unguard_if_no_users(connection)
    console.tell(f"Removed {email}")


async def user_named(connection: Connection, email: str) -> User:
    if account := await accounts.find(connection, email):
        return account.user
    raise BadInput(f"there is no account {email}: see `claimstream users list`")


def _changes(wanted: Wanted, settings: Settings) -> UserSettings:
    changes: UserSettings = valid(UserSettings, wanted)
    require_known([changes.tier] if changes.tier else [], settings.account_tiers, "tier")
    return changes


def _hashed(password: str | None) -> str | None:
    return None if password is None else hash_password(valid(NewPassword, password, "password"))


def _show(user: User, as_json: bool) -> None:
    if as_json:
        console.show_json(user.model_dump(mode="json"))
    else:
        console.show(console.plain(" · ".join([user.email, user.name, user.role, user.tier])))


async def log_in(settings: Settings, url: str, email: str, password: str) -> None:
    server = Server(valid(WebUrl, url, "URL"))
    response = await server.send("POST", "auth/login", {"email": email, "password": password})
    signed_in = server.read(SignedIn, response.text)
    _save(login_file(settings), Server(server.url, signed_in.token))
    console.tell(f"Signed in to {server.url} as {signed_in.user.name}, for 7 days.")


def log_out(settings: Settings) -> None:
    login_file(settings).unlink(missing_ok=True)


def _save(path: Path, server: Server) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(json.dumps(asdict(server)))


async def add_key(settings: Settings, email: str, name: str, as_json: bool) -> None:
    name = valid(Name, name, "name")
    async with open_transaction(settings) as connection:
        key = await accounts.add_key(connection, await user_named(connection, email), name)
    if as_json:
        console.show_json(key.model_dump(mode="json"))
    else:
        print(key.key)


async def list_keys(settings: Settings, email: str, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        for key in await accounts.keys(connection, await user_named(connection, email)):
            if as_json:
                console.show_json(key.model_dump(mode="json"))
            else:
                console.show(console.plain(f"{key.id} · {key.name} · {key.created_at:%Y-%m-%d}"))


async def revoke_key(settings: Settings, email: str, key_id: str) -> None:
    async with open_transaction(settings) as connection:
        if not await accounts.revoke_key(connection, await user_named(connection, email), key_id):
            raise BadInput(f"{email} has no key {key_id}: see `claimstream keys list`")
    console.tell(f"Revoked {key_id}")
