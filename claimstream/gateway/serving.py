"""Starts a caller's check, and waits for it no longer than the gateway stays up."""

import asyncio
from contextlib import suppress

from fastapi import Request

from claimstream.context import Context
from claimstream.errors import BadInput, Outage
from claimstream.gateway import callers
from claimstream.gateway.callers import Caller
from claimstream.ingestors.media import kinds
from claimstream.ingestors.sources import as_article, read_upload
from claimstream.memory.checking import checks
from claimstream.schemas.checks import Article, Check, CheckRequest, Claim
from claimstream.services import asking


async def start(
    subject: Claim | Article, caller: Caller, context: Context, key: str | None = None
) -> str:
    """A request that is refused or repeated is not charged."""
    if refusal := context.llms.refusal(subject.model):
        raise BadInput(refusal)
    if check_id := asking.id_for(subject, caller.owner, key):
        async with context.database.transaction() as connection:
            if await checks.owner_of(connection, check_id):
                return check_id
    await callers.charge(caller, context)
    return await asking.start(subject, caller.owner, context, key)


async def start_on_image(
    wanted: CheckRequest, caller: Caller, context: Context, key: str | None = None
) -> str:
    """Reading is the costly part, so an image is charged for even if it has no words."""
    image = wanted.image or b""
    if kinds.kind_of(image) != "picture":
        raise BadInput("the image is not a PNG, JPEG, WebP, GIF, BMP, TIFF or AVIF")
    await callers.charge(caller, context)
    read = as_article(await read_upload("the image", image, context.settings))
    given = wanted.model_dump(include={"url", "title", "published_at", "model", "min_claims"})
    return await asking.start(read.model_copy(update=given), caller.owner, context, key)


async def wait(request: Request, check_id: str, seconds: float) -> Check | None:
    """None if it has not finished. The caller must then be told its id, since it was accepted."""
    state = request.app.state
    with suppress(TimeoutError, Outage):
        async with asyncio.timeout(0 if state.stopping else seconds) as deadline:
            state.deadlines.add(deadline)
            try:
                return await checks.wait(
                    state.context.database, check_id, request.state.caller.owner
                )
            finally:
                state.deadlines.remove(deadline)
    return None
