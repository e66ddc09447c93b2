"""extract: from an article, or its address, to its sentences, its key claims and its story.

The models remember their answers, so the whole comparison does not pay for these again.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from claimstream import isolation, limits
from claimstream.addresses import address_to_show
from claimstream.context import Context
from claimstream.errors import BadInput, FetchError, ModelDown
from claimstream.ingestors.sources import as_article, read_url
from claimstream.memory.checking import checks, comparisons, sightings
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import edits, stories, story_reports, tombstones
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import dead_letters, outbox
from claimstream.processors.articles import (
    article_claims,
    coverage,
    key_claims,
    outlines,
    story_members,
)
from claimstream.processors.articles.article_claims import publish_report
from claimstream.processors.articles.key_claims import Picked
from claimstream.rules.stories import membership, outline
from claimstream.rules.stories.membership import Opening
from claimstream.rules.stories.pool import Report
from claimstream.rules.verdict.report import article_id
from claimstream.schemas import topics
from claimstream.schemas.checks import Article, Notes
from claimstream.schemas.readings import Comparison
from claimstream.schemas.tasks import ArticleTask, CompareTask, Task
from claimstream.schemas.verdicts import SentenceVerdict
from claimstream.text.language import foreign_language, unreadable
from claimstream.text.sentences import sentences

SENTENCES = (1, 3, 6)
"""How many opening sentences are read at each try, until one of them is confirmed."""
OPENING_CHARACTERS = 3_000

MOST_EDITED_FACTS = 5
EDITED_FACT_WORTH = 0.8


async def preview(check: StoredCheck, opening: Opening, context: Context) -> None:
    article = check.article
    assert article and article.text
    async with context.database.transaction() as connection:
        story_id = await story_members.story_for(connection, check.document_id, opening)
        (peers, _), _ = await story_members.others_for(
            connection, check, story_id, opening.embedding
        )
    start = article.text[:OPENING_CHARACTERS]
    if not peers or not await asyncio.to_thread(_is_english, start, context.settings.languages):
        return
    ends = [span.end for span in sentences(start)][:-1]
    with suppress(ModelDown):
        nearest = await outlines.reports(peers[:1], "interactive", context)
        for count in (count for count in SENTENCES if count < len(ends)):
            part = article.model_copy()
            part.text = start[: ends[count - 1]]
            if confirmed := await _confirmed(part, nearest, context):
                async with context.database.transaction() as connection:
                    await tombstones.hold_off(connection)
                    if not await tombstones.among(connection, [peers[0].document_id]):
                        await checks.show_preview(connection, check.id, confirmed)
                return


def _is_english(text: str, languages: tuple[str, ...]) -> bool:
    return not (unreadable(text, languages) or foreign_language(text, languages))


async def _confirmed(
    part: Article, nearest: list[Report], context: Context
) -> list[SentenceVerdict]:
    """Return the sentences that the nearest report supports.

    Discrepancies are left out, since the rest of the article and other reports bear on them.
    """
    outline = await outlines.outline(part, context.models)
    judged = await outlines.judge(outline, nearest, [], "interactive", context.models)
    verdicts = outline.comparison(judged, []).sentences
    return [sentence for sentence in verdicts if sentence.verdict == "supported"]


async def extract(tasks: Sequence[ArticleTask], context: Context) -> list[Task]:
    return [following for task in tasks for following in await _extract(task, context)]


async def _extract(task: ArticleTask, context: Context) -> Sequence[Task]:
    async with context.database.transaction() as connection:
        check = await checks.load(connection, task.check_id, lock=True)
        # A replay keeps the claims that were picked the first time, though the page has changed.
        if await comparisons.find(connection, check.id) or await sightings.of_check(
            connection, check.id
        ):
            return await _next_tasks(connection, check)
    assert check.article is not None
    try:
        if refusal := context.llms.refusal(check.model):
            raise BadInput(refusal)
        article = await _with_text(check.article, check, context)
    except (FetchError, BadInput) as error:
        async with context.database.transaction() as connection:
            await dead_letters.refuse(connection, check, "extract", str(error))
        return []
    if check.given:
        async with context.database.transaction() as connection:
            await checks.save_article(connection, check.id, article, [], check.notes)
        return [CompareTask(lane=check.lane, check_id=check.id)]
    # Only a draft's links are followed, and an address may hold a secret.
    article = article.model_copy(update={"links": []})
    check = replace(check, article=article)
    opening = None if article.as_claim else await _opening(check, context)
    found = Notes()
    if opening and check.lane == "interactive":
        with suppress(ModelDown):
            found = await coverage.look(check, opening, check.lane, context)
        await preview(check, opening, context)
    picked = await key_claims.choose(check, article, context)
    picked = await _with_edited_facts(check, picked, context)
    article = article.model_copy()
    article.partial = article.partial or picked.is_partial
    picked.notes.coverage, picked.notes.looked_at = found.coverage, found.looked_at
    return await _record(replace(check, article=article), picked, opening, context)


async def _with_edited_facts(check: StoredCheck, picked: Picked, context: Context) -> Picked:
    """Make a claim of each fact that the outlet has changed without a note."""
    if not (check.document_id and picked.outline):
        return picked
    async with context.database.autocommit() as connection:
        made = await edits.of_documents(connection, [check.document_id])
    changed = {edit.now for edit in made[:MOST_EDITED_FACTS] if not edit.is_noted}
    spans = [sentence.span for sentence in picked.outline.sentences if sentence.text in changed]
    unclaimed = (span for span in spans if not any(span.holds(one.span) for one in picked.worth))
    added = dict.fromkeys(picked.outline.unclaimed(list(unclaimed), []), EDITED_FACT_WORTH)
    return picked._replace(worth=picked.worth | added)


async def _with_text(article: Article, check: StoredCheck, context: Context) -> Article:
    """Return the article with its text, and with its address as it may be shown."""
    if (url := article.url) is None:
        return article
    article = article.model_copy()
    article.url = address_to_show(url)
    if article.text is not None:
        return article
    page = await _read(url, check, context)
    given = article.model_dump(
        include={"id", "url", "title", "published_at", "model", "min_claims"}, exclude_none=True
    )
    return page.model_copy(update=given)


async def _read(url: str, check: StoredCheck, context: Context) -> Article:
    """Read the address within its owner's share of the workers, and stop if the check ends."""
    minutes, characters = limits.CHECKED_MINUTES, limits.ARTICLE_CHARACTERS
    with isolation.on_behalf_of(check.owner.sender):
        async with checks.until_ended(context.database, check):
            content = await read_url(url, context.fetcher, minutes=minutes, characters=characters)
    return as_article(content)


