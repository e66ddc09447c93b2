"""classify: can the claim be read, how is it worded, and has it met this evidence already?"""

import asyncio
from collections.abc import Sequence

from claimstream.memory import checks, claims, revisits
from claimstream.processors import wording
from claimstream.processors.context import Context
from claimstream.schemas.dossiers import Dossier
from claimstream.schemas.tasks import ClaimTask, Classified, Reasoned, Task
from claimstream.text.language import unreadable


async def classify(tasks: Sequence[ClaimTask], context: Context) -> list[Task]:
    return [result for task in tasks if (result := await _classify(task, context))]


async def _classify(task: ClaimTask, context: Context) -> Task | None:
    reason = await asyncio.to_thread(unreadable, task.text, context.settings.languages)
    async with context.database.transaction() as connection:
        # An article's language was judged on its whole text, which is surer than one sentence.
        if (
            reason
            and task.check_id
            and (await checks.load(connection, task.check_id)).article is None
        ):
            await checks.fail(connection, task.check_id, f"not checked: {reason}")
            return None
        if not task.check_id and await claims.stand_down(connection, task.claim_id):
            await revisits.finish(connection, task.claim_id)
            return None
        claim = await claims.load(connection, task.claim_id)
        mark = await claims.mark(connection, task.claim_id)
    run = claim.run if claim.run and claim.run.method == context.method else None
    if run and not run.mark.older_than(mark) and not run.dossier.wording.degraded:
        async with context.database.transaction() as connection:
            await claims.stand(connection, task.claim_id, run.mark.evidence)
        return task.then(Reasoned, dossier=run.dossier, mark=run.mark, claim_date=claim.claim_date)
    dossier = Dossier(
        wording=await wording.of_claim(task.text, task.lane, context.models),
        answers=run.dossier.answers if run else {},
    )
    return task.then(Classified, dossier=dossier, claim_date=claim.claim_date)
