"""The gateway, served from inside the test's own process."""

import socket
from contextlib import asynccontextmanager

import httpx

from claimstream.concurrency import alongside
from claimstream.gateway.app import Server


@asynccontextmanager
async def serving(context):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with (
            alongside(Server(context, listener).run_until_cancelled),
            httpx.AsyncClient(base_url=url, timeout=240, trust_env=False) as client,
        ):
            yield client
