"""Routes for watchlists and their alerts."""

from fastapi import APIRouter, HTTPException

from claimstream.gateway.dependencies import Calling, Service
from claimstream.memory.people import watchlists
from claimstream.schemas.desk import Alert, AlertsRead, Watchlist, WatchlistRequest

router = APIRouter(prefix="/v1")


@router.get("/watchlists")
async def get_watchlists(context: Service) -> list[Watchlist]:
    async with context.database.transaction() as connection:
        return await watchlists.listed(connection)


@router.post("/watchlists", status_code=201)
async def add_watchlist(request: WatchlistRequest, context: Service) -> Watchlist:
    """It raises alerts on the claims that are checked from now on."""
    topics = [request.query] if request.query and request.kind == "topic" else []
    vectors = await context.models.embed("interactive", topics)
    async with context.database.transaction() as connection:
        return await watchlists.add(connection, request, next(iter(vectors), None))


@router.delete("/watchlists/{watchlist_id}", status_code=204)
async def remove_watchlist(watchlist_id: str, context: Service) -> None:
    async with context.database.transaction() as connection:
        if not await watchlists.remove(connection, watchlist_id):
            raise HTTPException(404, "there is no such watchlist")


@router.get("/alerts")
async def get_alerts(context: Service, caller: Calling) -> list[Alert]:
    async with context.database.transaction() as connection:
        return await watchlists.alerts(connection, caller.owner)


@router.post("/alerts/read", status_code=204)
async def mark_alerts_read(request: AlertsRead, context: Service, caller: Calling) -> None:
    """Mark alerts as read, for the caller alone."""
    async with context.database.transaction() as connection:
        await watchlists.mark_read(connection, caller.owner, request.up_to)
