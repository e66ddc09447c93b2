"""An editor's word on a claim, and a reader's call for one."""

from datetime import UTC, datetime

from claimstream.errors import Conflict
from claimstream.memory import claims, disputes, reviews, sightings
from claimstream.memory.database import Connection
from claimstream.memory.events import Owner
from claimstream.processors.shared import publishing
from claimstream.rules.verdict import revision
from claimstream.schemas.desk import ReviewRequest
from claimstream.schemas.verdicts import Review, Verdict

_WAITING = "this claim is still waiting for its first verdict"


async def dispute(connection: Connection, claim_id: str, reader: Owner, note: str) -> None:
    claim = await claims.load(connection, claim_id, lock=True)
    if claim.verdict is None:
        raise Conflict(_WAITING)
    await disputes.add(connection, claim_id, claim.verdict.revision, reader, note)


async def review(connection: Connection, claim_id: str, request: ReviewRequest) -> Verdict:
    claim = await claims.load(connection, claim_id, lock=True)
    if claim.verdict is None or claim.run is None:
        raise Conflict(_WAITING)
    if request.revision not in (None, claim.verdict.revision):
        raise Conflict("the verdict was revised meanwhile: read the new one first")
    verdict = revision.reviewed(
        claim.verdict, Review(**dict(request), reviewed_at=datetime.now(UTC))
    )
    known = revision.keys_in(claim.run.dossier)
    await reviews.log(connection, verdict, claim.verdict.verdict, known)
    await disputes.settle(connection, claim_id)
    await publishing.publish(connection, verdict, claim.run.mark, private=claim.private)
    answered = [one for one in await sightings.of_claim(connection, claim_id) if one.verdict]
    await publishing.answer(connection, answered, verdict, verdict)
    return verdict
