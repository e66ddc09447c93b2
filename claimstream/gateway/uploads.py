"""Reads the file in a form."""

from fastapi import Request
from starlette.datastructures import UploadFile

from claimstream import limits
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.ingestors import sources
from claimstream.ingestors.markup import as_title
from claimstream.ingestors.parsing import Content

FORM = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}
BODY = {"requestBody": {"content": {"multipart/form-data": {"schema": FORM}}}}


async def read(
    request: Request, context: Context, minutes: int = limits.RECORDING_MINUTES
) -> Content:
    """Read and parse the form's file. Raise BadInput if there is none, or it cannot be read."""
    async with request.form(max_files=1) as form:
        file = next((part for part in form.values() if isinstance(part, UploadFile)), None)
        if file is None:
            raise BadInput("the form has no file")
        name = as_title(file.filename or "").replace("\\", "/").rpartition("/")[2]
        data = await file.read()
    return await sources.read_upload(name or "the file", data, context.settings, minutes)