async def _record(
    check: StoredCheck, picked: Picked, opening: Opening | None, context: Context
) -> Sequence[Task]:
    article, installation = check.article, context.database.installation
    assert article is not None
    opening = opening if picked.outline else None
    async with context.database.transaction() as connection:
        story_id = await story_members.story_for(connection, check.document_id, opening)
    claims = await article_claims.register(check, story_id, list(picked.worth), context)
    notes = picked.notes.model_copy()
    notes.not_checked = notes.not_checked or _why_no_claims(article)
    async with context.database.transaction() as connection:
        if (await checks.load(connection, check.id, lock=True)).state != "running":
            return []
        if await comparisons.find(connection, check.id):
            return await _next_tasks(connection, check)
        await checks.save_article(connection, check.id, article, picked.tone, notes)
        for claim in claims:
            # A feed's claims wait their turn, by check-worthiness and spread.
            worth = picked.worth[claim.statement]
            await article_claims.record(
                connection, check, claim, worth, installation, waiting=check.origin == "feed"
            )
        if not check.owner.private and check.origin != "topic":
            message = topics.ArticleMessage(**dict(article), installation=installation)
            await outbox.put(
                connection, [outbox.Message.public(topics.ARTICLES, article_id(article), message)]
            )
        await _open_comparison(connection, check, picked, opening)
        return await _next_tasks(connection, check)


async def _opening(check: StoredCheck, context: Context) -> Opening | None:
    article = check.article
    assert article and article.text
    if membership.is_long_enough(article.text):
        with suppress(ModelDown):
            return await story_members.opening_of(
                article.title or "", article.text, article.published_at, check.lane, context
            )
    return None


async def _open_comparison(
    connection: Connection, check: StoredCheck, picked: Picked, opening: Opening | None
) -> None:
    if picked.outline is None:
        result = Comparison(not_compared=picked.not_compared)
        await comparisons.add(connection, check.id, None, None, result, due=False)
        return
    await story_reports.lock(connection, shared=True)
    story_id = await story_members.story_for(connection, check.document_id, opening)
    others, why_none = await story_members.others_for(
        connection, check, story_id, opening.embedding if opening else []
    )
    if opening is None and story_id is None:
        is_long = membership.is_long_enough(picked.outline.article.text or "")
        why_none = outline.NO_MODEL if is_long else outline.TOO_SHORT
    result = picked.outline.comparison([], [], why_none or outline.WAITING)
    await comparisons.add(connection, check.id, story_id, opening, result, due=any(others))
    if story_id and check.document_id and not others.peers:
        await stories.announce(connection, story_id)


async def _next_tasks(connection: Connection, check: StoredCheck) -> Sequence[Task]:
    """Return the check's next tasks, or publish its report if no claim is left to answer.

    The caller holds the check's row lock.
    """
    stored = await comparisons.find(connection, check.id)
    if stored and stored.holds_claims:
        return [CompareTask(lane=check.lane, check_id=check.id)]
    unanswered = await checks.unanswered(connection, check.id)
    if not unanswered and not check.abandoned:
        await publish_report(connection, check.id)
    return [] if check.origin == "feed" else unanswered


def _why_no_claims(article: Article) -> str:
    if article.partial:
        return "only a teaser or a stub could be read, and it makes no checkable claim"
    return "no checkable claim was found"
