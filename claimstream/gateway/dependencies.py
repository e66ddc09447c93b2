"""What a route is given: the service, who is calling, and a way to wait for a check."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Query, Request

from claimstream.context import Context
from claimstream.errors import Outage
from claimstream.gateway import callers, guard, permissions
from claimstream.gateway.callers import Caller
from claimstream.memory.checking import checks
from claimstream.schemas.checks import Check


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Service = Annotated[Context, Depends(_context)]
Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=1_000_000)]


async def admit(request: Request) -> None:
    """Identify the caller, and refuse one whom `rules` bars. It runs before every HTTP route."""
    await admit_to(f"{request.method} {request.scope['route'].path}", request)


async def admit_to(route: str, request: Request) -> None:
    if permissions.RULES.get(route) != "anyone":
        token = guard.bearer(request.headers.get("authorization"))
        # A link cannot carry a header, so the Atom feed's address may have a token of its own.
        in_address = request.query_params.get("token") if route == permissions.ATOM_FEED else None
        caller = await callers.identify(request, token, in_address)
        permissions.require(route, caller)
        request.state.caller = caller


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Calling = Annotated[Caller, Depends(_caller)]


async def wait_for_check(request: Request, check_id: str, seconds: float) -> Check | None:
    """Return the finished check, or None on a timeout, a shutdown or an outage.

    The check has been accepted either way, so after None the route must tell the caller its id.
    """
    state = request.app.state
    with suppress(TimeoutError, Outage):
        async with asyncio.timeout(0 if state.stopping else seconds) as deadline:
            # The server expires every deadline in this set when it shuts down.
            state.deadlines.add(deadline)
            try:
                return await checks.wait(
                    state.context.database, check_id, request.state.caller.owner
                )
            finally:
                state.deadlines.remove(deadline)
    return None
