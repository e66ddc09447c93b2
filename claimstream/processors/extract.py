"""extract: from an article, or its address, to the claims worth checking."""

import asyncio
from collections.abc import Sequence

from claimstream.errors import BadInput, FetchError
from claimstream.ingestors.sources import as_article, read_url
from claimstream.memory import checks, claims, outbox
from claimstream.memory.checks import StoredCheck
from claimstream.memory.claims import Sighting
from claimstream.processors import wording
from claimstream.processors.context import Context
from claimstream.processors.decisions.report import article_id
from claimstream.processors.decisions.statements import Statement, pick, statements
from claimstream.processors.reporting import publish_report
from claimstream.schemas import topics
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.tasks import ArticleTask, ClaimTask, Task
from claimstream.schemas.verdicts import ToneAlert
from claimstream.text.language import unreadable


async def extract(tasks: Sequence[ArticleTask], context: Context) -> list[Task]:
    return [claim for task in tasks for claim in await _extract(task, context)]


async def _extract(task: ArticleTask, context: Context) -> list[ClaimTask]:
    async with context.database.transaction() as connection:
        check = await checks.load(connection, task.check_id)
        # A replay keeps the claims that were picked the first time, though the page has changed.
        if picked := await checks.unanswered(connection, check.id):
            return picked
    assert check.article is not None
    try:
        article = await _with_text(check.article, context)
    except (FetchError, BadInput) as error:
        async with context.database.transaction() as connection:
            await checks.fail(connection, check.id, str(error))
        return []
    reason = await asyncio.to_thread(unreadable, article.text or "")
    parse = context.models.parser.parse
    found = [] if reason else await asyncio.to_thread(statements, article, parse)
    worth = await wording.worth([one.text for one in found], task.lane, context.models)
    chosen = pick(found, worth, context.settings.claims_per_article)
    tone = (
        await wording.tone_alerts(article.text or "", task.lane, context.models) if chosen else []
    )
    return await _record(check, article, chosen, tone, reason, context)


async def _with_text(article: Article, context: Context) -> Article:
    if article.text is not None or article.url is None:
        return article
    page = as_article(await read_url(article.url, context.fetcher))
    given = article.model_dump(include={"id", "url", "title", "published_at"}, exclude_none=True)
    return page.model_copy(update=given)


async def _record(
    check: StoredCheck,
    article: Article,
    chosen: list[Statement],
    tone: list[ToneAlert],
    reason: str | None,
    context: Context,
) -> list[ClaimTask]:
    installation = context.database.installation
    picked = {
        one: Claim(claim=one.text, speaker=one.speaker, claim_date=one.about) for one in chosen
    }
    async with context.database.transaction() as connection:
        await claims.register(connection, list(picked.values()), check.owner)
        if (await checks.load(connection, check.id, lock=True)).state != "running":
            return []
        await checks.save_article(connection, check.id, article, tone)
        for one, claim in picked.items():
            claim_id = claims.id_of(claim, check.owner)
            await claims.sight(
                connection, Sighting(check.id, claim_id, claim.claim, claim.speaker, *one.span)
            )
        if not check.owner.private:
            news = [claims.announcement(one, check.owner, installation) for one in picked.values()]
            if check.origin != "topic":
                message = topics.ArticleMessage(**dict(article), installation=installation)
                news.append(outbox.Message.public(topics.ARTICLES, article_id(article), message))
            await outbox.put(connection, news)
        if not picked:
            await publish_report(connection, check.id, reason or "no checkable claim was found")
        return await checks.unanswered(connection, check.id)
