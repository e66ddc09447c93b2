"""Answers at once a claim that has already met all the evidence."""

from claimstream.context import Context
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import events, outbox
from claimstream.models import linear
from claimstream.processors.shared import publishing, routing
from claimstream.rules.verdict.corrections import reworded
from claimstream.rules.verdict.finding import decide, differs, run_details
from claimstream.schemas.checks import Claim
from claimstream.schemas.tasks import Classified


async def answer(
    connection: Connection, check: StoredCheck, asked: Claim, context: Context
) -> bool:
    """Store the check as done, or return False if the stages might say anything new."""
    claim_id = claims.id_of(asked, check.owner)
    # The lock keeps a revision from passing this check by.
    claim = await claims.find(connection, claim_id, lock=True)
    if not (claim and claim.run and claim.verdict and claim.is_watched):
        return False
    run, verdict = claim.run, claim.verdict
    if context.llms.for_check(check):
        return False
    if not run.is_current(await claims.mark(connection, claim_id), context.method):
        return False
    dossier = run.dossier.model_copy()
    dossier.research = claim.research
    finding = decide(claim.text, dossier, linear.load("verdict", context.settings.weights))
    search = await routing.reach(connection, check, context)
    task = Classified(
        lane=check.lane, claim_id=claim_id, text=asked.claim, dossier=dossier, search=search
    )
    if differs(verdict, finding) or routing.needs_research(task, context):
        return False
    if not await checks.add(connection, check):
        return True
    given = reworded(verdict, verdict.claim, asked.claim).model_copy(
        update=run_details(finding) | {"claim": asked.claim}
    )
    async with connection.pipeline():
        await sightings.add(connection, Sighting(check.id, claim_id, asked.claim, asked.speaker))
        await sightings.answer(connection, check.id, given)
        await events.append(connection, check.id, "verdict", given.model_dump(mode="json"))
        await checks.finish(connection, check.id)
        if not claim.private:
            news = claims.announcement(claim_id, asked, context.database.installation)
            await outbox.put(connection, [news])
    if not claim.private:
        await publishing.raise_alerts(connection, verdict)
    return True
