"""Routes for adding evidence, reading it and withdrawing it."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import ValidationError

from claimstream import limits
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.gateway import uploads
from claimstream.gateway.dependencies import Limit, Offset, Service
from claimstream.ingestors.parsing import Content
from claimstream.memory.evidence import documents, erasure
from claimstream.rules.editions.likeness import Origin
from claimstream.schemas.documents import Added, DocumentRequest, Documents, WholeDocument
from claimstream.schemas.fields import describe
from claimstream.services import adding

router = APIRouter(prefix="/v1/documents")

_ABSENT = "there is no such document in the evidence"
_BODIES = {
    "application/json": {"schema": DocumentRequest.model_json_schema()},
    "multipart/form-data": {"schema": uploads.FORM},
}


@router.post("", status_code=201, openapi_extra={"requestBody": {"content": _BODIES}})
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


@router.get("")
async def list_documents(
    context: Service,
    q: Annotated[str, Query(max_length=limits.TITLE_CHARACTERS)] = "",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Documents:
    """The newest first. `q` is a part of the title or of the address."""
    async with context.database.transaction() as connection:
        return Documents(documents=await documents.listed(connection, q, limit, offset))


@router.get("/{document_id:path}")
async def get_document(document_id: str, context: Service) -> WholeDocument:
    async with context.database.transaction() as connection:
        if document := await documents.whole(connection, document_id):
            return document
    raise HTTPException(404, _ABSENT)


@router.delete("/{document_id:path}", status_code=204)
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
