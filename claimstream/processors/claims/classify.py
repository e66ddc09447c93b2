"""classify: can the claim be read, how is it worded, and has it met this evidence already?"""

import asyncio
from collections.abc import Sequence

from claimstream.context import Context
from claimstream.memory.checking import checks, claims, revisits, sightings
from claimstream.memory.work import dead_letters
from claimstream.processors.claims import routes, wording
from claimstream.schemas.dossiers import Dossier
from claimstream.schemas.tasks import ClaimTask, Classified, Retrieved, Task
from claimstream.text.language import unreadable


async def classify(tasks: Sequence[ClaimTask], context: Context) -> list[Task]:
    return [result for task in tasks if (result := await _classify(task, context))]


async def _classify(task: ClaimTask, context: Context) -> Task | None:
    reason = await asyncio.to_thread(unreadable, task.text, context.settings.languages)
    async with context.database.transaction() as connection:
        check = await checks.load(connection, task.check_id) if task.check_id else None
        # An article's language was judged on its whole text, which is surer than one sentence.
        if reason and check and check.article is None:
            await dead_letters.refuse(connection, check, "classify", f"not checked: {reason}")
            return None
        if check and (refusal := context.llms.refusal(check.model)):
            await dead_letters.refuse(connection, check, "classify", refusal)
            return None
        if not check and await claims.unwatch_if_unused(connection, task.claim_id):
            await revisits.finish(connection, task.claim_id)
            return None
        claim = await claims.load(connection, task.claim_id)
        mark = await claims.mark(connection, task.claim_id)
        settled = check and await sightings.is_settled_by_story(connection, check.id, claim.id)
        search = await routes.reach(connection, check, context) if check and not settled else None
    if claim.reading != claim.text:
        task = task.model_copy()
        task.text = claim.reading
    llms = context.llms.for_check(check) if check else []
    plan = {"claim_date": claim.claim_date, "search": search, "llms": llms}
    run = claim.run if claim.run and claim.run.method == context.method else None
    # A claim that someone asks for on its own gets the second opinion that an article's does not.
    is_asked = check and (check.article is None or check.article.as_claim)
    if (
        run
        and run.is_current(mark, context.method)
        and not (is_asked and run.dossier.is_from_articles)
    ):
        dossier = run.dossier.model_copy()
        dossier.research = claim.research
        known = task.then(Retrieved, dossier=dossier, mark=run.mark, **plan)
        if dossier.has_current_llm_votes(llms, mark.evidence) and not routes.needs_research(
            known, context
        ):
            return routes.after_research(known, dossier)
    dossier = Dossier(
        wording=await wording.of_claim(task.text, task.lane, context.models, private=claim.private),
        answers=run.dossier.answers if run else {},
        research=claim.research,
        llm_votes=claim.llm_votes,
    )
    return task.then(Classified, dossier=dossier, **plan)
