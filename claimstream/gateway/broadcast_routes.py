"""Routes for live speech: captions in, and a transcript with its verdicts out."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from claimstream import limits
from claimstream.gateway.dependencies import Limit, Offset, Service
from claimstream.memory.checking import broadcasts
from claimstream.schemas.broadcasts import (
    Broadcast,
    BroadcastRequest,
    Broadcasts,
    Captions,
    Transcript,
)
from claimstream.services.broadcasts import add_captions

router = APIRouter(prefix="/v1/broadcasts")

_ABSENT = "there is no such broadcast"


@router.post("", status_code=201)
async def start_broadcast(wanted: BroadcastRequest, context: Service) -> Broadcast:
    async with context.database.transaction() as connection:
        return await broadcasts.add(connection, wanted)


@router.get("")
async def list_broadcasts(context: Service, limit: Limit = 50, offset: Offset = 0) -> Broadcasts:
    """The newest first."""
    async with context.database.transaction() as connection:
        return Broadcasts(broadcasts=await broadcasts.listed(connection, limit, offset))


@router.post("/{broadcast_id}/captions")
async def send_captions(broadcast_id: str, given: Captions, context: Service) -> Broadcast:
    """Each claim is checked as its sentence ends."""
    if broadcast := await add_captions(broadcast_id, given, context):
        return broadcast
    raise HTTPException(404, _ABSENT)


@router.get("/{broadcast_id}")
async def get_transcript(
    broadcast_id: str,
    context: Service,
    after: Annotated[int | None, Query(ge=0, le=2 * limits.BROADCAST_LINES)] = None,
    limit: Limit = 200,
) -> Transcript:
    """The lines after the one numbered `after`, or without it the latest."""
    async with context.database.transaction() as connection:
        if transcript := await broadcasts.transcript(connection, broadcast_id, after, limit):
            return transcript
    raise HTTPException(404, _ABSENT)


@router.delete("/{broadcast_id}", status_code=204)
async def remove_broadcast(broadcast_id: str, context: Service) -> None:
    """Delete its transcript. Its claims keep their verdicts."""
    async with context.database.transaction() as connection:
        if not await broadcasts.remove(connection, broadcast_id):
            raise HTTPException(404, _ABSENT)
