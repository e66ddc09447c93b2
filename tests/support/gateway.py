"""The gateway, served from inside the test's own process."""

import json
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx
from websockets.asyncio.client import connect

from claimstream.cli.commands.serve import listen
from claimstream.concurrency import alongside
from claimstream.gateway import credentials
from claimstream.gateway.app import Server
from claimstream.memory.people import accounts
from claimstream.schemas.accounts import UserSettings


@asynccontextmanager
async def serving(context):
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with (
            alongside(Server(context, listener).run_until_cancelled),
            httpx.AsyncClient(base_url=url, timeout=240, trust_env=False) as client,
        ):
            yield client


def stream(client, **options):
    return connect(f"ws://127.0.0.1:{client.base_url.port}/v1/stream", proxy=None, **options)


async def subscribe(connection, **fields):
    await connection.send(json.dumps({"type": "subscribe"} | fields))
    return json.loads(await connection.recv())


def configured(context, **settings):
    return replace(context, settings=context.settings.model_copy(update=settings))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def signed_in(context, name, role="reader", tier="enterprise"):
    """The headers of a new account."""
    async with context.database.transaction() as connection:
        account = await accounts.add(connection, f"{name}@desk.example", name)
        await accounts.update(connection, account.user, UserSettings(role=role, tier=tier))
        return bearer(credentials.token_for(account, await accounts.secret(connection)))
