"""`keys`: manages an account's API keys."""

from claimstream.cli import console
from claimstream.cli.commands.users import user_named
from claimstream.errors import BadInput
from claimstream.memory.people import accounts
from claimstream.memory.postgres.database import open_transaction
from claimstream.schemas.fields import Name, valid
from claimstream.settings import Settings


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
