"""Routes for the queue, and for what editors do with its rows."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from claimstream.gateway.claim_routes import require_claim
from claimstream.gateway.dependencies import Calling, Service
from claimstream.memory.checking import claim_clusters
from claimstream.memory.evidence import edits
from claimstream.memory.people import queue
from claimstream.memory.work import backlog
from claimstream.rules.verdict import explanation
from claimstream.schemas.desk import MergeRequest, Queue, QueueFilter, QueueRow
from claimstream.schemas.verdicts import Verdict

OPERATOR_NAME = "The operator"

router = APIRouter(prefix="/v1")


@router.get("/queue")
async def get_queue(
    wanted: Annotated[QueueFilter, Query()], context: Service, caller: Calling
) -> Queue:
    """Claims seen lately, by check-worthiness and spread, and how much work waits."""
    await queue.catch_up(context.database)
    async with context.database.transaction() as connection:
        found = await queue.page(connection, wanted, caller.owner.name)
        mended = (row["claim_id"] for row in found if row["has_edits"])
        mends = {claim_id: await edits.mending(connection, claim_id) for claim_id in mended}
        waiting, flagged = await backlog.measure(connection), await queue.count_flagged(connection)
    rows = []
    for row in found:
        verdict, outlets = row["verdict"] and Verdict(**row["verdict"]), len(row["sources"])
        why = explanation.why_ranked(
            verdict, row["worth"], row["sightings"], outlets, row["disputes"], row["repeated_by"]
        )
        worked_out = {
            "verdict": verdict,
            "worth": queue.USUAL_WORTH if row["worth"] is None else row["worth"],
            "edits": mends.get(row["claim_id"], []),
            "taken_by": row["taker_name"],
            "is_mine": row["taker"] == caller.owner.name,
        }
        rows.append(QueueRow(**row | worked_out, outlets=outlets, why=why))
    total = found[0]["total"] if found else 0
    return Queue(rows=rows, total=total, flagged=flagged, backlog=waiting)


@router.put("/claims/{claim_id}/taken", status_code=204)
async def take_claim(claim_id: str, context: Service, caller: Calling) -> None:
    """Tell the other editors that you have its row in hand. 409 if one of them has."""
    name = caller.user.name if caller.user else OPERATOR_NAME
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        await queue.take(connection, claim_id, caller.owner.name, name)


@router.delete("/claims/{claim_id}/taken", status_code=204)
async def release_claim(claim_id: str, context: Service, caller: Calling) -> None:
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        await queue.release(connection, claim_id)


@router.put("/claims/{claim_id}/dismissed", status_code=204)
async def dismiss_claim(claim_id: str, context: Service, caller: Calling) -> None:
    """Take its row off the queue, until it is found wrong or disputed. 409 if another has it."""
    await queue.catch_up(context.database)
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        await queue.dismiss(connection, claim_id, caller.owner.name)


@router.delete("/claims/{claim_id}/dismissed", status_code=204)
async def restore_claim(claim_id: str, context: Service, caller: Calling) -> None:
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        await queue.restore(connection, claim_id)


@router.post("/queue/merge", status_code=204)
async def merge_rows(request: MergeRequest, context: Service) -> None:
    """Make one row of these claims' rows."""
    async with context.database.transaction() as connection:
        if not await queue.are_public(connection, request.claim_ids):
            raise HTTPException(404, "there is no such claim among the desk's own")
        await claim_clusters.merge(connection, request.claim_ids, by_editor=True)


@router.post("/claims/{claim_id}/split", status_code=204)
async def split_row(claim_id: str, context: Service, caller: Calling) -> None:
    """Give this wording a row of its own, which only an editor can merge again."""
    async with context.database.transaction() as connection:
        await require_claim(connection, claim_id, caller)
        await claim_clusters.set_apart(connection, claim_id)
