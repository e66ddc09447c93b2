"""What a route is given: the service, and who is calling."""

from typing import Annotated

from fastapi import Depends, Query, Request

from claimstream.context import Context
from claimstream.gateway import access, callers, permissions
from claimstream.gateway.callers import Caller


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
        token = access.bearer(request.headers.get("authorization"))
        # A link cannot carry a header, so the Atom feed's address may have a token of its own.
        in_address = request.query_params.get("token") if route == permissions.ATOM_FEED else None
        caller = await callers.identify(request, token, in_address)
        permissions.require(route, caller)
        request.state.caller = caller


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Calling = Annotated[Caller, Depends(_caller)]
