"""Weighs a run and the claim's stories into its verdict, and tells everyone who is waiting."""

from datetime import UTC, datetime

from claimstream.identity import fact_check_document_id
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.checking.claims import Run, StoredClaim
from claimstream.memory.evidence import citable, documents, passages, ratings
from claimstream.memory.people import reviews
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import outbox
from claimstream.processors.shared import publishing
from claimstream.rules.evidence.selection import least_relevance
from claimstream.rules.linear import Linear
from claimstream.rules.verdict import revision
from claimstream.rules.verdict.combining import gravest, with_story
from claimstream.rules.verdict.finding import decide, differs, run_details
from claimstream.rules.verdict.mishearing import with_doubt
from claimstream.rules.verdict.significance import is_worth_a_revision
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
    """Store the run, revise the claim's verdict if need be, and answer the checks that wait.

    The caller holds the claim's row lock. If `with_report` is false, the caller must send the
    check's report itself.
    """
    # Another check that has no answer yet has its own run on the way, which knows its article.
    claim_sightings = await sightings.of_claim(connection, claim.id, check_id)
    independent = decide(claim.text, run.dossier.independent(), model, in_article=True)
    asked_directly = any(not sighting.in_article for sighting in claim_sightings)
    in_memory = decide(claim.text, run.dossier, model) if asked_directly else independent
    finding = with_story(in_memory, gravest(sighting.story_finding for sighting in claim_sightings))
    finding = with_doubt(finding, claim.text, claim.transcribed_from)

    await claims.save_run(connection, claim.id, run, least_relevance(run.dossier))
    # Whoever asks for a claim on its own is given the evidence as it is now.
    is_asked = any(s.check_id == check_id and not s.in_article for s in claim_sightings)
    revised = await _revise(connection, claim, finding, is_asked=is_asked)
    verdict = revised or claim.verdict
    assert verdict is not None
    if verdict.review:
        await reviews.follow_sources(connection, verdict)
    if revised:
        # A verdict that only a story gave has had no run, and so no mark of its own.
        mark = run.mark if run.method else await claims.mark(connection, claim.id)
        await publishing.publish(connection, revised, mark, private=claim.private)
    # A producer on the public topics has nowhere else to hear an answer that has not changed.
    elif check_id and (await checks.load(connection, check_id)).origin == "topic":
        await outbox.put(connection, [outbox.Message.public(topics.VERDICTS, claim.id, verdict)])
    if not claim.private:
        await publishing.raise_alerts(connection, verdict)
    answer = verdict.model_copy(update=run_details(finding))
    await publishing.answer(
        connection,
        claim_sightings,
        answer,
        independent,
        unreported=None if with_report else check_id,
    )


async def _revise(
    connection: Connection, claim: StoredClaim, finding: Finding, *, is_asked: bool
) -> Verdict | None:
    """Return the claim's next revision, or None if the finding does not call for one."""
    old, now = claim.verdict, datetime.now(UTC)
    if old is None:
        return Verdict(
            **dict(finding),
            claim_id=claim.id,
            claim=claim.text,
            context=claim.context,
            claim_date=claim.claim_date,
            transcribed_from=claim.transcribed_from,
            model=claim.model,
            revision=1,
            checked_at=now,
        )
    if old.review:
        known = await reviews.known(connection, claim.id)
        return revision.flag(old, finding, known, await _sources(connection, old, finding), now)
    is_due = await citable.drops_withdrawn(connection, old, finding)
    if not (is_due or differs(old, finding)):
        return None
    texts = await documents.texts(connection, [quote.document_id for quote in old.evidence])
    if not (is_due or is_asked or is_worth_a_revision(old, finding, texts)):
        return None
    return revision.revise(old, finding, texts, await _arrived(connection, old, finding), now)


async def _sources(connection: Connection, old: Verdict, finding: Finding) -> revision.Sources:
    ids = [*revision.stored_ids(old), *revision.stored_ids(finding)]
    return revision.Sources(
        await documents.texts(connection, ids),
        {name: rating.words for name, rating in (await ratings.of(connection, ids)).items()},
        await _arrived(connection, old, finding),
    )


async def _arrived(connection: Connection, old: Verdict, finding: Finding) -> set[str]:
    """Return the ids of the quoted documents that are newer than the old verdict."""
    quoted = {quote.document_id for quote in [*old.evidence, *finding.evidence]}
    stored = {name: name for name in quoted} | {
        fact_check_document_id(name): name for name in quoted
    }
    mark = await claims.revision_mark(connection, old)
    return {stored[name] for name in await passages.changed_since(connection, list(stored), mark)}
