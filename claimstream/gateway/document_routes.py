"""Routes for adding evidence, reading it and withdrawing it."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import ValidationError

from claimstream import limits
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.gateway import uploads
from claimstream.gateway.dependencies import Limit, Offset, Service
from claimstream.identity import digest, page_key
from claimstream.ingestors import sources
from claimstream.ingestors.parsing import Content
from claimstream.memory.evidence import documents, library
from claimstream.schemas.documents import Entry
from claimstream.schemas.fields import describe
from claimstream.schemas.library import Added, DocumentRequest, Documents, WholeDocument
from claimstream.services.adding import documents_in

STORED_AT_ONCE = 200
PROMPTLY_INDEXED = 20
"""More documents than this at once go in the background lane."""
LISTED_PROBLEMS = 20

router = APIRouter(prefix="/v1/documents")

_ABSENT = "there is no such document in the evidence"
_BODIES = {
    "application/json": {"schema": DocumentRequest.model_json_schema()},
    "multipart/form-data": {"schema": uploads.FORM},
}


@router.post("", status_code=201, openapi_extra={"requestBody": {"content": _BODIES}})
async def add_documents(request: Request, context: Service) -> Added:
    """Add a page, a text or an uploaded file to the evidence. It is searchable a moment later."""
    # The body is read here, and not by FastAPI, so that a stranger's upload is refused unread.
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        content = await uploads.read(request, context)
    else:
        content = await _content_of_json(request, context)
    problems: list[str] = []
    found = await asyncio.to_thread(list, await documents_in(content, context.fetcher, problems))
    if not found:
        raise BadInput(problems[0] if problems else f"{content.name} holds no document")
    added = 0
    for start in range(0, len(found), STORED_AT_ONCE):
        async with context.database.transaction() as connection:
            added += await documents.add(
                connection,
                found[start : start + STORED_AT_ONCE],
                "interactive" if len(found) <= PROMPTLY_INDEXED else "background",
            )
    ids = list(dict.fromkeys(document.id for document in found))
    return Added(
        documents=ids,
        added=added,
        unchanged=max(len(ids) - added, 0),
        failed=len(problems),
        problems=problems[:LISTED_PROBLEMS],
    )


@router.get("")
async def list_documents(
    context: Service,
    q: Annotated[str, Query(max_length=limits.TITLE_CHARACTERS)] = "",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Documents:
    """The newest first. `q` is a part of the title or of the address."""
    async with context.database.transaction() as connection:
        return Documents(documents=await library.listed(connection, q, limit, offset))


@router.get("/{document_id:path}")
async def get_document(document_id: str, context: Service) -> WholeDocument:
    async with context.database.transaction() as connection:
        if document := await library.find(connection, document_id):
            return document
    raise HTTPException(404, _ABSENT)


@router.delete("/{document_id:path}", status_code=204)
async def withdraw_document(document_id: str, context: Service) -> None:
    """Take it out of the evidence. Verdicts that rested on it are checked again."""
    async with context.database.transaction() as connection:
        if not await documents.withdraw(connection, [document_id]):
            raise HTTPException(404, _ABSENT)


async def _content_of_json(request: Request, context: Context) -> Content:
    try:
        wanted = DocumentRequest.model_validate_json(await request.body())
    except ValidationError as error:
        raise BadInput(describe(error.errors())) from None
    if wanted.text is None:
        return await sources.read_url(wanted.url or "", context.fetcher)
    # The ids are those that `ingest` gives, so that one page or text is stored once.
    key = page_key(wanted.url)
    document_id = digest("page", key) if key else digest("text", wanted.text.strip())
    entry = Entry(
        id=document_id,
        title=wanted.title or "",
        url=wanted.url,
        published_at=wanted.published_at,
        text=wanted.text,
    )
    return Content("the text", "text", [entry])
