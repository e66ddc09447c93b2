"""Routes for the desk's work on claims."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from claimstream.errors import Conflict
from claimstream.gateway import callers
from claimstream.gateway.callers import Caller
from claimstream.gateway.dependencies import Calling, Limit, Service
from claimstream.memory.checking import claim_search, claims
from claimstream.memory.evidence import edits, sources
from claimstream.memory.people import desk, queue, reviews
from claimstream.memory.postgres.database import Connection
from claimstream.rules.verdict import explanation
from claimstream.schemas.desk import (
    ClaimPage,
    DisputeRequest,
    Draft,
    ReviewRequest,
)
from claimstream.schemas.verdicts import Verdict
from claimstream.services import reviewing
from claimstream.sinks import drafts, exports

ATOM_ENTRIES = 100

router = APIRouter(prefix="/v1")


@router.get("/claims/{claim_id}")
async def get_claim(claim_id: str, context: Service, caller: Calling) -> ClaimPage:
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        claim = await claims.load(connection, claim_id)
        revisions = await desk.revisions(connection, claim_id)
        quotes = revisions[0].evidence if revisions else []
        is_reader = caller.owner.private
        steps = []
        if claim.run:
            dossier = claim.run.dossier.model_copy()
            dossier.research = claim.research
            steps = explanation.steps(dossier)
        return ClaimPage(
            claim_id=claim.id,
            claim=claim.text,
            revisions=revisions,
            surroundings=[await desk.surroundings(connection, quote) for quote in quotes],
            sightings=await desk.sightings(connection, claim_id, caller.owner),
            disputes=await reviews.disputes_of(connection, claim_id),
            wordings=await reviewing.wordings(connection, claim_id, caller.owner),
            taken_by=None
            if is_reader
            else (await queue.handling(connection, claim_id))["taker_name"],
            story_id=None if is_reader else await desk.story_of(connection, claim_id),
            steps=steps,
            edits=await edits.mending(connection, claim_id),
        )


@router.post("/claims/{claim_id}/review")
async def review_claim(
    claim_id: str, request: ReviewRequest, context: Service, caller: Calling
) -> Verdict:
    """Confirm or override the verdict, for its wordings too. No model overwrites the result."""
    if caller.user:
        request = request.model_copy()
        request.reviewer = caller.user.name
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        return await reviewing.review(connection, claim_id, request, caller.owner)


@router.get("/claims/{claim_id}/draft")
async def get_draft(claim_id: str, request: Request, context: Service, caller: Calling) -> Draft:
    """A reviewed claim as a fact-check to publish. 409 if it has no review."""
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        verdict = (await claims.load(connection, claim_id)).verdict
        if not (verdict and verdict.review):
            raise Conflict("a draft needs a review: confirm or override the verdict first")
        revisions = await desk.revisions(connection, claim_id)
        reviewed = next(one for one in revisions if one.change and one.change.cause == "review")
        (verdict,) = await sources.to_publish(connection, [verdict])
        others = await reviewing.wordings(connection, claim_id, caller.owner)
        sightings = await desk.sightings(connection, claim_id, caller.owner)
        mends = await edits.mending(connection, claim_id)
    alike = (
        wording
        for wording in others
        if wording.is_reviewed and wording.agrees and wording.verdict == verdict.verdict
    )
    covered = {claim_id, *(wording.claim_id for wording in alike)}
    places = [sighting for sighting in reversed(sightings) if sighting.claim_id in covered]
    return drafts.draft(verdict, reviewed, places, _desk(request, context), mends)


@router.post("/claims/{claim_id}/dispute", status_code=204)
async def dispute_claim(
    claim_id: str, request: DisputeRequest, context: Service, caller: Calling
) -> None:
    """Show the claim to the desk, at the top of its queue. The verdict stays as it is."""
    await callers.charge_writing(caller, context)
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        await reviewing.dispute(connection, claim_id, caller.owner, request.note)


@router.get("/verdicts")
async def recent_verdicts(
    context: Service, caller: Calling, limit: Limit = 50, current: bool = False
) -> list[Verdict]:
    """The newest revisions. With `current`, none that a later one has replaced."""
    async with context.database.transaction() as connection:
        return await desk.recent(connection, caller.owner, limit, current=current)


@router.get("/verdicts.atom")
async def verdict_feed(request: Request, context: Service, caller: Calling) -> Response:
    async with context.database.transaction() as connection:
        recent = await desk.recent(connection, caller.owner, ATOM_ENTRIES)
        revisions = await sources.to_publish(connection, recent)
    feed = exports.as_atom(revisions, _desk(request, context), context.database.installation)
    return Response(feed, media_type="application/atom+xml")


@router.get("/export/{name}")
async def export(
    name: exports.Name, request: Request, context: Service, caller: Calling
) -> Response:
    """Each claim's latest verdict."""
    await callers.charge_writing(caller, context)
    form, database = exports.FORMATS[name], context.database
    pages = sources.pages_to_publish(database, claim_search.latest_verdicts(database, caller.owner))
    saved_as = {"Content-Disposition": f'attachment; filename="verdicts.{form.suffix}"'}
    pieces = exports.written(name, pages, _desk(request, context))
    return StreamingResponse(pieces, 200, saved_as, form.media_type)


async def require_claim(connection: Connection, claim_id: str, caller: Caller) -> None:
    if not await desk.is_visible(connection, claim_id, caller.owner):
        raise HTTPException(404, "there is no such claim")


def _desk(request: Request, context: Service) -> exports.Desk:
    return exports.Desk.of(context.settings, str(request.base_url))
