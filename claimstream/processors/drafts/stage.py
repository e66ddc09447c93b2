"""The part of `compare` that reads a draft. It writes to nothing but the draft's own check."""

from claimstream import isolation
from claimstream.context import Context
from claimstream.errors import BadInput, FetchError
from claimstream.memory.checking import checks
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import story_reports, tombstones
from claimstream.memory.work import events
from claimstream.processors.drafts import reading, sources
from claimstream.schemas.verdicts import Report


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
