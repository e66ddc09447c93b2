"""Weighs a run into its claim's next revision, and tells everyone who is waiting."""

from collections.abc import Sequence
from datetime import UTC, datetime

from claimstream.identity import fact_check_document_id
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.checking.claims import Run, StoredClaim
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.evidence import documents, passages, sources
from claimstream.memory.people import reviews, watchlists
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import events, outbox, webhooks
from claimstream.processors.articles.article_claims import publish_report
from claimstream.rules.evidence.selection import least_relevance
from claimstream.rules.linear import Linear
from claimstream.rules.verdict import revision
from claimstream.rules.verdict.clusters import reworded
from claimstream.rules.verdict.combining import gravest, with_story
from claimstream.rules.verdict.finding import decide, differs, run_details
from claimstream.rules.verdict.mishearing import with_doubt
from claimstream.rules.verdict.report import article_id
from claimstream.rules.verdict.revision import has_changed_enough, is_worth_a_revision
from claimstream.schemas import topics
from claimstream.schemas.locators import locator_at
from claimstream.schemas.tasks import Mark
from claimstream.schemas.verdicts import ArticleVerdict, Finding, Verdict


async def publish(connection: Connection, verdict: Verdict, mark: Mark, *, private: bool) -> None:
    """Store a revision and announce it. The caller holds the claim's row lock."""
    await claims.save_revision(connection, verdict, mark)
    if private:
        return
    both = (topics.VERDICTS, topics.LATEST_VERDICTS)
    await outbox.put(
        connection, [outbox.Message.public(t, verdict.claim_id, verdict) for t in both]
    )
    key = f"{verdict.claim_id}-{verdict.revision}"
    await webhooks.queue(connection, "verdict", key, verdict.claim_id, verdict)


async def raise_alerts(connection: Connection, verdict: Verdict) -> None:
    for alert in await watchlists.raise_alerts(connection, verdict):
        await webhooks.queue(connection, "alert", str(alert.id), verdict.claim_id, alert)


async def answer(
    connection: Connection,
    claim_sightings: Sequence[Sighting],
    verdict: Verdict,
    independent: Finding,
    unreported: str | None = None,
) -> None:
    """Give the verdict to each sighting that has none yet, or whose own is out of date.

    `independent` is memory's finding without the articles that made the claim.
    `unreported` names a check whose report the caller will send.
    """
    earlier = [
        sighting.verdict for sighting in claim_sightings if sighting.in_article and sighting.verdict
    ]
    quoted = {quote.document_id for old in earlier for quote in old.evidence}
    texts = await documents.texts(connection, list(quoted)) if quoted else {}
    answers = [
        (sighting, _answer_for(sighting, verdict, independent)) for sighting in claim_sightings
    ]
    # Earlier askings are updated first. Otherwise an asking that gets its first answer below
    # would count as an earlier one too, and be told twice.
    revised = {
        new.claim: new
        for sighting, new in answers
        if (old := sighting.verdict) and not sighting.in_article
        if differs(old, new) or await _must_replace(connection, old, new)
    }
    for new in revised.values():
        await sightings.revise_direct_checks(connection, new)
    for sighting, new in answers:
        old = sighting.verdict
        if old is None or (
            sighting.in_article
            and (has_changed_enough(old, new, texts) or await _must_replace(connection, old, new))
        ):
            await _answer(connection, sighting.check_id, new, sighting.check_id != unreported)


async def _must_replace(connection: Connection, old: Verdict, new: Verdict) -> bool:
    """Whether an answer is out of date, even if its verdict and deciding quotes are the same."""
    if old.review or new.review:
        return old.revision != new.revision
    return await sources.drops_withdrawn(connection, old, new)


def _answer_for(sighting: Sighting, verdict: Verdict, independent: Finding) -> Verdict:
    independent = reworded(independent, verdict.claim, sighting.text)
    verdict = reworded(verdict, verdict.claim, sighting.text)
    fields = dict(verdict) | {"claim": sighting.text}
    if not sighting.in_article:
        return Verdict(**fields)
    own = with_story(independent, sighting.story_finding)
    own = verdict if verdict.review else with_doubt(own, sighting.text, verdict.transcribed_from)
    if differs(verdict, own):
        fields |= dict(own) | {"change": None}
    place = {name: getattr(sighting, name) for name in ("start", "end", "speaker", "standalone")}
    return ArticleVerdict(**fields | place)


async def _answer(
    connection: Connection, check_id: str, verdict: Verdict, with_report: bool
) -> None:
    # The check's lock makes exactly one of an article's claims the last to be answered.
    check = await checks.load(connection, check_id, lock=True)
    if check.abandoned:
        return
    if check.article and isinstance(verdict, ArticleVerdict):
        locator = locator_at(check.article.locators, verdict.start)
        verdict = verdict.model_copy()
        verdict.at_seconds, verdict.page = locator.at_seconds, locator.page
        verdict.article_id, verdict.article_url = article_id(check.article), check.article.url
        verdict.article_title = check.article.title
    await sightings.answer(connection, check_id, verdict)
    await events.append(connection, check_id, "verdict", verdict.model_dump(mode="json"))
    if check.article is None:
        await checks.finish(connection, check_id)
    elif with_report and not await checks.unanswered(connection, check_id):
        await publish_report(connection, check_id)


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
        await publish(connection, revised, mark, private=claim.private)
    # A producer on the public topics has nowhere else to hear an answer that has not changed.
    elif check_id and (await checks.load(connection, check_id)).origin == "topic":
        await outbox.put(connection, [outbox.Message.public(topics.VERDICTS, claim.id, verdict)])
    if not claim.private:
        await raise_alerts(connection, verdict)
    given = verdict.model_copy(update=run_details(finding))
    await answer(
        connection,
        claim_sightings,
        given,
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
    is_due = await sources.drops_withdrawn(connection, old, finding)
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
        {
            name: rating.words
            for name, rating in (await sources.ratings_of(connection, ids)).items()
        },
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
