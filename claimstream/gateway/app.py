"""Assembles the gateway, and serves it."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.routing import Route

from claimstream import __version__, limits
from claimstream.concurrency import alongside
from claimstream.context import Context
from claimstream.errors import (
    BadInput,
    ClaimstreamError,
    Conflict,
    Forbidden,
    NotSignedIn,
    OverQuota,
)
from claimstream.gateway import (
    account_routes,
    broadcast_routes,
    check_routes,
    claim_routes,
    document_routes,
    feed_routes,
    health,
    mcp_route,
    metrics,
    overview_routes,
    pages,
    queue_routes,
    sign_in_routes,
    story_routes,
    stream,
)
from claimstream.gateway.credentials import Google
from claimstream.gateway.dependencies import admit
from claimstream.gateway.guard import Guard
from claimstream.gateway.stream import Hub
from claimstream.net.transport import is_loopback
from claimstream.schemas.fields import describe

SHUTDOWN_SECONDS = 5

_HTTP = (
    check_routes,
    sign_in_routes,
    claim_routes,
    queue_routes,
    overview_routes,
    document_routes,
    story_routes,
    feed_routes,
    broadcast_routes,
    account_routes,
    health,
    metrics,
    pages,
)
_STATUSES = {Conflict: 409, BadInput: 422, NotSignedIn: 401, Forbidden: 403, OverQuota: 429}


def describe_api() -> dict[str, Any]:
    """Return the OpenAPI document. This needs no running service."""
    return _with_routes().openapi()


def _with_routes() -> FastAPI:
    # The interactive docs pages would load their scripts from another site.
    app = FastAPI(title="claimstream", version=__version__, docs_url=None, redoc_url=None)
    for module in _HTTP:
        app.include_router(module.router, dependencies=[Depends(admit)])
    app.include_router(stream.router)
    return app


def create_app(context: Context, shared: bool = False) -> FastAPI:
    """Build the gateway's app. `shared` is true if it will listen on more than loopback."""
    app = _with_routes()
    state = app.state
    state.context, state.shared = context, shared
    state.stopping, state.deadlines = False, set()
    state.hub, state.google = Hub(context.database), Google(context.fetcher)
    state.mcp = mcp_route.Endpoint(context)
    app.router.routes.insert(0, Route("/mcp", state.mcp))
    app.add_middleware(Guard, settings=context.settings, shared=shared)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(ClaimstreamError)(_refused)
    return app


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    detail = describe(error.errors())
    if isinstance(error.body, bytes):
        detail = "send JSON, with the header 'Content-Type: application/json'"
    return JSONResponse({"detail": detail}, 422)


async def _refused(request: Request, error: ClaimstreamError) -> JSONResponse:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    headers = {}
    if status == 401:
        # Feed readers wait to be asked for a password. Elsewhere it would make a browser prompt.
        is_feed = request.url.path.endswith(".atom")
        headers["WWW-Authenticate"] = 'Basic realm="claimstream"' if is_feed else "Bearer"
    elif status in (429, 503):
        headers["Retry-After"] = str(error.retry_after if isinstance(error, OverQuota) else 5)
    return JSONResponse({"detail": str(error)}, status, headers)


class Server(uvicorn.Server):
    def __init__(self, context: Context, listener: socket.socket) -> None:
        self._app = create_app(context, shared=not is_loopback(listener.getsockname()[0]))
        config = uvicorn.Config(
            self._app,
            lifespan="off",
            log_config=None,
            access_log=False,
            forwarded_allow_ips=list(context.settings.proxies),
            ws_max_size=limits.STREAM_MESSAGE_BYTES,
            # Deflate would compress each event again for every client, with a buffer for each.
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._listener = listener

    async def run_until_cancelled(self) -> None:
        state = self._app.state
        async with alongside(state.mcp.run, state.hub.run):
            try:
                await self.serve([self._listener])
            finally:
                # End every `wait_for_check` now, so that its request is answered before shutdown.
                state.stopping = True
                for deadline in state.deadlines:
                    if not deadline.expired():
                        deadline.reschedule(asyncio.get_running_loop().time())
                if self.started:
                    await self.shutdown([self._listener])

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave SIGINT and SIGTERM to the command, which has more than this server to stop."""
        yield
