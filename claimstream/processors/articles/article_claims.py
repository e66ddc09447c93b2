"""Records an article's claims: each as a claim, and as a sighting in that article."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.identity import digest, page_key, source_of
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.evidence import tombstones
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import outbox
from claimstream.processors.claims import clusters
from claimstream.rules.extraction.statements import Statement
from claimstream.rules.verdict.report import article_id
from claimstream.schemas.checks import Claim
from claimstream.text.periods import periods


@dataclass(frozen=True)
class ArticleClaim:
    id: str
    statement: Statement


async def register(
    check: StoredCheck, story_id: str | None, statements: Sequence[Statement], context: Context
) -> list[ArticleClaim]:
    """Store the statements as claims.

    Each has a transaction of its own, since another article may be making the same claim. If the
    check has been erased meanwhile, the rest are left out.
    """
    article = check.article
    assert article is not None
    readings = [statement.reading or statement.text for statement in statements]
    vectors: list[list[float]] = [[]] * len(statements)
    with suppress(ModelDown):
        vectors = await context.models.embed(check.lane, readings)
    registered = []
    for statement, reading, vector in zip(statements, readings, vectors, strict=True):
        # The same words are another claim in another story, or where "he" is someone else.
        is_shared = statement.standalone and not statement.reading
        scope = None if is_shared else digest(story_id or article_id(article), reading)
        if article.transcribed_from:
            # The verdict notes the transcription, so the same words in print are another claim.
            scope = digest(scope, article.transcribed_from)
        claim_id = claims.id_of(_as_claim(statement, check), check.owner, scope)
        of_one_occasion = not statement.standalone and not periods(statement.text)
        occasion = article.published_at if of_one_occasion else None
        async with context.database.transaction() as connection:
            await tombstones.hold_off(connection)
            # A check that has yet to start may not be stored yet, as a broadcast's is not.
            if check.state != "queued" and not await checks.owner_of(connection, check.id):
                break
            await claims.register_statement(connection, claim_id, statement, occasion, check)
            await clusters.assign_cluster(connection, claim_id, reading, vector, context)
        registered.append(ArticleClaim(claim_id, statement))
    return registered


async def record(
    connection: Connection,
    check: StoredCheck,
    claim: ArticleClaim,
    worth: float,
    installation: str,
    *,
    waiting: bool,
) -> None:
    assert check.article is not None
    statement = claim.statement
    sighting = Sighting(
        check.id,
        claim.id,
        statement.text,
        statement.speaker,
        *statement.span,
        worth=worth,
        source=source_of(check.article.url),
        waiting=waiting,
        standalone=statement.standalone,
        place=page_key(check.article.url) or digest(check.article.text),
    )
    if await sightings.add(connection, sighting) and not check.owner.private:
        announcement = claims.announcement(claim.id, _as_claim(statement, check), installation)
        await outbox.put(connection, [announcement])


def _as_claim(statement: Statement, check: StoredCheck) -> Claim:
    return Claim(
        claim=statement.text,
        speaker=statement.speaker,
        claim_date=statement.about,
        model=check.model,
    )
