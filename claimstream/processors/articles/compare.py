"""compare: reads each sentence of an article against its story's other reports, or its sources.

An article's first comparison comes before its claims go on, and later ones revise them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from claimstream import isolation
from claimstream.context import Context
from claimstream.errors import BadInput, FetchError, ModelDown
from claimstream.memory.checking import checks, claims, comparisons, revisits, sightings
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.checking.claims import Run
from claimstream.memory.checking.comparisons import StoredComparison
from claimstream.memory.evidence import stories, story_reports, tombstones
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import events, outbox
from claimstream.models import linear
from claimstream.processors.articles import article_claims, outlines, story_members
from claimstream.processors.articles.article_claims import ArticleClaim, publish_report
from claimstream.processors.claims import clusters
from claimstream.processors.claims.revisions import settle
from claimstream.processors.drafts import reading, sources
from claimstream.rules.stories.judged import rivals_of
from claimstream.rules.stories.outline import without_model
from claimstream.rules.stories.pool import READ_FOR_A_FEED, READ_FOR_A_PERSON
from claimstream.rules.stories.verdicts import claim_finding
from claimstream.rules.stories.wordings import worth_of
from claimstream.schemas.dossiers import Dossier
from claimstream.schemas.readings import Comparison
from claimstream.schemas.tasks import CompareTask, Lane, Mark, Task
from claimstream.schemas.verdicts import Finding, Report
from claimstream.text.sentences import Span

_NO_RUN = Run(Mark(evidence=0, sightings=0), Dossier(), method="")


async def check_draft(check: StoredCheck, context: Context) -> None:
    try:
        async with checks.until_ended(context.database, check):
            report = await _report(check, context)
    except (BadInput, FetchError) as error:
        async with context.database.transaction() as connection:
            await checks.fail(connection, check.id, str(error))
        return
    async with context.database.transaction() as connection:
        report = await tombstones.cleaned(connection, report)
        if await checks.finish_once(connection, check.id, report):
            await events.append(connection, check.id, "report", report.model_dump(mode="json"))


async def _report(check: StoredCheck, context: Context) -> Report:
    assert check.article and check.given
    ids = [source.document_id for source in check.given.sources if source.document_id]
    async with context.database.autocommit() as connection:
        stored = await story_reports.as_peers(connection, ids)
    with isolation.on_behalf_of(check.owner.sender):
        read = await sources.gather(check.article, check.given, context.fetcher, stored)
    return await reading.read(check.article, read, context.models)


@dataclass(frozen=True)
class Outcome:
    result: Comparison
    findings: dict[str, Finding | None] = field(default_factory=dict)
    """The story's finding by claim id, for the claims whose finding has changed."""
    discrepancies: dict[str, ArticleClaim] = field(default_factory=dict)
    """The claims that this comparison adds to the check, by claim id."""
    rivals: Collection[str] = ()
    """The ids of the reports that may have a slip, given the article."""
    missing: Sequence[str] = ()


async def compare(tasks: Sequence[CompareTask], context: Context) -> list[Task]:
    for task in tasks:
        async with context.database.transaction() as connection:
            if draft := await checks.open_draft(connection, task.check_id):
                await checks.enter(connection, task, "compare")
        await (check_draft(draft, context) if draft else _compare(task, context))
    return []


async def _compare(task: CompareTask, context: Context) -> None:
    async with context.database.transaction() as connection:
        stored = await comparisons.find(connection, task.check_id)
        if stored is None or not stored.due:
            return
        check = await checks.load(connection, task.check_id)
        if check.abandoned:
            await comparisons.give_up(connection, check.id)
            return
        if stored.holds_claims:
            await checks.enter(connection, task, "compare")
    try:
        outcome = await _outcome(check, stored, task.lane, context)
    except ModelDown as down:
        outcome = Outcome(without_model(stored.result), missing=[down.role])
    for claim_id in outcome.findings:
        async with context.database.transaction() as connection:
            await _record(
                connection, check, claim_id, outcome, context, is_first=stored.holds_claims
            )
    if stored.story_id and not check.owner.private:
        await clusters.join_wordings(stored.story_id, check.id, context)
    if check.document_id:
        async with context.database.transaction() as connection:
            await comparisons.queue_unaware(connection, check.document_id, outcome.rivals)
    async with context.database.transaction() as connection:
        await _conclude(connection, check, stored, outcome)


