"""Assembles the gateway, and serves it."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.routing import Route

from claimstream import __version__
from claimstream.errors import BadInput, Conflict, Outage, SetupError
from claimstream.gateway import (
    claim_routes,
    feed_routes,
    mcp_server,
    pages,
    research_routes,
    routes,
    stream,
)
from claimstream.gateway.guard import Guard
from claimstream.processors.context import Context
from claimstream.schemas.fields import describe

CLIENT_MESSAGE_BYTES = 16_000


def describe_api() -> dict[str, Any]:
    """The OpenAPI document, which needs no running service."""
    return _with_routes().openapi()


def _with_routes() -> FastAPI:
    # The interactive docs pages would load their scripts from another site.
    app = FastAPI(title="claimstream", version=__version__, docs_url=None, redoc_url=None)
    for module in (routes, claim_routes, feed_routes, research_routes, stream, pages):
        app.include_router(module.router)
    return app


def create_app(context: Context) -> FastAPI:
    app = _with_routes()
    app.state.context = context
    app.state.mcp = mcp_server.Endpoint(context)
    app.router.routes.insert(0, Route("/mcp", app.state.mcp))
    app.add_middleware(Guard, settings=context.settings)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        detail = describe(error.errors())
        if isinstance(error.body, bytes):
            detail = "send JSON, with the header 'Content-Type: application/json'"
        return JSONResponse({"detail": detail}, 422)

    @app.exception_handler(BadInput)
    async def refused(request: Request, error: BadInput) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 409 if isinstance(error, Conflict) else 422)

    @app.exception_handler(Outage)
    @app.exception_handler(SetupError)
    async def unavailable(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 503, headers={"Retry-After": "5"})

    return app


class Server(uvicorn.Server):
    def __init__(self, context: Context, listener: socket.socket) -> None:
        self._app = create_app(context)
        config = uvicorn.Config(
            self._app,
            lifespan="off",
            log_config=None,
            access_log=False,
            ws_max_size=CLIENT_MESSAGE_BYTES,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._listener = listener

    async def run_until_cancelled(self) -> None:
        async with self._app.state.mcp.running():
            try:
                await self.serve([self._listener])
            finally:
                if self.started:
                    await self.shutdown([self._listener])

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the command, which has more than this server to stop."""
        yield
