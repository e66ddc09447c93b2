"""Routes for what the installation knows, and for the first steps in setting it up."""

from typing import Literal

from fastapi import APIRouter

from claimstream.errors import Conflict
from claimstream.gateway.dependencies import Calling, Limit, Service
from claimstream.memory.people import desk, watchlists
from claimstream.memory.postgres import installation
from claimstream.schemas.desk import LiveSearchRequest, Overview, Period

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
