"""`check` and `verdicts`."""

import logging
from collections.abc import Sequence
from pathlib import Path

from claimstream.cli import console, render
from claimstream.cli.batches import each_claim
from claimstream.cli.waiting import lane_for, wait_for_all
from claimstream.errors import BadInput
from claimstream.ingestors.fetcher import Fetcher
from claimstream.ingestors.sources import as_article, read_source
from claimstream.memory import checks, claims, installation
from claimstream.memory.database import Database
from claimstream.memory.events import OPERATOR
from claimstream.memory.submissions import submit
from claimstream.schemas.checks import Article, Check, Claim
from claimstream.settings import Settings
from claimstream.streams.pipeline import helping_out, open_context

log = logging.getLogger(__name__)


async def check_claims(
    settings: Settings, text: str | None, path: Path | None, as_json: bool
) -> bool:
    batch = await each_claim(text, path, Claim)
    async with open_context(settings) as context:
        check_ids = iter(await _submit(context.database, [r.value for r in batch.rows if r.value]))

        async def answer(_: Claim) -> tuple[dict[str, object], console.Shown]:
            (verdict,) = (await _result(context.database, next(check_ids))).verdicts
            return verdict.model_dump(mode="json"), render.verdict(verdict)

        async with helping_out(context):
            return await batch.answer("Checking", answer, as_json)


async def check_article(settings: Settings, source: str, as_json: bool) -> None:
    async with Fetcher(settings) as fetcher:
        article = as_article(await read_source(source, fetcher))
    async with open_context(settings) as context:
        (check_id,) = await _submit(context.database, [article])
        async with helping_out(context):
            report = (await _result(context.database, check_id)).report
    assert report is not None
    if as_json:
        console.show_json(report.model_dump(mode="json"))
    else:
        console.show(render.report(report))


async def list_verdicts(settings: Settings, as_json: bool) -> None:
    async with open_context(settings) as context:
        await wait_for_all(context, "Finishing pending work", installation.pending)
        async with context.database.transaction() as connection:
            verdicts = await claims.latest_verdicts(connection, OPERATOR)
    for verdict in verdicts:
        if as_json:
            console.show_json(verdict.model_dump(mode="json"))
        else:
            console.show(render.verdict(verdict))
    if not verdicts:
        log.info("No claim has been checked yet.")


async def _submit(database: Database, subjects: Sequence[Claim | Article]) -> list[str]:
    lane = lane_for(len(subjects))
    async with database.transaction() as connection:
        if not await installation.has_evidence(connection):
            log.warning("Memory is empty. Add evidence with `claimstream ingest` or `feeds add`.")
        # All at once and in order, so that two batches with claims in common cannot deadlock.
        await claims.register(connection, [s for s in subjects if isinstance(s, Claim)], OPERATOR)
        return [await submit(connection, database.installation, s, lane=lane) for s in subjects]


async def _result(database: Database, check_id: str) -> Check:
    check = await checks.wait(database, check_id, OPERATOR)
    if check.state != "done":
        raise BadInput(check.error or f"the check was {check.state}")
    return check
