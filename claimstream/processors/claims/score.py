"""score: a claim's verdict and revision, from its dossier."""

from collections.abc import Sequence
from dataclasses import replace

from claimstream.context import Context
from claimstream.memory.checking import claims, revisits
from claimstream.memory.checking.claims import Run, StoredClaim
from claimstream.memory.evidence import passages, search, tombstones
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import outbox
from claimstream.models import linear
from claimstream.processors.claims.revisions import settle
from claimstream.rules.linear import Linear
from claimstream.rules.verdict.finding import decide
from claimstream.schemas.tasks import ClaimTask, Classified, Reasoned, Task

RELEVANT_DISTANCE = 0.6
MOST_ROUNDS = 2
"""How often a claim is sent back, so that a flow of new evidence cannot put its verdict off."""


async def score(tasks: Sequence[Reasoned], context: Context) -> list[Task]:
    model = linear.load("verdict", context.settings.weights)
    again: list[Task] = []
    for task in tasks:
        async with context.database.transaction() as connection:
            claim = await claims.load(connection, task.claim_id, lock=True)
            if not await _score(connection, claim, task, model):
                dossier = task.dossier.model_copy()
                dossier.llm_votes = claim.llm_votes
                again.append(
                    task.then(
                        Classified, dossier=dossier, rounds=task.rounds + 1, search=None, llms=[]
                    )
                )
    return again


async def _score(connection: Connection, claim: StoredClaim, task: Reasoned, model: Linear) -> bool:
    """Return False if the evidence has changed under the run, which must then be made again."""
    run = Run(task.mark, task.dossier, task.dossier.method)
    if claim.run and run.mark.older_than(claim.run.mark):
        # A run that saw sightings which have since been deleted would otherwise win for ever.
        now = await claims.mark(connection, claim.id)
        run = claim.run if claim.run.mark.sightings <= now.sightings else run
    seen = run.mark.evidence
    intact = await passages.hold(connection, run.cited, seen)
    outdated = not intact or await search.has_newer(connection, claim.id, seen, RELEVANT_DISTANCE)
    if (outdated or run.dossier.llm_votes != claim.llm_votes) and task.rounds < MOST_ROUNDS:
        return False
    if not intact or run.dossier.llm_votes != claim.llm_votes:
        run = replace(run, dossier=await tombstones.cleaned(connection, run.dossier))
    run = await _unless_weaker(connection, run, claim, model)
    dossier = run.dossier.model_copy()
    dossier.research = claim.research
    run = replace(run, dossier=dossier)
    await settle(connection, claim, run, task.check_id, model)
    if outdated:
        now = await claims.mark(connection, claim.id)
        await revisits.queue(connection, [claim.id], now.evidence)
    if not task.check_id and not await revisits.finish(connection, claim.id, seen):
        # The next revisit goes through the outbox, so that a replay of this task cannot lose it.
        await outbox.put(connection, [outbox.Message.of(task.then(ClaimTask))])
    return True


async def _unless_weaker(
    connection: Connection, run: Run, claim: StoredClaim, model: Linear
) -> Run:
    """Return the run, with the stored readings if a model's outage would undo the verdict.

    The stored readings are used only while the passages that they cite are intact.
    """
    stored = claim.run
    # After a new sighting, the stored readings might let an article vouch for itself.
    if not (run.dossier.missing and stored and stored.mark.sightings == run.mark.sightings):
        return run
    was = decide(claim.reading, stored.dossier, model).verdict
    now = decide(claim.reading, run.dossier, model).verdict
    if was == "unverified" or now != "unverified":
        return run
    if not await passages.hold(connection, stored.cited, stored.mark.evidence):
        return run
    dossier = stored.dossier.model_copy()
    dossier.missing = run.dossier.missing
    return replace(run, dossier=dossier)
