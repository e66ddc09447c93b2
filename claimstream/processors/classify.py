"""classify: can the claim be read, and has it been read against this evidence already?"""

import asyncio
from collections.abc import Sequence

from claimstream.memory import checks, claims
from claimstream.processors.context import Context
from claimstream.schemas.tasks import ClaimTask, Classified, Reasoned, Task
from claimstream.text.language import unreadable


async def classify(tasks: Sequence[ClaimTask], context: Context) -> list[Task]:
    return [result for task in tasks if (result := await _classify(task, context))]


async def _classify(task: ClaimTask, context: Context) -> Task | None:
    reason = await asyncio.to_thread(unreadable, task.text)
    async with context.database.transaction() as connection:
        # An article's language was judged on its whole text, which is surer than one sentence.
        if reason and (await checks.load(connection, task.check_id)).article is None:
            await checks.fail(connection, task.check_id, f"not checked: {reason}")
            return None
        run = (await claims.load(connection, task.claim_id)).run
        mark = await claims.mark(connection, task.claim_id)
    if run is None or run.method != context.method:
        return task.then(Classified)
    if run.mark.older_than(mark):
        return task.then(Classified, readings=run.readings)
    return task.then(Reasoned, readings=run.readings, mark=run.mark)
