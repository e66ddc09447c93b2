"""extract: from an article, or its address, to the claims worth checking."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from claimstream.context import Context
from claimstream.errors import BadInput, FetchError, ModelDown
from claimstream.identity import source_of
from claimstream.ingestors.sources import as_article, read_url
from claimstream.llm.client import LlmFailed
from claimstream.memory import checks, claims, outbox
from claimstream.memory.checks import StoredCheck
from claimstream.memory.claims import Sighting
from claimstream.processors.shared import clustering, decomposing, wording
from claimstream.processors.shared.reporting import publish_report
from claimstream.rules.extraction import foreign_statements, verbatim
from claimstream.rules.extraction.picking import pick
from claimstream.rules.extraction.statements import Statement, statements
from claimstream.rules.verdict.report import article_id
from claimstream.schemas import topics
from claimstream.schemas.checks import Article, Claim, Notes
from claimstream.schemas.tasks import ArticleTask, ClaimTask, Lane, Task
from claimstream.schemas.verdicts import ToneAlert
from claimstream.text.grammar import Parse
from claimstream.text.language import foreign_language, unreadable
from claimstream.text.sentences import Span


class Picked(NamedTuple):
    worth: dict[Statement, float]
    tone: Sequence[ToneAlert] = ()
    notes: Notes = Notes()
    reason: str | None = None
    """Why there is no claim."""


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
        if refusal := context.llms.refusal(check.model):
            raise BadInput(refusal)
        article = await _with_text(check.article, context)
    except (FetchError, BadInput) as error:
        async with context.database.transaction() as connection:
            await checks.fail(connection, check.id, str(error))
        return []
    return await _record(check, article, await _pick(check, article, context), context)


async def _pick(check: StoredCheck, article: Article, context: Context) -> Picked:
    text, languages = article.text or "", context.settings.languages
    if reason := await asyncio.to_thread(unreadable, text, languages):
        return Picked({}, reason=reason)
    if article.as_claim:
        (worth,) = await wording.worth([text], check.lane, context.models)
        return Picked({Statement(" ".join(text.split()), Span(0, len(text))): worth})
    llms = context.llms.for_check(check.model, check.origin == "person")
    if not llms:
        return await _pick_locally(article, check.lane, context)
    try:
        found = await decomposing.decompose(article, llms[0], check.lane, context)
    except LlmFailed as failed:
        picked = await _pick_locally(article, check.lane, context)
        return picked._replace(notes=Notes(diagnostics=[failed.diagnostic]))
    if not found:
        return Picked({}, reason=f"{llms[0]} found no checkable claim")
    worths = await wording.worth([one.text for one in found], check.lane, context.models)
    english = not foreign_language(text, languages)
    known = await wording.tone_alerts(text, check.lane, context.models) if english else []
    tone, notes = await decomposing.mark_tone(article, known, llms[0], context)
    return Picked(dict(zip(found, worths, strict=True)), tone, notes)


async def _pick_locally(article: Article, lane: Lane, context: Context) -> Picked:
    text = article.text or ""
    if foreign_language(text, context.settings.languages):
        plain = foreign_statements.statements(text, context.settings.claims_per_article)
        return Picked(dict.fromkeys(plain, foreign_statements.WORTH))
    parse = await context.models.parse()
    # Parsing keeps to one core, which leaves another for the tone.
    chosen, tone = await asyncio.gather(
        _worthiest(article, parse, lane, context), wording.tone_alerts(text, lane, context.models)
    )
    return Picked(chosen, tone if chosen else [])


async def _worthiest(
    article: Article, parse: Parse, lane: Lane, context: Context
) -> dict[Statement, float]:
    limit = context.settings.claims_per_article

    async def best(found: list[Statement], most: int, least: int) -> dict[Statement, float]:
        worth = await wording.worth([one.text for one in found], lane, context.models)
        return {one: worth[found.index(one)] for one in pick(found, worth, most, least)}

    chosen = await best(
        await asyncio.to_thread(statements, article, parse), limit, article.min_claims
    )
    if (lacking := min(article.min_claims, limit) - len(chosen)) > 0:
        others = await asyncio.to_thread(verbatim.statements, article, list(chosen), parse)
        chosen |= await best(others, lacking, lacking)
    return dict(sorted(chosen.items(), key=lambda item: item[0].span.start))


async def _with_text(article: Article, context: Context) -> Article:
    if article.text is not None or article.url is None:
        return article
    page = as_article(await read_url(article.url, context.fetcher))
    given = article.model_dump(
        include={"id", "url", "title", "published_at", "model", "min_claims"}, exclude_none=True
    )
    return page.model_copy(update=given)


async def _record(
    check: StoredCheck, article: Article, found: Picked, context: Context
) -> list[ClaimTask]:
    installation, chosen = context.database.installation, found.worth
    picked = {
        one: Claim(claim=one.text, speaker=one.speaker, claim_date=one.about, model=check.model)
        for one in chosen
    }
    vectors: list[list[float]] = [[]] * len(chosen)
    with suppress(ModelDown):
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
        await checks.save_article(connection, check.id, article, found.tone, found.notes)
        for one, claim in picked.items():
            claim_id = claims.id_of(claim, check.owner)
            said = Sighting(check.id, claim_id, claim.claim, claim.speaker, *one.span)
            said = replace(said, worth=chosen[one], source=source_of(article.url), waiting=waiting)
            await claims.sight(connection, replace(said, standalone=not one.gaps))
        if not check.owner.private:
            news = [claims.announcement(one, check.owner, installation) for one in picked.values()]
            if check.origin != "topic":
                message = topics.ArticleMessage(**dict(article), installation=installation)
                news.append(outbox.Message.public(topics.ARTICLES, article_id(article), message))
            await outbox.put(connection, news)
        if not picked:
            await publish_report(connection, check.id, found.reason or _why_none(article))
        return [] if waiting else await checks.unanswered(connection, check.id)


def _why_none(article: Article) -> str:
    if article.partial:
        return "only a teaser or a stub could be read, and it makes no checkable claim"
    return "no checkable claim was found"
