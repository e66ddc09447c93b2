"""Records an article's claims, each also as a sighting, and ends its check with its report."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.identity import digest, page_key, source_of
from claimstream.memory.checking import checks, claims, comparisons, sightings
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.evidence import documents, edits, tombstones
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import events, outbox, webhooks
from claimstream.processors.claims import clusters
from claimstream.rules.extraction.statements import Statement
from claimstream.rules.stories import coverage
from claimstream.rules.verdict.report import article_id, build_report
from claimstream.rules.verdict.revision import is_worth_sending
from claimstream.schemas import topics
from claimstream.schemas.checks import Claim
from claimstream.schemas.readings import Comparison
from claimstream.schemas.verdicts import ArticleVerdict
from claimstream.text.dates import periods


@dataclass(frozen=True)
class ArticleClaim:
    id: str
    statement: Statement


async def register(
    check: StoredCheck, story_id: str | None, statements: Sequence[Statement], context: Context
) -> list[ArticleClaim]:
    """Store the statements as claims.

    Each has a transaction of its own, since another article may be making the same claim. If the
    check has been erased meanwhile, the rest are left out.
    """
    article = check.article
    assert article is not None
    readings = [statement.reading or statement.text for statement in statements]
    vectors: list[list[float]] = [[]] * len(statements)
    with suppress(ModelDown):
        vectors = await context.models.embed(check.lane, readings)
    registered = []
    for statement, reading, vector in zip(statements, readings, vectors, strict=True):
        # The same words are another claim in another story, or where "he" is someone else.
        is_shared = statement.standalone and not statement.reading
        scope = None if is_shared else digest(story_id or article_id(article), reading)
        if article.transcribed_from:
            # The verdict notes the transcription, so the same words in print are another claim.
            scope = digest(scope, article.transcribed_from)
        claim_id = claims.id_of(_as_claim(statement, check), check.owner, scope)
        of_one_occasion = not statement.standalone and not periods(statement.text)
        occasion = article.published_at if of_one_occasion else None
        async with context.database.transaction() as connection:
            await tombstones.hold_off(connection)
            # A check that has yet to start may not be stored yet, as a broadcast's is not.
            if check.state != "queued" and not await checks.owner_of(connection, check.id):
                break
            await claims.register_statement(connection, claim_id, statement, occasion, check)
            await clusters.assign_cluster(connection, claim_id, reading, vector, context)
        registered.append(ArticleClaim(claim_id, statement))
    return registered


async def record(
    connection: Connection,
    check: StoredCheck,
    claim: ArticleClaim,
    worth: float,
    installation: str,
    *,
    waiting: bool,
) -> None:
    assert check.article is not None
    statement = claim.statement
    sighting = Sighting(
        check.id,
        claim.id,
        statement.text,
        statement.speaker,
        *statement.span,
        worth=worth,
        source=source_of(check.article.url),
        waiting=waiting,
        standalone=statement.standalone,
        place=page_key(check.article.url) or digest(check.article.text),
    )
    if await sightings.add(connection, sighting) and not check.owner.private:
        announcement = claims.announcement(claim.id, _as_claim(statement, check), installation)
        await outbox.put(connection, [announcement])


def _as_claim(statement: Statement, check: StoredCheck) -> Claim:
    return Claim(
        claim=statement.text,
        speaker=statement.speaker,
        claim_date=statement.about,
        model=check.model,
    )


async def publish_report(connection: Connection, check_id: str) -> None:
    """Store the report, and announce it if it has changed enough.

    The caller holds the check's row lock.
    """
    check = await checks.load(connection, check_id)
    answers = await checks.get(connection, check_id, check.owner)
    assert check.article is not None and answers is not None
    verdicts = [verdict for verdict in answers.verdicts if isinstance(verdict, ArticleVerdict)]
    stored = await comparisons.find(connection, check_id)
    comparison = stored.result if stored else Comparison()
    notes, now = check.notes, datetime.now(UTC)
    report = build_report(
        check.article, verdicts, check.tone, now, notes.not_checked, comparison, notes.skipped
    )
    failed = [*notes.diagnostics, *(d for claim in verdicts for d in claim.diagnostics)]
    diagnostics = list({(d.model, d.stage, d.fault): d for d in failed}.values())
    report.model, report.fallacies = check.model, notes.fallacies
    report.diagnostics, report.looked_at = diagnostics, notes.looked_at
    report.coverage = coverage.merged(report.coverage, notes.coverage)
    report.story_id = stored.story_id if stored else None
    if check.document_id:
        report.edits = await edits.of_documents(connection, [check.document_id])
    if answers.report:
        backdated = report.model_copy()
        backdated.checked_at = answers.report.checked_at
        if answers.report == backdated:
            return
    await checks.finish(connection, check_id, report)
    sent = answers.report.sentences if answers.report else []
    quoted = {quote.document_id for sentence in sent for quote in sentence.evidence}
    if not is_worth_sending(answers.report, report, await documents.texts(connection, [*quoted])):
        return
    await events.append(connection, check_id, "report", report.model_dump(mode="json"))
    if not check.owner.private:
        message = outbox.Message.public(topics.REPORTS, report.article_id, report)
        await outbox.put(connection, [message])
        await webhooks.queue_report(connection, check_id, report)
