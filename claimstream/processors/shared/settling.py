"""Weighs a run and the claim's stories into its verdict, and tells everyone who is waiting."""

from datetime import UTC, datetime

from claimstream.memory import checks, claims, documents, outbox, reviews, sightings
from claimstream.memory.claims import Run, StoredClaim
from claimstream.memory.database import Connection
from claimstream.processors.shared import publishing
from claimstream.rules.evidence.selection import least_relevance
from claimstream.rules.linear import Linear
from claimstream.rules.verdict import revision
from claimstream.rules.verdict.combining import among_peers, gravest, with_story
from claimstream.rules.verdict.finding import attempt, weigh
from claimstream.schemas import topics
from claimstream.schemas.verdicts import Finding, Verdict


async def settle(
    connection: Connection,
    claim: StoredClaim,
    run: Run,
    check_id: str | None,
    model: Linear,
    *,
    with_report: bool = True,
) -> None:
    """The caller holds the claim's row lock, and without `with_report` sends the check's report."""
    # Another check that has no answer yet has its own run on the way, which knows its article.
    said = [
        sighting
        for sighting in await sightings.of_claim(connection, claim.id)
        if sighting.check_id == check_id or sighting.verdict
    ]
    independent = among_peers(weigh(claim.text, run.dossier.independent(), model), run.dossier)
    asked_directly = any(not sighting.in_article for sighting in said)
    in_memory = weigh(claim.text, run.dossier, model) if asked_directly else independent
    finding = with_story(in_memory, gravest(sighting.story_finding for sighting in said))

    await claims.save_run(connection, claim.id, run, least_relevance(run.dossier))
    revised = await _revise(connection, claim, finding)
    verdict = revised or claim.verdict
    assert verdict is not None
    if revised:
        await publishing.publish(connection, revised, run.mark, private=claim.private)
    # A producer on the public topics has nowhere else to hear an answer that has not changed.
    elif check_id and (await checks.load(connection, check_id)).origin == "topic":
        await outbox.put(connection, [outbox.Message.public(topics.VERDICTS, claim.id, verdict)])
    if not claim.private:
        await publishing.raise_alerts(connection, verdict)
    told = verdict.model_copy(update=attempt(finding))
    await publishing.answer(
        connection, said, told, independent, unreported=None if with_report else check_id
    )


async def _revise(connection: Connection, claim: StoredClaim, finding: Finding) -> Verdict | None:
    old, now = claim.verdict, datetime.now(UTC)
    if old is None:
        return Verdict(
            **dict(finding),
            claim_id=claim.id,
            claim=claim.text,
            context=claim.context,
            claim_date=claim.claim_date,
            model=claim.model,
            revision=1,
            checked_at=now,
        )
    if old.review:
        return revision.flag(old, finding, await reviews.known(connection, claim.id), now)
    texts = await documents.texts(connection, [quote.document_id for quote in old.evidence])
    return revision.revise(old, finding, texts, now)
