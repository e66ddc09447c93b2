"""Reads the file that a request brings, for as long as its sender waits."""

from collections.abc import Awaitable
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile

from claimstream import isolation, limits
from claimstream.concurrency import alongside
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.gateway.callers import Caller
from claimstream.ingestors import sources
from claimstream.ingestors.pages.markup import as_title
from claimstream.ingestors.parsing import Content

FORM = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}
BODY = {"requestBody": {"content": {"multipart/form-data": {"schema": FORM}}}}

_CLIENT_CLOSED_REQUEST = 499

Read = TypeVar("Read")


async def read(
    request: Request,
    context: Context,
    minutes: int = limits.RECORDING_MINUTES,
    characters: int = limits.DOCUMENT_CHARACTERS,
) -> Content:
    """Read and parse the form's file. Raise BadInput if there is none, or it cannot be read."""
    async with request.form(max_files=1) as form:
        file = next((part for part in form.values() if isinstance(part, UploadFile)), None)
        if file is None:
            raise BadInput("the form has no file")
        name = as_title(file.filename or "").replace("\\", "/").rpartition("/")[2]
        data = await file.read()
    reading = sources.read_upload(name or "the file", data, context.settings, minutes, characters)
    return await for_sender(request, reading)


async def for_sender(request: Request, reading: Awaitable[Read]) -> Read:
    """Await the reading within its sender's share of the workers, and stop it if they hang up.

    The request's body must have been read already.
    """

    async def fail_on_hanging_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        raise HTTPException(_CLIENT_CLOSED_REQUEST, "the sender hung up")

    caller: Caller = request.state.caller
    # An anonymous caller is a new owner at each request, and is known only by their address.
    with isolation.on_behalf_of(
        caller.address if caller.role == "anonymous" else caller.owner.name
    ):
        async with alongside(fail_on_hanging_up):
            return await reading
