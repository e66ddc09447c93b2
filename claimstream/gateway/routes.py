"""Routes for checking and searching."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, Response

from claimstream import limits
from claimstream.gateway.dependencies import Caller, Service
from claimstream.gateway.health import Health, health
from claimstream.memory import checks, search
from claimstream.processors import asking, matching, tools
from claimstream.schemas.checks import Accepted, Check, CheckRequest, Claim, Matches
from claimstream.schemas.documents import SearchResults
from claimstream.schemas.fields import storable

LONGEST_WAIT = 600

router = APIRouter()


@router.post("/v1/checks", status_code=202, responses={200: {"model": Check}})
async def create_check(
    request: CheckRequest,
    response: Response,
    context: Service,
    caller: Caller,
    wait: Annotated[float, Query(ge=0, allow_inf_nan=False)] = 0,
    idempotency_key: Annotated[str | None, Header(max_length=limits.ID_CHARACTERS)] = None,
) -> Check | Accepted:
    """Accept a claim or an article. With `wait`, return the result if it is ready in time."""
    check_id = await asking.start(request.subject(), caller, context, idempotency_key)
    if wait:
        with suppress(TimeoutError):
            async with asyncio.timeout(min(wait, LONGEST_WAIT)):
                check = await checks.wait(context.database, check_id, caller)
            response.status_code = 200
            return check
    return Accepted(check_id=check_id)


@router.get("/v1/checks/{check_id}")
async def get_check(check_id: str, context: Service, caller: Caller) -> Check:
    async with context.database.transaction() as connection:
        check = await checks.get(connection, check_id, caller)
    if check is None:
        raise HTTPException(404, "there is no such check")
    return check


@router.delete("/v1/checks/{check_id}")
async def cancel_check(check_id: str, context: Service, caller: Caller) -> Check:
    """Stop work on a check. One that has finished stays as it is."""
    await get_check(check_id, context, caller)
    async with context.database.transaction() as connection:
        await checks.cancel(connection, check_id)
    return await get_check(check_id, context, caller)


@router.post("/v1/match")
async def match_claim(claim: Claim, context: Service, caller: Caller) -> Matches:
    """Earlier fact-checks, best first."""
    found = await matching.match(claim.claim, claim.claim_date, "interactive", context)
    return Matches(matches=found)


@router.get("/v1/search")
async def search_memory(
    q: Annotated[str, Query(min_length=1, max_length=limits.CLAIM_CHARACTERS)],
    context: Service,
    caller: Caller,
    limit: Annotated[int, Query(ge=1, le=search.DEPTH)] = 10,
) -> SearchResults:
    """The best passages by words and meaning, and the verdicts on related claims."""
    return await tools.search_memory(storable(q), limit, caller, context)


@router.get("/health", responses={503: {"model": Health}})
async def get_health(response: Response, context: Service) -> Health:
    state = await health(context)
    response.status_code = 200 if state.ready else 503
    return state
