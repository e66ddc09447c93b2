"""Ends an article's check with its report."""

from datetime import UTC, datetime

from claimstream.memory.checking import checks, comparisons
from claimstream.memory.evidence import documents, edits
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import events, outbox, webhooks
from claimstream.rules.stories import coverage
from claimstream.rules.verdict.report import build_report
from claimstream.rules.verdict.revision import is_worth_sending
from claimstream.schemas import topics
from claimstream.schemas.readings import Comparison
from claimstream.schemas.verdicts import ArticleVerdict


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
