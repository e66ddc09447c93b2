"""Takes a broadcast's captions in, and starts a check as each claim in them is finished."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from claimstream import limits
from claimstream.context import Context
from claimstream.errors import Conflict, ModelDown
from claimstream.identity import digest
from claimstream.memory.checking import broadcasts, checks
from claimstream.memory.checking.broadcasts import Progress, StoredLine
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import search
from claimstream.memory.work import outbox
from claimstream.memory.work.events import OPERATOR
from claimstream.processors.shared import matching, outlining, sighting, wording
from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.extraction import picking, statements, transcripts
from claimstream.rules.extraction.statements import Statement
from claimstream.schemas.broadcasts import Broadcast, Caption, Captions
from claimstream.schemas.checks import Article
from claimstream.schemas.verdicts import Match
from claimstream.text.prose import Sentence

CONTEXT_LINES = 4
"""How many earlier lines a "he" or a "that bill" may refer back to."""
LINES_AT_ONCE = 20


async def add_captions(broadcast_id: str, given: Captions, context: Context) -> Broadcast | None:
    """Store the captions, check their claims, and return the broadcast, or None if it is unknown.

    Raises Conflict if the broadcast has ended or is full, and ModelDown if a model fails after
    the captions have been stored.
    """
    async with context.database.transaction() as connection:
        progress = await broadcasts.lock(connection, broadcast_id)
        if progress is None:
            return None
        if given.number is None or given.number > progress.requests:
            progress, said = _progress_after(progress, given, datetime.now(UTC))
            await broadcasts.advance(connection, progress, said)
    while True:
        async with context.database.transaction() as connection:
            lines = await broadcasts.unread_lines(
                connection, broadcast_id, CONTEXT_LINES, LINES_AT_ONCE
            )
        if not lines:
            return progress.broadcast
        await _read(progress.broadcast, lines, context)


def _progress_after(
    progress: Progress, given: Captions, now: datetime
) -> tuple[Progress, list[Caption]]:
    broadcast = progress.broadcast
    if broadcast.ended and given.captions:
        raise Conflict("this broadcast has ended")
    if progress.lines >= limits.BROADCAST_LINES and given.captions:
        raise Conflict(f"a broadcast holds {limits.BROADCAST_LINES:,} sentences: start another")
    elapsed = round(max((now - broadcast.started_at).total_seconds(), 0), 1)
    timed = [
        caption.model_copy(update={"at_seconds": elapsed})
        if caption.at_seconds is None
        else caption
        for caption in given.captions
    ]
    said, unfinished = transcripts.finished_sentences(progress.unfinished, timed)
    if given.ended and unfinished:
        said, unfinished = said + transcripts.sentences_in([unfinished]), None
    broadcast = broadcast.model_copy()
    broadcast.ended = broadcast.ended or given.ended
    requests = given.number or progress.requests
    return Progress(broadcast, requests, unfinished, progress.lines), said


async def _read(broadcast: Broadcast, lines: Sequence[StoredLine], context: Context) -> None:
    heard = _as_article(broadcast, [line.caption for line in lines])
    sentences = await outlining.sentences_of(heard.text or "", heard, context.models)
    candidates = statements.candidates(heard, sentences)
    for line, locator in zip(lines, heard.locators, strict=True):
        if line.is_read:
            continue
        place = range(locator.start, locator.start + len(line.caption.text))
        claim = next((claim for claim in candidates if claim.span.start in place), None)
        if claim:
            in_line = replace(claim, span=claim.span.moved(-locator.start))
            await _consider(broadcast, line, in_line, candidates[claim], context)
        else:
            async with context.database.transaction() as connection:
                await broadcasts.mark_read(connection, broadcast.broadcast_id, line.number)


def _as_article(broadcast: Broadcast, said: Sequence[Caption]) -> Article:
    text, locators = transcripts.written_out(said)
    return Article(
        url=broadcast.url,
        title=broadcast.title,
        text=text,
        published_at=broadcast.started_at,
        locators=locators,
        transcribed_from="speech" if broadcast.transcribed else None,
    )


async def _consider(
    broadcast: Broadcast, line: StoredLine, claim: Statement, sentence: Sentence, context: Context
) -> None:
    """Start a check if the claim is worth one or repeats a fact-check, and mark the line read.

    The check's id comes from the line, so two requests that read it make one check.
    """
    (worth,) = await wording.worth([claim.text], "interactive", context.models)
    repeated = await _repeated_fact_checks(claim, context)
    if not (repeated or picking.is_worth_checking_live(claim, sentence, worth)):
        async with context.database.transaction() as connection:
            await broadcasts.mark_read(connection, broadcast.broadcast_id, line.number)
        return
    check_id = digest("broadcast", broadcast.broadcast_id, str(line.number))
    said = _as_article(broadcast, [line.caption])
    claim = replace(claim, span=claim.span.moved(said.locators[0].start))
    article = said.model_copy()
    article.id = check_id
    check = StoredCheck(check_id, OPERATOR, "person", "interactive", article)
    (registered,) = await sighting.register(check, broadcast.broadcast_id, [claim], context)
    async with context.database.transaction() as connection:
        if await checks.add(connection, check):
            installation = context.database.installation
            await sighting.record(connection, check, registered, worth, installation, waiting=False)
            tasks = await checks.unanswered(connection, check_id)
            await outbox.put(connection, map(outbox.Message.of, tasks))
        await broadcasts.mark_read(
            connection, broadcast.broadcast_id, line.number, check_id, repeated
        )


async def _repeated_fact_checks(claim: Statement, context: Context) -> list[Match]:
    """Return the fact-checks that are of this claim or of its opposite.

    Most sentences are near no fact-check, which one search shows without a larger model.
    """
    words = claim.reading or claim.text
    with suppress(ModelDown):
        (vector,) = await context.models.embed("interactive", [words])
        async with context.database.transaction() as connection:
            nearest = (await search.by_meaning(connection, vector, "fact_checks"))[:1]
            cosines = await search.cosines(connection, vector, nearest)
        if max(cosines.values(), default=0) >= RELEVANCE.repeat_cosine:
            found = await matching.match(words, claim.about, "interactive", context)
            return [match for match in found if match.relation != "related"]
    return []
