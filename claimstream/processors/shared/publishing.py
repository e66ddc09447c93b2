"""Tells of a verdict: to the topics, to webhooks and watchlists, and to whoever asked."""

from collections.abc import Sequence

from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.evidence import citable, documents
from claimstream.memory.people import watchlists
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import events, outbox, webhooks
from claimstream.processors.shared.reporting import publish_report
from claimstream.rules.verdict.combining import with_story
from claimstream.rules.verdict.corrections import reworded
from claimstream.rules.verdict.finding import differs
from claimstream.rules.verdict.mishearing import with_doubt
from claimstream.rules.verdict.report import article_id
from claimstream.rules.verdict.significance import has_changed_enough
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
    return await citable.drops_withdrawn(connection, old, new)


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