async def _outcome(
    check: StoredCheck, stored: StoredComparison, lane: Lane, context: Context
) -> Outcome:
    assert check.article and check.article.text
    text, story_id = check.article.text, stored.story_id
    async with context.database.transaction() as connection:
        others, why_none = await story_members.others_for(
            connection, check, story_id, stored.opening
        )
        peers = [*others.peers, *filter(None, [others.original])]
        known = await comparisons.read(connection, check.id, peers, context.method)
        claimed = await sightings.of_check(connection, check.id)
    outline = await outlines.outline(check.article, context.models)
    reports = await outlines.reports(others.peers, lane, context)
    most = READ_FOR_A_FEED if check.origin == "feed" else READ_FOR_A_PERSON
    models = context.models
    judged = await outlines.judge(outline, reports, known, lane, models, others.original, most)
    async with context.database.transaction() as connection:
        said = [said for clause in judged for said in clause.said]
        await comparisons.save_read(connection, check.id, peers, context.method, said)

    def finding(span: Span, speaker: str | None) -> Finding | None:
        return claim_finding(span, judged, text, is_speech=bool(speaker))

    findings = {}
    for sighted in claimed:
        if (found := finding(sighted.span, sighted.speaker)) != sighted.story_finding:
            findings[sighted.claim_id] = found
    # A doubtful slip is marked in a feed's article, but does not ask for an editor's time.
    slips = [clause.slip for clause in judged if clause.slip]
    faults = [slip.fault for slip in slips if slip.is_firm or check.origin != "feed"]
    unclaimed = outline.unclaimed(faults, [sighted.span for sighted in claimed])
    new = await article_claims.register(check, story_id, unclaimed, context)
    # An article may say the same thing twice, and has one claim for it.
    new = [claim for claim in new if all(claim.id != sighted.claim_id for sighted in claimed)]
    findings |= {claim.id: finding(claim.statement.span, claim.statement.speaker) for claim in new}
    result, added = outline.comparison(judged, peers, why_none), {claim.id: claim for claim in new}
    if not check.article.partial and len(reports) > 1:
        result.omitted = await outlines.omitted(outline, reports, lane, models)
    return Outcome(result, findings, added, rivals_of(judged))


async def _record(
    connection: Connection,
    check: StoredCheck,
    claim_id: str,
    outcome: Outcome,
    context: Context,
    *,
    is_first: bool,
) -> None:
    """Note what the story shows of one claim, and revise any verdict that it has."""
    claim = await claims.load(connection, claim_id, lock=True)
    if discrepancy := outcome.discrepancies.get(claim_id):
        waiting = is_first and check.origin == "feed"
        installation = context.database.installation
        worth = worth_of(outcome.findings[claim_id])
        await article_claims.record(
            connection, check, discrepancy, worth, installation, waiting=waiting
        )
    finding = outcome.findings[claim_id]
    finding = finding and await tombstones.cleaned(connection, finding)
    await sightings.save_story_finding(connection, check.id, claim_id, finding)
    awaited = {task.claim_id for task in await checks.unanswered(connection, check.id)}
    if is_first or (claim_id in awaited and not discrepancy):
        return
    model = linear.load("verdict", context.settings.weights)
    await settle(connection, claim, claim.run or _NO_RUN, check.id, model, with_report=False)
    if discrepancy:
        # The discrepancy has been announced already. A revisit searches the rest of memory.
        await revisits.queue(connection, [claim_id], 0)


async def _conclude(
    connection: Connection, check: StoredCheck, stored: StoredComparison, outcome: Outcome
) -> None:
    result = await tombstones.cleaned(connection, outcome.result)
    abandoned = (await checks.load(connection, check.id, lock=True)).abandoned
    if result != outcome.result:
        await comparisons.queue(connection, [check.id])
    await comparisons.finish(connection, check.id, result, stored, outcome.missing)
    if abandoned:
        return
    unanswered = await checks.unanswered(connection, check.id)
    if not unanswered:
        await publish_report(connection, check.id)
    elif check.lane == "interactive":
        sentences = result.model_dump(mode="json")["sentences"]
        progress = {"state": "running", "stage": "compare", "sentences": sentences}
        await events.append(connection, check.id, "check.progress", progress)
    if stored.holds_claims and check.origin != "feed":
        await outbox.put(connection, map(outbox.Message.of, unanswered))
    if stored.story_id and check.document_id:
        await stories.announce(connection, stored.story_id)
