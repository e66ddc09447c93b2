"""Routes for checking, searching and looking a value up."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response

from claimstream import limits
from claimstream.errors import BadInput, Forbidden
from claimstream.gateway import callers, dependencies, uploads
from claimstream.gateway.dependencies import Calling, Limit, Offset, Service
from claimstream.ingestors.media import kinds
from claimstream.ingestors.sources import as_article, read_upload
from claimstream.memory.checking import checks, erasure, history
from claimstream.memory.evidence import search
from claimstream.memory.work import events
from claimstream.processors.claims import fact_checks, wording
from claimstream.processors.drafts.sources import as_source
from claimstream.rules.extraction import message
from claimstream.rules.verdict.report import score_steps
from claimstream.schemas.checks import (
    Accepted,
    Article,
    Check,
    CheckDetails,
    CheckRequest,
    Claim,
    Matches,
    MessageReply,
    MessageRequest,
    PastChecks,
)
from claimstream.schemas.documents import SearchResults
from claimstream.schemas.drafts import FileText
from claimstream.schemas.fields import storable
from claimstream.schemas.lookups import Lookup, LookupRequest
from claimstream.schemas.research import ModelChoices
from claimstream.services import asking, tools
from claimstream.services.lookup import lookup
from claimstream.text.language import unreadable

LONGEST_WAIT = 600

router = APIRouter()

MESSAGE_SECONDS = 300


@router.post("/v1/checks", status_code=202, responses={200: {"model": Check}})
async def create_check(
    wanted: CheckRequest,
    request: Request,
    response: Response,
    context: Service,
    caller: Calling,
    wait: Annotated[float, Query(ge=0, allow_inf_nan=False)] = 0,
    idempotency_key: Annotated[str | None, Header(max_length=limits.ID_CHARACTERS)] = None,
) -> Check | Accepted:
    """Accept a claim, an article or a draft. With `wait`, return a result that is ready in time."""
    charge = partial(callers.charge, caller, context)
    if wanted.image is None:
        check_id = await asking.start(
            wanted.subject(),
            caller.owner,
            context,
            idempotency_key,
            charge=charge,
            search=wanted.search,
        )
    else:
        if kinds.kind_of(wanted.image) != "picture":
            raise BadInput("the image is not a PNG, JPEG, WebP, GIF, BMP, TIFF or AVIF")
        asking.require_usable(wanted.model, context)
        # Reading is the costly part, so an image is charged for even if it has no words.
        await charge()
        reading = read_upload("the image", wanted.image, context.settings)
        article = as_article(await uploads.for_sender(request, reading))
        given = wanted.model_dump(include={"url", "title", "published_at", "model", "min_claims"})
        check_id = await asking.start(
            article.model_copy(update=given),
            caller.owner,
            context,
            idempotency_key,
            search=wanted.search,
        )
    if wait and (
        check := await dependencies.wait_for_check(request, check_id, min(wait, LONGEST_WAIT))
    ):
        response.status_code = 200
        return check
    return Accepted(check_id=check_id)


@router.post("/v1/checks/file", status_code=202, openapi_extra=uploads.BODY)
async def check_file(request: Request, context: Service, caller: Calling) -> Accepted:
    """Check an uploaded article of any kind. It answers once the file has been read."""
    # Reading is the costly part, so a file is charged for even if it cannot be read.
    await callers.charge(caller, context)
    content = await uploads.read(
        request, context, limits.CHECKED_MINUTES, limits.ARTICLE_CHARACTERS
    )
    return Accepted(check_id=await asking.start(as_article(content), caller.owner, context))


@router.post("/v1/read", openapi_extra=uploads.BODY)
async def read_file(request: Request, context: Service, caller: Calling) -> FileText:
    """Return an uploaded file's text, to send as a draft or as its source. Nothing is stored."""
    await callers.charge(caller, context)
    content = await uploads.read(request, context, limits.CHECKED_MINUTES)
    links = content.entries[0].links if content.is_one_text else []
    return FileText(source=as_source(content), links=links)


@router.get("/v1/checks")
async def list_checks(
    context: Service, caller: Calling, limit: Limit = 50, offset: Offset = 0
) -> PastChecks:
    """The caller's own, newest first."""
    async with context.database.transaction() as connection:
        return PastChecks(checks=await history.of_owner(connection, caller.owner, limit, offset))


