"""What a route is given: the service, and who is calling."""

from typing import Annotated

from fastapi import Depends, Header, HTTPException, Request

from claimstream.gateway import access
from claimstream.memory.events import Owner
from claimstream.processors.context import Context


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Service = Annotated[Context, Depends(_context)]


async def caller(context: Service, authorization: Annotated[str | None, Header()] = None) -> Owner:
    if owner := access.identify(access.bearer(authorization), context.settings):
        return owner
    detail = "send the token as 'Authorization: Bearer TOKEN'"
    raise HTTPException(401, detail, headers={"WWW-Authenticate": "Bearer"})


Caller = Annotated[Owner, Depends(caller)]
