"""score: a claim's verdict and revision, the answer to each sighting, and the article's report."""

from collections.abc import Sequence
from datetime import UTC, datetime

from claimstream.memory import checks, claims, events, outbox, search
from claimstream.memory.claims import Run, Sighting, StoredClaim
from claimstream.memory.database import Connection
from claimstream.models import linear
from claimstream.processors.context import Context
from claimstream.processors.decisions.finding import differs, weigh
from claimstream.processors.reporting import publish_report
from claimstream.schemas import topics
from claimstream.schemas.tasks import Classified, Reasoned, Task
from claimstream.schemas.verdicts import ArticleVerdict, Finding, Verdict

RELEVANT_DISTANCE = 0.6
MOST_ROUNDS = 2
"""A steady flow of related evidence must not put a verdict off for ever."""


async def score(tasks: Sequence[Reasoned], context: Context) -> list[Task]:
    model = linear.load("verdict", context.settings.weights)
    again: list[Task] = []
    for task in tasks:
        async with context.database.transaction() as connection:
            claim = await claims.load(connection, task.claim_id, lock=True)
            run = Run(task.mark, task.dossier, context.method)
            if claim.run and run.mark.older_than(claim.run.mark):
                run = claim.run
            if task.rounds < MOST_ROUNDS and await search.has_newer(
                connection, claim.id, run.mark.evidence, RELEVANT_DISTANCE
            ):
                again.append(task.then(Classified, rounds=task.rounds + 1))
            else:
                await _settle(connection, claim, run, task.check_id, model)
    return again


async def _settle(
    connection: Connection, claim: StoredClaim, run: Run, check_id: str, model: linear.Linear
) -> None:
    # Another check that has no answer yet has its own run on the way, which knows its article.
    sightings = [
        sighting
        for sighting in await claims.sightings(connection, claim.id)
        if sighting.check_id == check_id or sighting.verdict
    ]
    independent = weigh(claim.text, run.dossier.independent(), model)
    asked_directly = any(not sighting.in_article for sighting in sightings)
    finding = weigh(claim.text, run.dossier, model) if asked_directly else independent

    await claims.save_run(connection, claim.id, run)
    verdict = claim.verdict
    if verdict is None or differs(verdict, finding):
        verdict = Verdict(
            **dict(finding),
            claim_id=claim.id,
            revision=verdict.revision + 1 if verdict else 1,
            claim=claim.text,
            claim_date=claim.claim_date,
            checked_at=datetime.now(UTC),
        )
        await claims.save_revision(connection, verdict, run.mark)
    # A producer on the public topics has nowhere else to hear an answer that has not changed.
    owed = (await checks.load(connection, check_id)).origin == "topic"
    if not claim.private and (verdict is not claim.verdict or owed):
        await outbox.put(connection, [outbox.Message.public(topics.VERDICTS, claim.id, verdict)])

    for sighting in sightings:
        answer = _answer_for(sighting, verdict, independent)
        if sighting.verdict is None or differs(sighting.verdict, answer):
            await _answer(connection, sighting.check_id, answer)


def _answer_for(sighting: Sighting, verdict: Verdict, independent: Finding) -> Verdict:
    fields = dict(verdict) | {"claim": sighting.text}
    if not sighting.in_article:
        return Verdict(**fields)
    place = {"start": sighting.start, "end": sighting.end, "speaker": sighting.speaker}
    return ArticleVerdict(**fields | dict(independent) | place)


async def _answer(connection: Connection, check_id: str, answer: Verdict) -> None:
    # The check's lock makes exactly one of an article's claims the last to be answered.
    check = await checks.load(connection, check_id, lock=True)
    if check.abandoned:
        return
    await claims.answer(connection, check_id, answer)
    await events.append(connection, check_id, "verdict", answer.model_dump(mode="json"))
    if check.article is None:
        await checks.finish(connection, check_id)
    elif not await checks.unanswered(connection, check_id):
        await publish_report(connection, check_id)
