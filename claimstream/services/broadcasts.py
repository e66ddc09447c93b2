"""Turns a broadcast's captions into lines, each once and in order, and checks their claims."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from claimstream import limits
from claimstream.context import Context
from claimstream.errors import Conflict, ModelDown
from claimstream.identity import digest
from claimstream.memory.checking import broadcasts, checks
from claimstream.memory.checking.broadcasts import Progress, StoredLine
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import search
from claimstream.memory.postgres.database import Connection, Database
from claimstream.memory.work import outbox
from claimstream.memory.work.events import OPERATOR
from claimstream.models import linear
from claimstream.processors.articles import article_claims, outlines
from claimstream.processors.claims import fact_checks, wording
from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.extraction import statements, transcripts
from claimstream.rules.extraction.statements import Statement
from claimstream.schemas.broadcasts import Broadcast, Caption, Captions
from claimstream.schemas.checks import Article
from claimstream.schemas.verdicts import Match
from claimstream.text.prose import Sentence

HOLD_SECONDS = 5
"""How long a request waits for one with a lower number."""
MOST_MISSING = 100
"""A longer gap in the numbers shows that they are no count of requests, but times perhaps."""

CONTEXT_LINES = 4
"""How many earlier lines a "he" or a "that bill" may refer back to."""
LINES_AT_ONCE = 20
UNATTENDED_SECONDS = 10
"""A request reads its own lines. After so long, those still unread are taken to have been left."""


async def accept(connection: Connection, progress: Progress, given: Captions) -> Progress:
    """Store a request. Raises Conflict if its captions cannot be kept."""
    fingerprint = digest(str(given.ended), *(caption.text for caption in given.captions))
    if given.number and await _is_retry(connection, progress, given.number, fingerprint):
        return progress
    is_late = given.number is not None and given.number < progress.requests
    _require_room(progress, given, is_late=is_late)
    given = _timed(given, datetime.now(UTC) - progress.broadcast.started_at)
    progress = await broadcasts.note_sender(connection, progress, transcribed=given.transcribed)
    if given.number:
        held = None if is_late else given
        await broadcasts.add_request(connection, progress.id, given.number, fingerprint, held)
    if is_late:
        # The sentences around it are already stored, so it is joined to neither.
        said = transcripts.sentences_in(given.captions, linear.common_words())
        progress = await broadcasts.advance(connection, progress, said)
        given = Captions(ended=given.ended)
    is_due = is_late or given.number is None
    progress = await _release(connection, progress, everything=is_due and given.ended)
    return await _append(connection, progress, given) if is_due else progress


async def stop_waiting(database: Database, watching_since: float) -> None:
    """Give up on the requests that have not come in time, and on the senders that have gone.

    Silence counts only from `watching_since`, on the monotonic clock: a sender may have been trying
    all the while that the installation was down.
    """
    async with database.transaction() as connection:
        waiting = await broadcasts.with_held_requests(connection)
    for broadcast_id in waiting:
        async with database.transaction() as connection:
            if progress := await broadcasts.lock(connection, broadcast_id):
                await _release(connection, progress, everything=False)
    async with database.transaction() as connection:
        for broadcast_id in await broadcasts.lock_lapsed(
            connection, time.monotonic() - watching_since
        ):
            if progress := await broadcasts.lock(connection, broadcast_id):
                await _lapse(connection, progress)


async def _release(connection: Connection, progress: Progress, *, everything: bool) -> Progress:
    """Append the held requests that follow in order, or that have waited long enough."""
    held, overdue_number = await broadcasts.held_requests(connection, progress.id, HOLD_SECONDS)
    for number, given in held.items():
        missing = number - progress.requests - 1
        if progress.is_consecutive and 0 < missing <= MOST_MISSING:
            if not everything and number > overdue_number:
                break
            # Joining the words on either side of a gap would make a sentence that no one said.
            progress = await _close_sentence(connection, progress, speaker=None)
        progress = replace(progress, requests=number, is_consecutive=not missing)
        progress = await _append(connection, progress, given)
    await broadcasts.clear_held(connection, progress.id, progress.requests)
    return progress


async def _lapse(connection: Connection, progress: Progress) -> None:
    """End a broadcast whose sender has gone, in such a way that its return reopens it."""
    progress = await _release(connection, progress, everything=True)
    if not progress.broadcast.ended:
        progress = await _append(connection, progress, Captions(ended=True))
        await broadcasts.advance(connection, replace(progress, lapsed=True), [])


async def _is_retry(
    connection: Connection, progress: Progress, number: int, fingerprint: str
) -> bool:
    is_same = await broadcasts.is_same_request(connection, progress.id, number, fingerprint)
    if is_same is False:
        raise Conflict(f"request number {number} has already been sent, with other captions")
    return bool(is_same)


def _require_room(progress: Progress, given: Captions, *, is_late: bool) -> None:
    if given.captions and progress.broadcast.ended and not (progress.lapsed or is_late):
        raise Conflict("this broadcast has ended")
    if given.captions and progress.lines >= limits.BROADCAST_LINES:
        raise Conflict(f"a broadcast holds {limits.BROADCAST_LINES:,} sentences: start another")


def _timed(given: Captions, elapsed: timedelta) -> Captions:
    """Give each caption that has no time the time of its arrival."""
    now = round(max(elapsed.total_seconds(), 0), 1)
    timed = given.model_copy()
    timed.captions = [
        caption.model_copy(update={"at_seconds": now}) if caption.at_seconds is None else caption
        for caption in given.captions
    ]
    return timed


async def _append(connection: Connection, progress: Progress, given: Captions) -> Progress:
    said, unfinished = transcripts.finished_sentences(
        progress.unfinished, given.captions, linear.common_words()
    )
    broadcast = progress.broadcast.model_copy()
    broadcast.ended = broadcast.ended or given.ended
    progress = replace(progress, broadcast=broadcast, unfinished=unfinished)
    progress = await broadcasts.advance(connection, progress, said)
    if broadcast.ended and unfinished:
        return await _close_sentence(connection, progress, unfinished.speaker)
    return progress


async def _close_sentence(
    connection: Connection, progress: Progress, speaker: str | None
) -> Progress:
    """Store the unfinished sentence as it stands, and take `speaker` to be the next to speak."""
    said = transcripts.closed(progress.unfinished)
    progress = replace(progress, unfinished=Caption(text="", speaker=speaker))
    return await broadcasts.advance(connection, progress, said)


async def add_captions(broadcast_id: str, given: Captions, context: Context) -> Broadcast | None:
    """Store the captions, check their claims, and return the broadcast, or None if it is unknown.

    Raises Conflict if the captions cannot be kept, and ModelDown if a model fails after they have
    been stored.
    """
    async with context.database.transaction() as connection:
        before = await broadcasts.lock(connection, broadcast_id)
        if before is None:
            return None
        progress = await accept(connection, before, given)
    # An empty request only shows that the sender is there, and must not wait for the models.
    if given.captions or given.ended or progress.lines > before.lines:
        await _read_unread(progress.broadcast, context)
    return progress.broadcast


async def read_unattended(context: Context) -> None:
    """Check the claims in lines that no request is reading, as after its process was killed."""
    async with context.database.transaction() as connection:
        unattended = await broadcasts.left_unread(connection, UNATTENDED_SECONDS)
    with suppress(ModelDown):
        for broadcast in unattended:
            await _read_unread(broadcast, context)


async def _read_unread(broadcast: Broadcast, context: Context) -> None:
    while True:
        async with context.database.transaction() as connection:
            lines = await broadcasts.unread_lines(
                connection, broadcast.broadcast_id, CONTEXT_LINES, LINES_AT_ONCE
            )
        if not lines:
            return
        await _read(broadcast, lines, context)


async def _read(broadcast: Broadcast, lines: Sequence[StoredLine], context: Context) -> None:
    heard = _as_article(broadcast, [line.caption for line in lines])
    sentences = await outlines.sentences_of(heard.text or "", heard, context.models)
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
    if not (repeated or statements.is_worth_checking_live(claim, sentence, worth)):
        async with context.database.transaction() as connection:
            await broadcasts.mark_read(connection, broadcast.broadcast_id, line.number)
        return
    check_id = digest("broadcast", broadcast.broadcast_id, str(line.number))
    said = _as_article(broadcast, [line.caption])
    claim = replace(claim, span=claim.span.moved(said.locators[0].start))
    article = said.model_copy()
    article.id = check_id
    check = StoredCheck(check_id, OPERATOR, "person", "interactive", article)
    (registered,) = await article_claims.register(check, broadcast.broadcast_id, [claim], context)
    async with context.database.transaction() as connection:
        if await checks.add(connection, check):
            installation = context.database.installation
            await article_claims.record(
                connection, check, registered, worth, installation, waiting=False
            )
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
            found = await fact_checks.match(words, claim.about, "interactive", context)
            return [match for match in found if match.relation != "related"]
    return []
