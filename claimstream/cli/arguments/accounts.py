"""Managing who may sign in: `users`, `keys`, `login` and `logout`."""

import sys
from typing import Annotated

import typer

from claimstream.cli.arguments.options import DatabaseUrl, Json

users_app = typer.Typer(help="Manage this installation's accounts.", no_args_is_help=True)
keys_app = typer.Typer(help="Manage an account's API keys.", no_args_is_help=True)

Role = Annotated[str | None, typer.Option(help="reader, editor or admin.")]
Tier = Annotated[str | None, typer.Option(help="free, pro or enterprise.")]


@users_app.command("add")
def add_user(
    email: str,
    name: Annotated[str | None, typer.Option(help="Shown on the account's reviews.")] = None,
    role: Role = None,
    tier: Tier = None,
    google: Annotated[bool, typer.Option("--google", help="It signs in with Google.")] = False,
    json: Json = False,
    database: DatabaseUrl = None,
) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    settings, wanted = running.settings(database=database), {"role": role, "tier": tier}
    password = None if google else _password(new=True)
    running.run(accounts.add_user(settings, email, name, password, wanted, json))


@users_app.command("list")
def list_users(json: Json = False, database: DatabaseUrl = None) -> None:
    """List the accounts."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    running.run(accounts.list_users(running.settings(database=database), json))


@users_app.command("set")
def set_user(
    email: str,
    role: Role = None,
    tier: Tier = None,
    password: Annotated[bool, typer.Option("--password", help="Ask for a new one.")] = False,
    json: Json = False,
    database: DatabaseUrl = None,
) -> None:
    """Change an account's role, tier or password."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    settings, wanted = running.settings(database=database), {"role": role, "tier": tier}
    new_password = _password(new=True) if password else None
    running.run(accounts.set_user(settings, email, new_password, wanted, json))


@users_app.command("remove")
def remove_user(email: str, database: DatabaseUrl = None) -> None:
    """Delete an account, with its private checks."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    running.run(accounts.remove_user(running.settings(database=database), email))


@keys_app.command("add")
def add_key(email: str, name: str, json: Json = False, database: DatabaseUrl = None) -> None:
    """Make a key, and print it this once."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    running.run(accounts.add_key(running.settings(database=database), email, name, json))


@keys_app.command("list")
def list_keys(email: str, json: Json = False, database: DatabaseUrl = None) -> None:
    """List an account's keys."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    running.run(accounts.list_keys(running.settings(database=database), email, json))


@keys_app.command("revoke")
def revoke_key(email: str, key_id: str, database: DatabaseUrl = None) -> None:
    """End a key."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    running.run(accounts.revoke_key(running.settings(database=database), email, key_id))


def login(url: str, email: str) -> None:
    """Sign in to a server. It then does check, verdicts, match and lookup."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    running.run(accounts.log_in(running.settings(), url, email, _password(new=False)))


def logout() -> None:
    """Go back to this home's own memory."""
    from claimstream.cli import running
    from claimstream.cli.commands import accounts

    accounts.log_out(running.settings())


def _password(new: bool) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=new, err=True))
