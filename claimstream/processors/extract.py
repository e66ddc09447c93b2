"""extract: from an article, or its address, to the claims worth checking."""

import asyncio
from collections.abc import Sequence

from claimstream.errors import BadInput, FetchError
from claimstream.ingestors.sources import as_article, read_url
from claimstream.memory import checks, claims, outbox
from claimstream.memory.checks import StoredCheck
from claimstream.memory.claims import Sighting
from claimstream.processors.context import Context
from claimstream.processors.decisions.report import article_id
from claimstream.processors.decisions.worth import pick_claims
from claimstream.processors.reporting import publish_report
from claimstream.schemas import topics
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.tasks import ArticleTask, ClaimTask, Task
from claimstream.text.language import unreadable
from claimstream.text.sentences import Span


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
    text = article.text or ""
    reason = await asyncio.to_thread(unreadable, text)
    limit = context.settings.claims_per_article
    spans = [] if reason else await asyncio.to_thread(pick_claims, text, limit)
    return await _record(check, article, spans, reason, context)


async def _with_text(article: Article, context: Context) -> Article:
    if article.text is not None or article.url is None:
        return article
    page = as_article(await read_url(article.url, context.fetcher))
    given = article.model_dump(include={"id", "url", "title", "published_at"}, exclude_none=True)
    return page.model_copy(update=given)


async def _record(
    check: StoredCheck, article: Article, spans: list[Span], reason: str | None, context: Context
) -> list[ClaimTask]:
    installation = context.database.installation
    picked = {span: Claim(claim=span.of(article.text or "")) for span in spans}
    async with context.database.transaction() as connection:
        await claims.register(connection, list(picked.values()), check.owner)
        if (await checks.load(connection, check.id, lock=True)).state != "running":
            return []
        await checks.save_article(connection, check.id, article)
        for (start, end), claim in picked.items():
            claim_id = claims.id_of(claim, check.owner)
            await claims.sight(
                connection, Sighting(check.id, claim_id, claim.claim, start=start, end=end)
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
