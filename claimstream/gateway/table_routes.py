"""Routes for adding a statistical table, and for reading its figures."""

from fastapi import APIRouter, HTTPException, Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.gateway.dependencies import Offset, Service
from claimstream.ingestors.pages.markup import as_title, web_link
from claimstream.ingestors.statistics import sources
from claimstream.schemas.fields import describe, storable
from claimstream.schemas.statistics import Figures, TableOptions, TablePreview, TableRead
from claimstream.services import tables

router = APIRouter(prefix="/v1")

_NAMES = [*TableOptions.model_fields, "source", "subscribe", "replace"]
_FIELDS = {name: {"type": "string"} for name in _NAMES}
_FORM = {
    "type": "object",
    "properties": _FIELDS | {"file": {"type": "string", "format": "binary"}},
    "required": ["title"],
}
_BODY = {"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}}


@router.post("/statistics", status_code=201, openapi_extra=_BODY)
async def add_table(request: Request, context: Service) -> TableRead:
    """Add an uploaded `file`, or the one at the address `source`, as series."""
    addition = await _read(request, context)
    async with context.database.transaction() as connection:
        return await tables.add(connection, addition)


@router.post("/statistics/preview", openapi_extra=_BODY)
async def preview_table(request: Request, context: Service) -> TablePreview:
    """Read the same form, and store nothing."""
    return tables.preview((await _read(request, context)).table)


@router.get("/statistics/{table_id}")
async def get_figures(table_id: str, context: Service, series: Offset = 0) -> Figures:
    async with context.database.transaction() as connection:
        if figures := await tables.figures(connection, storable(table_id), series):
            return figures
    raise HTTPException(404, "there is no such table or series")


async def _read(request: Request, context: Context) -> tables.Addition:
    # The body is read here, and not by FastAPI, so that a stranger's upload is refused unread.
    async with request.form(max_files=1) as form:
        given = {name: value for name, value in form.items() if value and isinstance(value, str)}
        file, source = form.get("file"), web_link(given.get("source"), None)
        data = await file.read() if isinstance(file, UploadFile) else b""
    try:
        options = TableOptions.model_validate({"url": source} | given)
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None
    subscribe, replace = (
        given.get(name) not in (None, "false", "0") for name in ("subscribe", "replace")
    )
    if isinstance(file, UploadFile) and file.filename:
        source, subscribe = as_title(file.filename), False
        table = await sources.from_bytes(source, data, options)
    elif source:
        table = await sources.from_source(source, options, context.fetcher)
    else:
        raise BadInput("choose a file, or give the web address of one")
    return tables.Addition(table, options, source, subscribe, replace)
