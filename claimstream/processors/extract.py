"""extract: from an article, or its address, to the claims worth checking."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from claimstream.errors import BadInput, FetchError
from claimstream.identity import source_of
from claimstream.ingestors.sources import as_article, read_url
from claimstream.memory import checks, claims, outbox
from claimstream.memory.checks import StoredCheck
from claimstream.memory.claims import Sighting
from claimstream.processors import clustering, wording
from claimstream.processors.context import Context
from claimstream.processors.decisions import foreign_statements
from claimstream.processors.decisions.picking import pick
from claimstream.processors.decisions.report import article_id
from claimstream.processors.decisions.statements import Statement, statements
from claimstream.processors.reporting import publish_report
from claimstream.schemas import topics
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.tasks import ArticleTask, ClaimTask, Lane, Task
from claimstream.schemas.verdicts import ToneAlert
from claimstream.text.language import foreign_language, unreadable


async def extract(tasks: Sequence[ArticleTask], context: Context) -> list[Task]:
    return [claim for task in tasks for claim in await _extract(task, context)]


async def _extract(task: ArticleTask, context: Context) -> list[ClaimTask]:
    async with context.database.transaction() as connection:
        check = await checks.load(connection, task.check_id)
        # A replay keeps the claims that were picked the first time, though the page has changed.
        if picked := await checks.unanswered(connection, check.id):
            return [] if check.origin == "feed" else picked
    assert check.article is not None
    try:
        article = await _with_text(check.article, context)
    except (FetchError, BadInput) as error:
        async with context.database.transaction() as connection:
            await checks.fail(connection, check.id, str(error))
        return []
    text, languages = article.text or "", context.settings.languages
    if reason := await asyncio.to_thread(unreadable, text, languages):
        return await _record(check, article, {}, [], reason, context)
    if foreign_language(text, languages):
        plain = foreign_statements.statements(text, context.settings.claims_per_article)
        chosen = dict.fromkeys(plain, foreign_statements.WORTH)
        return await _record(check, article, chosen, [], None, context)
    chosen = await _worthiest(article, task.lane, context)
    tone = await wording.tone_alerts(text, task.lane, context.models) if chosen else []
    return await _record(check, article, chosen, tone, None, context)


async def _worthiest(article: Article, lane: Lane, context: Context) -> dict[Statement, float]:
    found = await asyncio.to_thread(statements, article, await context.models.parse())
    worth = await wording.worth([one.text for one in found], lane, context.models)
    chosen = pick(found, worth, context.settings.claims_per_article)
    return {one: worth[found.index(one)] for one in chosen}


async def _with_text(article: Article, context: Context) -> Article:
    if article.text is not None or article.url is None:
        return article
    page = as_article(await read_url(article.url, context.fetcher))
    given = article.model_dump(include={"id", "url", "title", "published_at"}, exclude_none=True)
    return page.model_copy(update=given)


async def _record(
    check: StoredCheck,
    article: Article,
    chosen: dict[Statement, float],
    tone: list[ToneAlert],
    reason: str | None,
    context: Context,
) -> list[ClaimTask]:
    installation = context.database.installation
    picked = {
        one: Claim(claim=one.text, speaker=one.speaker, claim_date=one.about) for one in chosen
    }
    vectors = await context.models.embed(check.lane, [one.text for one in chosen])
    # A feed's claims wait their turn, by check-worthiness and spread.
    waiting = check.origin == "feed"
    for claim, vector in zip(picked.values(), vectors, strict=True):
        async with context.database.transaction() as connection:
            await claims.register(connection, [claim], check.owner)
            claim_id = claims.id_of(claim, check.owner)
            await clustering.place(connection, claim_id, claim.claim, vector, context)
    async with context.database.transaction() as connection:
        if (await checks.load(connection, check.id, lock=True)).state != "running":
            return []
        await checks.save_article(connection, check.id, article, tone)
        for one, claim in picked.items():
            claim_id = claims.id_of(claim, check.owner)
            said = Sighting(check.id, claim_id, claim.claim, claim.speaker, *one.span)
            said = replace(said, worth=chosen[one], source=source_of(article.url), waiting=waiting)
            await claims.sight(connection, said)
        if not check.owner.private:
            news = [claims.announcement(one, check.owner, installation) for one in picked.values()]
            if check.origin != "topic":
                message = topics.ArticleMessage(**dict(article), installation=installation)
                news.append(outbox.Message.public(topics.ARTICLES, article_id(article), message))
            await outbox.put(connection, news)
        if not picked:
            await publish_report(connection, check.id, reason or _why_none(article))
        return [] if waiting else await checks.unanswered(connection, check.id)


def _why_none(article: Article) -> str:
    if article.partial:
        return "only a teaser or a stub could be read, and it makes no checkable claim"
    return "no checkable claim was found"
