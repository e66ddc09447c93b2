"""Routes for adding documents and statistical tables, reading them and withdrawing them."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from claimstream import limits
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.gateway import uploads
from claimstream.gateway.dependencies import Limit, Offset, Service
from claimstream.ingestors.pages.markup import as_title, web_link
from claimstream.ingestors.parsing import Content
from claimstream.ingestors.statistics import sources
from claimstream.memory.evidence import documents, erasure
from claimstream.rules.editions.likeness import Origin
from claimstream.schemas.documents import Added, DocumentRequest, Documents, WholeDocument
from claimstream.schemas.fields import describe, storable
from claimstream.schemas.statistics import Figures, TableOptions, TablePreview, TableRead
from claimstream.services import adding, tables

router = APIRouter(prefix="/v1")

_ABSENT = "there is no such document in the evidence"
_BODIES = {
    "application/json": {"schema": DocumentRequest.model_json_schema()},
    "multipart/form-data": {"schema": uploads.FORM},
}

_NAMES = [*TableOptions.model_fields, "source", "subscribe", "replace"]
_FIELDS = {name: {"type": "string"} for name in _NAMES}
_FORM = {
    "type": "object",
    "properties": _FIELDS | {"file": {"type": "string", "format": "binary"}},
    "required": ["title"],
}
_BODY = {"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}}


@router.post("/documents", status_code=201, openapi_extra={"requestBody": {"content": _BODIES}})
async def add_documents(request: Request, context: Service, replace: bool = False) -> Added:
    """Add a page, a text or an uploaded file to the evidence. It is searchable a moment later.

    It replaces a document only if it is plainly a new edition of it. With `replace`, a shared id,
    address or file name is enough.
    """
    # The body is read here, and not by FastAPI, so that a stranger's upload is refused unread.
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        content = await uploads.read(request, context)
        origin = adding.origin_of_upload(content.name)
    else:
        content, origin = await _content_of_json(request, context)
    return await adding.store(content, origin, context, replace=replace)


@router.get("/documents")
async def list_documents(
    context: Service,
    q: Annotated[str, Query(max_length=limits.TITLE_CHARACTERS)] = "",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Documents:
    """The newest first. `q` is a part of the title or of the address."""
    async with context.database.transaction() as connection:
        return Documents(documents=await documents.listed(connection, q, limit, offset))


@router.get("/documents/{document_id:path}")
async def get_document(document_id: str, context: Service) -> WholeDocument:
    async with context.database.transaction() as connection:
        if document := await documents.whole(connection, document_id):
            return document
    raise HTTPException(404, _ABSENT)


@router.delete("/documents/{document_id:path}", status_code=204)
async def withdraw_document(document_id: str, context: Service, erase: bool = False) -> None:
    """Take it out of the evidence. Verdicts that rested on it are checked again.

    With `erase`, its text and every quote of it are deleted too, even if it was withdrawn before.
    """
    remove = erasure.erase_documents if erase else documents.withdraw
    async with context.database.transaction() as connection:
        if not await remove(connection, [document_id]):
            raise HTTPException(404, _ABSENT)


async def _content_of_json(request: Request, context: Context) -> tuple[Content, Origin]:
    try:
        wanted = DocumentRequest.model_validate_json(await request.body())
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None
    return await uploads.for_sender(request, adding.read(wanted, context.fetcher))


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