@router.get("/v1/checks/{check_id}")
async def get_check(check_id: str, context: Service, caller: Calling) -> Check:
    async with context.database.transaction() as connection:
        viewer = caller.owner
        if caller.role == "anonymous":
            # An anonymous caller is a new owner at each request, so knowing the id must suffice.
            owner = await checks.owner_of(connection, check_id)
            if owner and owner.name.startswith(events.ANONYMOUS):
                viewer = owner
        check = await checks.get(connection, check_id, viewer)
    if check is None:
        raise HTTPException(404, "there is no such check")
    return check


@router.get("/v1/checks/{check_id}/details")
async def get_check_details(check_id: str, context: Service, caller: Calling) -> CheckDetails:
    report = (await get_check(check_id, context, caller)).report
    async with context.database.transaction() as connection:
        subject = await history.subject(connection, check_id)
        return CheckDetails(
            claim=subject if isinstance(subject, str) else None,
            article=None if isinstance(subject, str) else subject,
            given=(await checks.load(connection, check_id)).given,
            score_steps=score_steps(report.claims, report.tone) if report else [],
            overall_verdicts=await history.overall_verdicts(connection, check_id),
            unasked_providers=await asking.unasked_providers(connection, check_id, context),
        )


@router.delete("/v1/checks/{check_id}")
async def delete_check(
    check_id: str, context: Service, caller: Calling, erase: bool | None = None
) -> Check:
    """Cancel an unfinished check, or erase a finished one, and return it as it last stood.

    With `erase=true` it is erased either way, and with `erase=false` it never is.
    """
    check = await get_check(check_id, context, caller)
    is_to_go = check.finished if erase is None else erase
    async with context.database.transaction() as connection:
        # Whoever can see a private check is its owner.
        owner = await checks.owner_of(connection, check_id)
        is_anothers = owner and not owner.private and owner != caller.owner
        if is_to_go and is_anothers and caller.role != "admin":
            raise Forbidden("only an admin, or whoever asked for a check, may erase it")
        await checks.cancel(connection, check_id)
    check = await get_check(check_id, context, caller)
    if is_to_go:
        async with context.database.transaction() as connection:
            await erasure.erase_check(connection, check_id)
    return check


@router.post("/v1/match")
async def match_claim(claim: Claim, context: Service, caller: Calling) -> Matches:
    """Earlier fact-checks, best first."""
    await callers.charge(caller, context)
    found = await fact_checks.match(claim.claim, claim.claim_date, "interactive", context)
    return Matches(matches=found)


@router.get("/v1/search")
async def search_memory(
    q: Annotated[str, Query(min_length=1, max_length=limits.CLAIM_CHARACTERS)],
    context: Service,
    caller: Calling,
    limit: Annotated[int, Query(ge=1, le=search.DEPTH)] = 10,
) -> SearchResults:
    """The best passages by words and meaning, and the verdicts on related claims."""
    await callers.charge(caller, context)
    return await tools.search_memory(storable(q), limit, caller.owner, context)


@router.get("/v1/models")
async def list_models(context: Service, caller: Calling) -> ModelChoices:
    return await tools.model_choices(caller.owner, context)


@router.post("/api/verify")
async def verify_value(request: LookupRequest, context: Service, caller: Calling) -> Lookup:
    """The value on which independent sources agree."""
    await callers.charge(caller, context)
    return await lookup(request, context, caller.owner)


@router.post("/message")
async def check_message(
    sent: MessageRequest, request: Request, context: Service, caller: Calling
) -> MessageReply:
    """Check whatever a message claims, and wait for the answer."""
    text = sent.message
    asking.require_usable(sent.model, context)
    await callers.charge(caller, context)
    found = await asyncio.to_thread(message.statements, text)
    if found and (reason := await asyncio.to_thread(unreadable, text, context.settings.languages)):
        raise BadInput(f"not checked: {reason}")
    analysis = await wording.analyze(
        text, "interactive", context.models, private=caller.owner.private
    )
    nothing = "This makes no claim that can be checked."
    if not found:
        return message.reply([], analysis, None, nothing)
    subject: Claim | Article = Article(text=text, model=sent.model)
    if message.is_one_claim(found):
        subject = Claim(claim=found[0], model=sent.model)
    check_id = await asking.start(subject, caller.owner, context, search=sent.search)
    if not await dependencies.wait_for_check(request, check_id, MESSAGE_SECONDS):
        raise HTTPException(504, f"the check is still running, as /v1/checks/{check_id}")
    check = await asking.result(check_id, caller.owner, context)
    return message.reply(check.verdicts, analysis, check_id, nothing)
