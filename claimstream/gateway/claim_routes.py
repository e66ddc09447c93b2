"""Routes for the desk's work on claims."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from claimstream.gateway import callers
from claimstream.gateway.callers import Caller
from claimstream.gateway.dependencies import Calling, Service
from claimstream.memory import backlog, claims, desk, disputes, watchlists
from claimstream.memory.database import Connection
from claimstream.rules.verdict import account
from claimstream.schemas.desk import (
    Alert,
    ClaimPage,
    DisputeRequest,
    Period,
    Queue,
    QueueRow,
    ReviewRequest,
    Watchlist,
    WatchlistRequest,
)
from claimstream.schemas.verdicts import Verdict
from claimstream.services import reviewing
from claimstream.sinks import atom, exports

ATOM_ENTRIES = 100

router = APIRouter(prefix="/v1")

Limit = Annotated[int, Query(ge=1, le=500)]


@router.get("/queue")
async def get_queue(
    context: Service,
    view: desk.View = "open",
    days: Annotated[int, Query(ge=1, le=36_500)] = 7,
    limit: Limit = 50,
    offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> Queue:
    """Claims seen lately, by check-worthiness and spread, and how much work waits."""
    async with context.database.transaction() as connection:
        found = await desk.queue(connection, view, days, limit, offset)
        waiting = await backlog.measure(connection)
    rows = []
    for row in found:
        verdict = row["verdict"] and Verdict(**row["verdict"])
        worth = None if row["asked"] else row["worth"]
        why = account.why_ranked(verdict, worth, row["sightings"], row["outlets"], row["disputes"])
        rows.append(QueueRow(**row, why=why))
    return Queue(rows=rows, backlog=waiting)


@router.get("/claims/{claim_id}")
async def get_claim(claim_id: str, context: Service, caller: Calling) -> ClaimPage:
    async with context.database.transaction() as connection:
        await _require_claim(connection, claim_id, caller)
        claim = await claims.load(connection, claim_id)
        revisions = await desk.revisions(connection, claim_id)
        quotes = revisions[0].evidence if revisions else []
        return ClaimPage(
            claim_id=claim.id,
            claim=claim.text,
            revisions=revisions,
            surroundings=[await desk.surroundings(connection, one) for one in quotes],
            sightings=await desk.sightings(connection, claim_id, caller.owner),
            disputes=await disputes.of_claim(connection, claim_id),
            steps=account.steps(claim.run.dossier.model_copy(update={"research": claim.research}))
            if claim.run
            else [],
        )


@router.post("/claims/{claim_id}/review")
async def review_claim(
    claim_id: str, request: ReviewRequest, context: Service, caller: Calling
) -> Verdict:
    """Confirm or override the verdict. No model overwrites the result."""
    if caller.user:
        request = request.model_copy(update={"reviewer": caller.user.name})
    async with context.database.transaction() as connection:
        await _require_claim(connection, claim_id, caller)
        return await reviewing.review(connection, claim_id, request)


@router.post("/claims/{claim_id}/dispute", status_code=204)
async def dispute_claim(
    claim_id: str, request: DisputeRequest, context: Service, caller: Calling
) -> None:
    """Show the claim to the desk, at the top of its queue. The verdict stays as it is."""
    await callers.charge_writing(caller, context)
    async with context.database.transaction() as connection:
        await _require_claim(connection, claim_id, caller)
        await reviewing.dispute(connection, claim_id, caller.owner, request.note)


@router.get("/verdicts")
async def recent_verdicts(context: Service, caller: Calling, limit: Limit = 50) -> list[Verdict]:
    """The newest revisions."""
    async with context.database.transaction() as connection:
        return await desk.recent(connection, caller.owner, limit)


@router.get("/verdicts.atom")
async def verdict_feed(request: Request, context: Service, caller: Calling) -> Response:
    revisions = await recent_verdicts(context, caller, ATOM_ENTRIES)
    feed = atom.as_atom(revisions, _desk(request, context), context.database.installation)
    return Response(feed, media_type="application/atom+xml")


@router.get("/export/{name}")
async def export(
    name: exports.Name, request: Request, context: Service, caller: Calling
) -> Response:
    """Each claim's latest verdict."""
    await callers.charge_writing(caller, context)
    form, pages = exports.FORMATS[name], claims.latest_verdicts(context.database, caller.owner)
    saved_as = {"Content-Disposition": f'attachment; filename="verdicts.{form.suffix}"'}
    pieces = exports.written(name, pages, _desk(request, context))
    return StreamingResponse(pieces, 200, saved_as, form.media_type)


@router.get("/activity")
async def get_activity(
    context: Service, by: Literal["hour", "day"] = "hour", count: Limit = 24
) -> list[Period]:
    async with context.database.transaction() as connection:
        return await desk.activity(connection, by, count)


@router.get("/watchlists")
async def get_watchlists(context: Service) -> list[Watchlist]:
    async with context.database.transaction() as connection:
        return await watchlists.listed(connection)


@router.post("/watchlists", status_code=201)
async def add_watchlist(request: WatchlistRequest, context: Service) -> Watchlist:
    """It applies to the claims that are checked from now on."""
    vectors = await context.models.embed("interactive", [request.query] * (request.kind == "topic"))
    async with context.database.transaction() as connection:
        return await watchlists.add(connection, request, next(iter(vectors), None))


@router.delete("/watchlists/{watchlist_id}", status_code=204)
async def remove_watchlist(watchlist_id: str, context: Service) -> None:
    async with context.database.transaction() as connection:
        if not await watchlists.remove(connection, watchlist_id):
            raise HTTPException(404, "there is no such watchlist")


@router.get("/alerts")
async def get_alerts(context: Service) -> list[Alert]:
    async with context.database.transaction() as connection:
        return await watchlists.alerts(connection)


async def _require_claim(connection: Connection, claim_id: str, caller: Caller) -> None:
    if not await desk.is_visible(connection, claim_id, caller.owner):
        raise HTTPException(404, "there is no such claim")


def _desk(request: Request, context: Service) -> exports.Desk:
    settings = context.settings
    return exports.Desk(settings.desk_name, settings.desk_url or str(request.base_url))
