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


async def caller(
    request: Request, context: Service, authorization: Annotated[str | None, Header()] = None
) -> Owner:
    if owner := access.identify(access.bearer(authorization), context.settings):
        return owner
    # Feed readers wait to be asked for a password. Elsewhere it would make a browser prompt.
    scheme = 'Basic realm="claimstream"' if request.url.path.endswith(".atom") else "Bearer"
    raise HTTPException(401, access.NO_TOKEN, headers={"WWW-Authenticate": scheme})


Caller = Annotated[Owner, Depends(caller)]
