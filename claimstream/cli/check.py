"""`check` and `verdicts`."""

import asyncio
import logging
from pathlib import Path

from pydantic import ValidationError

from claimstream.cli import console, render
from claimstream.cli.waiting import lane_for, wait_for_all
from claimstream.errors import BadInput, ClaimstreamError
from claimstream.ingestors.fetcher import Fetcher
from claimstream.ingestors.rows import Row, read_claims
from claimstream.ingestors.sources import as_article, read_source, read_text
from claimstream.memory import checks, claims, installation
from claimstream.memory.database import Database
from claimstream.memory.events import OPERATOR
from claimstream.memory.submissions import submit
from claimstream.schemas.checks import Article, Check, Claim
from claimstream.schemas.fields import describe
from claimstream.schemas.verdicts import Verdict
from claimstream.settings import Settings
from claimstream.streams.pipeline import helping_out, open_context

log = logging.getLogger(__name__)


async def check_claim(settings: Settings, text: str, as_json: bool) -> None:
    try:
        claim = Claim(claim=text)
    except ValidationError as error:
        raise BadInput(f"the {describe(error.errors())}") from None
    _show((await _check(settings, claim)).verdicts[0], as_json)


async def check_article(settings: Settings, source: str, as_json: bool) -> None:
    async with Fetcher(settings) as fetcher:
        article = as_article(await read_source(source, fetcher))
    report = (await _check(settings, article)).report
    assert report is not None
    if as_json:
        console.show_json(report.model_dump(mode="json"))
    else:
        console.show(render.report(report))


async def check_batch(settings: Settings, path: Path, as_json: bool) -> bool:
    text = await asyncio.to_thread(read_text, path)
    try:
        rows = read_claims(text)
    except BadInput as error:
        raise BadInput(f"cannot read {path}: {error}") from None
    succeeded = True
    async with open_context(settings) as context:
        check_ids = await _submit_rows(context.database, rows)
        # A bar would be drawn over results that go to the same terminal.
        progress = console.progress("Checking", len(rows), bar=not console.is_terminal())
        async with helping_out(context):
            with progress as report_progress:
                for done, (row, check_id) in enumerate(zip(rows, check_ids, strict=True), start=1):
                    check = (
                        await checks.wait(context.database, check_id, OPERATOR)
                        if check_id
                        else None
                    )
                    succeeded &= _show_row(path, row, check, as_json)
                    report_progress(done)
    return succeeded


async def list_verdicts(settings: Settings, as_json: bool) -> None:
    async with open_context(settings) as context:
        await wait_for_all(context, "Finishing pending work", installation.pending)
        async with context.database.transaction() as connection:
            verdicts = await claims.latest_verdicts(connection, OPERATOR)
    for verdict in verdicts:
        _show(verdict, as_json)
    if not verdicts:
        log.info("No claim has been checked yet.")


async def _check(settings: Settings, subject: Claim | Article) -> Check:
    async with open_context(settings) as context:
        database = context.database
        await _warn_if_empty(database)
        async with database.transaction() as connection:
            check_id = await submit(connection, database.installation, subject)
        async with helping_out(context):
            check = await checks.wait(database, check_id, OPERATOR)
    if check.state != "done":
        raise ClaimstreamError(_failure(check))
    return check


async def _submit_rows(database: Database, rows: list[Row[Claim]]) -> list[str | None]:
    await _warn_if_empty(database)
    lane = lane_for(len(rows))
    async with database.transaction() as connection:
        # All at once and in order, so that two batches with claims in common cannot deadlock.
        await claims.register(connection, [row.value for row in rows if row.value], OPERATOR)
        return [
            await submit(connection, database.installation, row.value, lane=lane)
            if row.value
            else None
            for row in rows
        ]


async def _warn_if_empty(database: Database) -> None:
    async with database.transaction() as connection:
        if not await installation.has_evidence(connection):
            log.warning("Memory is empty. Add evidence with `claimstream ingest` or `feeds add`.")


def _show_row(path: Path, row: Row[Claim], check: Check | None, as_json: bool) -> bool:
    if check and check.state == "done":
        _show(check.verdicts[0], as_json, id=row.id)
        return True
    error = f"{row.place}: {_failure(check) if check else row.problem}"
    console.complain(f"{path}, {error}")
    if as_json:
        console.show_json({"id": row.id, "error": error})
    return False


def _show(verdict: Verdict, as_json: bool, **echo: object) -> None:
    if as_json:
        console.show_json(echo | verdict.model_dump(mode="json"))
    else:
        console.show(render.verdict(verdict))


def _failure(check: Check) -> str:
    return check.error or f"the check was {check.state}"
