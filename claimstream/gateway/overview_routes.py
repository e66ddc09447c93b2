"""Routes for what the installation knows, its first steps, and its watchlists' alerts."""

from typing import Literal

from fastapi import APIRouter, HTTPException

from claimstream.errors import Conflict
from claimstream.gateway.dependencies import Calling, Limit, Service
from claimstream.memory.people import desk, watchlists
from claimstream.memory.postgres import installation
from claimstream.schemas.desk import (
    Alert,
    AlertsRead,
    LiveSearchRequest,
    Overview,
    Period,
    Watchlist,
    WatchlistRequest,
)

router = APIRouter(prefix="/v1")


@router.get("/overview")
async def get_overview(context: Service, caller: Calling) -> Overview:
    """What a claim would be checked against, and for an editor what waits to be seen."""
    async with context.database.transaction() as connection:
        counts = await desk.counts(connection)
        contact = await installation.contact(connection)
        providers = await context.providers(connection)
        if caller.owner.private:
            counts |= {"feeds": 0, "alert_channels": 0}
        else:
            counts["unread_alerts"] = await watchlists.unread(connection, caller.owner)
    outside = [provider.name for provider in context.web.providers if not provider.is_local]
    lacks_contact = any(provider.lacks_contact for provider in providers)
    return Overview(
        **counts,
        providers=[provider.name for provider in providers],
        offered_providers=outside if context.settings.live_search is None else [],
        needs_contact=lacks_contact and not contact,
    )


@router.put("/live-search", status_code=204)
async def set_live_search(request: LiveSearchRequest, context: Service) -> None:
    """Turn live search on or off, for every process that CLAIMSTREAM_LIVE_SEARCH does not bind."""
    if context.settings.live_search not in (None, request.on):
        raise Conflict("this server's CLAIMSTREAM_LIVE_SEARCH decides that")
    async with context.database.transaction() as connection:
        if context.settings.live_search is None:
            await installation.save_live_search(connection, request.on)
        if request.contact:
            await installation.save_contact(connection, request.contact)


@router.get("/activity")
async def get_activity(
    context: Service, caller: Calling, by: Literal["hour", "day"] = "hour", count: Limit = 24
) -> list[Period]:
    async with context.database.transaction() as connection:
        return await desk.activity(connection, by, count, caller.owner)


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
