"""Waits for a check on behalf of a request, but no longer than the gateway stays up."""

import asyncio
from contextlib import suppress

from fastapi import Request

from claimstream.errors import Outage
from claimstream.memory.checking import checks
from claimstream.schemas.checks import Check


async def wait(request: Request, check_id: str, seconds: float) -> Check | None:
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
