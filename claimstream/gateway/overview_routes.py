"""Routes for what the installation knows, and for the first steps in setting it up."""

from typing import Literal

from fastapi import APIRouter

from claimstream.gateway.dependencies import Calling, Limit, Service
from claimstream.memory.people import desk, watchlists
from claimstream.memory.postgres import installation
from claimstream.schemas.desk import ContactRequest, Overview, Period

router = APIRouter(prefix="/v1")


@router.get("/overview")
async def get_overview(context: Service, caller: Calling) -> Overview:
    """What a claim would be checked against, and for an editor what waits to be seen."""
    async with context.database.transaction() as connection:
        counts = await desk.counts(connection)
        contact = await installation.contact(connection)
        if caller.owner.private:
            counts |= {"feeds": 0, "alert_channels": 0}
        else:
            counts["unread_alerts"] = await watchlists.unread(connection, caller.owner)
    providers = context.web.providers
    lacks_contact = any(provider.lacks_contact for provider in providers)
    return Overview(
        **counts,
        providers=[provider.name for provider in providers],
        needs_contact=lacks_contact and not contact,
    )


@router.put("/contact", status_code=204)
async def set_contact(request: ContactRequest, context: Service) -> None:
    """The operator's email address or page, which is sent to Wikimedia alone."""
    async with context.database.transaction() as connection:
        await installation.save_contact(connection, request.contact)


@router.get("/activity")
async def get_activity(
    context: Service, by: Literal["hour", "day"] = "hour", count: Limit = 24
) -> list[Period]:
    async with context.database.transaction() as connection:
        return await desk.activity(connection, by, count)
