"""`check`: checks a claim, a file of claims, an article or a draft."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from claimstream import limits
from claimstream.cli import console, live_search, remote, render, render_articles
from claimstream.cli.batches import lane_for, read_batch
from claimstream.context import Context
from claimstream.errors import BadInput
from claimstream.ingestors.sources import as_article, read_source
from claimstream.memory.checking import claims
from claimstream.memory.checking.submissions import submit
from claimstream.memory.postgres import installation
from claimstream.memory.work.events import OPERATOR
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.processors.drafts import reading
from claimstream.processors.drafts.sources import gather, read_given
from claimstream.schemas.checks import Article, Check, Claim, Draft
from claimstream.schemas.fields import valid
from claimstream.schemas.verdicts import Report
from claimstream.services import asking
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context, run_stages_if_leader

log = logging.getLogger(__name__)

REFUTED, UNVERIFIED = 3, 4
"""The exit statuses for a gate. 1 and 2 are errors, as in every command."""


async def check_claims(
    settings: Settings,
    text: str | None,
    path: Path | None,
    as_json: bool,
    model: str | None,
    search: bool | None,
) -> bool:
    batch = await read_batch(text, path, Claim)
    claimed = [row.value for row in batch.rows if row.value]
    async with _checking(settings, claimed, model, search) as next_result:

        async def answer(_: Claim) -> tuple[dict[str, object], console.Shown]:
            (verdict,) = (await next_result()).verdicts
            return verdict.model_dump(mode="json"), render.verdict(verdict)

        return await batch.answer("Checking", answer, as_json)


async def check_article(
    settings: Settings, source: str, as_json: bool, model: str | None, search: bool | None
) -> None:
    async with Fetcher(settings) as fetcher:
        article = as_article(
            await read_source(source, fetcher, characters=limits.ARTICLE_CHARACTERS)
        )
    shown: set[str] = set()
    article_shown = False

    def show_new_results(check: Check) -> None:
        nonlocal article_shown
        sentences = check.report.sentences if check.report else check.sentences
        if check.coverage and "coverage" not in shown:
            console.show(render_articles.coverage(check.coverage))
            shown.add("coverage")
        if check.preview and "preview" not in shown:
            console.show(render_articles.preview(article, check.preview))
            shown.add("preview")
        if sentences and not article_shown:
            console.show(render_articles.article(article, sentences))
            article_shown = True
        for verdict in check.verdicts:
            if verdict.claim_id not in shown:
                console.show(render.verdict(verdict))
                shown.add(verdict.claim_id)

    async with _checking(
        settings, [article], model, search, None if as_json else show_new_results
    ) as next_result:
        report = (await next_result()).report
    assert report is not None
    if as_json:
        console.show_json(report.model_dump(mode="json"))
    else:
        console.show(render_articles.report(report))


@asynccontextmanager
async def _checking(
    settings: Settings,
    subjects: Sequence[Claim | Article],
    model: str | None,
    search: bool | None,
    on_progress: Callable[[Check], None] | None = None,
) -> AsyncIterator[Callable[[], Awaitable[Check]]]:
    """Yield a function that gives each subject's result in turn."""
    subjects = [subject.model_copy() for subject in subjects]
    for subject in subjects:
        subject.model = model
    if server := remote.chosen(settings):
        unsent = iter(subjects)
        yield lambda: server.check(next(unsent), search, on_progress)
        return
    async with open_context(settings) as context:
        await live_search.offer_once(context)
        check_ids = iter(await _submit(subjects, model, search, context))
        async with run_stages_if_leader(context):
            yield lambda: asking.result(next(check_ids), OPERATOR, context, on_progress)


async def _submit(
    subjects: Sequence[Claim | Article], model: str | None, search: bool | None, context: Context
) -> list[str]:
    if refusal := context.llms.refusal(model):
        raise BadInput(refusal)
    lane, database = lane_for(len(subjects)), context.database
    async with database.transaction() as connection:
        if not (await context.providers(connection) or await installation.has_evidence(connection)):
            log.warning("Memory is empty. Add evidence with `claimstream ingest` or `feeds add`.")
        # Register all the claims first, which locks them in a fixed order, so that two batches
        # with claims in common cannot deadlock.
        await claims.register(
            connection, [subject for subject in subjects if isinstance(subject, Claim)], OPERATOR
        )
        return [
            await submit(connection, database.installation, subject, lane=lane, search=search)
            for subject in subjects
        ]


async def check_draft(
    settings: Settings, name: str, against: Sequence[str], follow_links: bool, as_json: bool
) -> int:
    """Return the exit status. Unless the user has logged in to a server, nothing is stored."""
    async with Fetcher(settings) as fetcher:
        article = as_article(await read_source(name, fetcher, characters=limits.ARTICLE_CHARACTERS))
        sources = [await read_given(source, fetcher) for source in against]
        draft = valid(Draft, dict(article) | {"sources": sources, "follow_links": follow_links})
        if server := remote.chosen(settings):
            report = (await server.check(draft, None)).report
        else:
            report = await _in_this_process(draft, fetcher)
    assert report
    if as_json:
        console.show_json(report.model_dump(mode="json"))
    else:
        console.show(render_articles.draft(report))
    return REFUTED if report.counts.refuted else UNVERIFIED if report.counts.unverified else 0


async def _in_this_process(draft: Draft, fetcher: Fetcher) -> Report:
    sources, models = await gather(draft, draft, fetcher), Models(fetcher.settings)
    try:
        return await reading.read(draft, sources, models)
    finally:
        await asyncio.to_thread(models.close)
