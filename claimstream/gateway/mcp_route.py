"""MCP over HTTP. It keeps no session, so any gateway can answer any request."""

import asyncio
import importlib

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from claimstream.context import Context
from claimstream.gateway.dependencies import admit_to


class Endpoint:
    """The ASGI app at /mcp. It imports the MCP SDK at the first request, because that is slow."""

    _app: ASGIApp

    def __init__(self, context: Context) -> None:
        self._context = context
        self._wanted, self._ready = asyncio.Event(), asyncio.Event()

    async def run(self) -> None:
        await self._wanted.wait()
        await asyncio.to_thread(importlib.import_module, "claimstream.gateway.mcp_server")
        from mcp.server.transport_security import TransportSecuritySettings

        from claimstream.gateway.mcp_server import create_server

        server = create_server(self._context)
        # The gateway's own guard has checked Host and Origin.
        unguarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        self._app = server.streamable_http_app(stateless_http=True, transport_security=unguarded)
        async with server.session_manager.run():
            self._ready.set()
            await asyncio.Future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await admit_to("MCP /mcp", Request(scope))
        self._wanted.set()
        await self._ready.wait()
        await self._app(scope, receive, send)
