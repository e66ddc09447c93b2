"""Records an editor's review of a claim, and a reader's dispute of its verdict."""

from datetime import UTC, datetime

from claimstream.errors import Conflict
from claimstream.memory.checking import claims, sightings
from claimstream.memory.checking.claims import StoredClaim
from claimstream.memory.people import desk, queue, reviews
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.processors.claims import revisions
from claimstream.rules.verdict import revision
from claimstream.rules.verdict.clusters import say_the_same
from claimstream.schemas.desk import ReviewRequest, Wording
from claimstream.schemas.verdicts import Review, Verdict

_WAITING = "this claim is still waiting for its first verdict"


async def dispute(connection: Connection, claim_id: str, disputer: Owner, note: str) -> None:
    claim = await claims.load(connection, claim_id, lock=True)
    if claim.verdict is None:
        raise Conflict(_WAITING)
    await reviews.add_dispute(connection, claim_id, claim.verdict.revision, disputer, note)


async def wordings(connection: Connection, claim_id: str, viewer: Owner) -> list[Wording]:
    """Return the wordings in the claim's row on the desk, and whether each agrees with it.

    Agreement is judged on the models' last verdicts, and not on any review of them.
    """
    own = await desk.last_unreviewed(connection, claim_id)
    current = (await claims.load(connection, claim_id)).verdict
    found = []
    for row in await desk.wordings_in_row(connection, claim_id, viewer):
        latest, other = (row[name] and Verdict(**row[name]) for name in ("verdict", "unreviewed"))
        found.append(
            Wording(
                claim_id=row["id"],
                claim=row["text"],
                verdict=latest and latest.verdict,
                revision=latest.revision if latest else 0,
                is_reviewed=bool(latest and latest.review),
                own_review=_own_review(latest, current),
                agrees=bool(own and other and say_the_same(own, other)),
            )
        )
    return found


def _own_review(wording: Verdict | None, claim: Verdict | None) -> Review | None:
    """Return the wording's review, unless it was made together with the claim's."""
    theirs, ours = (verdict.review if verdict else None for verdict in (wording, claim))
    return None if theirs and ours and theirs.reviewed_at == ours.reviewed_at else theirs


async def review(
    connection: Connection, claim_id: str, request: ReviewRequest, editor: Owner = OPERATOR
) -> Verdict:
    others = [w for w in await wordings(connection, claim_id, editor) if w.verdict]
    covered = {w.claim_id for w in others if w.agrees and not w.own_review}
    if request.covers is not None:
        covered = set(request.covers) - {claim_id}
        if not covered <= {w.claim_id for w in others}:
            raise Conflict("one of those wordings is no longer in this row: look at it again")
    locked = {
        name: await claims.load(connection, name, lock=True)
        for name in sorted({claim_id, *covered})
    }
    claim = locked.pop(claim_id)
    if claim.verdict is None:
        raise Conflict(_WAITING)
    if request.revision not in (None, claim.verdict.revision):
        raise Conflict("the verdict was revised meanwhile: read the new one first")
    for other in locked.values():
        is_read = other.verdict and request.replaces.get(other.id) == other.verdict.revision
        if (theirs := _own_review(other.verdict, claim.verdict)) and not is_read:
            raise Conflict(
                f"not saved, since {theirs.reviewer or 'an editor'} has reviewed “{other.text}” as "
                f"{theirs.verdict}: read that, and cover it again only to replace their review"
            )
    given = Review(**dict(request), reviewed_at=datetime.now(UTC))
    verdict = await _apply(connection, claim, given)
    for other in locked.values():
        inherited = given.model_copy()
        # A reader's own words must not reach the other wordings' verdicts.
        inherited.wording = None if claim.private else claim.text
        await _apply(connection, other, inherited)
    await queue.release(connection, claim_id)
    return verdict


async def _apply(connection: Connection, claim: StoredClaim, review: Review) -> Verdict:
    assert claim.verdict and claim.run
    verdict = revision.reviewed(claim.verdict, review)
    # A quote from the claim's story, or one that flagged an earlier review, is in no run.
    known = revision.keys_in(claim.run.dossier)
    known += [f"{quote.document_id} {quote.quote}" for quote in claim.verdict.evidence]
    await reviews.log(connection, verdict, claim.verdict.verdict, known)
    await claims.watch(connection, claim.id, claim.run.mark.evidence)
    await reviews.follow_sources(connection, verdict)
    await reviews.settle_disputes(connection, claim.id)
    await revisions.publish(connection, verdict, claim.run.mark, private=claim.private)
    if not claim.private:
        await revisions.raise_alerts(connection, verdict)
    answered = await sightings.of_claim(connection, claim.id)
    await revisions.answer(connection, answered, verdict, verdict)
    return verdict
