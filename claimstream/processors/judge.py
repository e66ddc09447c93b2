"""judge: once all of a check's claims have their evidence, each LLM judges them in one call."""

import asyncio
from collections.abc import Sequence

from claimstream.context import Context
from claimstream.identity import digest
from claimstream.llm import prompts
from claimstream.llm.client import LlmFailed
from claimstream.memory.checking import claims, judging
from claimstream.memory.work import outbox
from claimstream.processors import reason
from claimstream.rules.verdict import citations
from claimstream.schemas.dossiers import Candidate, LlmVotes, Vote
from claimstream.schemas.research import Diagnostic, Failure
from claimstream.schemas.tasks import AwaitingLlms, Reasoned, Task

Shown = dict[str, list[Candidate]]
"""The sources for each claim, by its id."""

_SKIPPED = Failure(fault="bad_output", message="it gave no judgement on this claim")


async def judge(tasks: Sequence[AwaitingLlms], context: Context) -> list[Task]:
    for task in tasks:
        async with context.database.transaction() as connection:
            docket = await judging.add(connection, task)
        if not docket:
            continue
        hearings = await _hear(docket, context)
        judged = [await _with(one, hearings.get(one.claim_id), context) for one in docket]
        # Through the outbox, because the other claims' own tasks have been acknowledged.
        async with context.database.transaction() as connection:
            for claim_id in sorted(hearings):
                await claims.save_llm_votes(connection, claim_id, hearings[claim_id])
            await judging.clear(connection, task.check_id)
            await outbox.put(connection, map(outbox.Message.of, judged))
    return []


async def _hear(docket: Sequence[AwaitingLlms], context: Context) -> dict[str, LlmVotes]:
    llms = docket[0].llms
    due = [one for one in docket if not one.dossier.was_heard(llms, one.mark.evidence)]
    room = min(map(context.llms.characters, llms)) // max(len(due), 1)
    shown = {one.claim_id: citations.shown(one.dossier.candidates, room) for one in due}
    hearings, new = {}, []
    for task in due:
        sources, last = shown[task.claim_id], task.dossier.hearing
        key = digest(*llms, *(one.titled for one in sources))
        hearing = LlmVotes(models=llms, mark=task.mark.evidence, shown=key)
        if last and last.shown == key and not last.diagnostics:
            hearing.votes = last.votes
        elif sources:
            new.append(task)
        hearings[task.claim_id] = hearing
    for answers in await asyncio.gather(*(_ask(llm, new, shown, context) for llm in llms if new)):
        for task, answer in zip(new, answers, strict=True):
            if isinstance(answer, Vote):
                hearings[task.claim_id].votes.append(answer)
            else:
                hearings[task.claim_id].diagnostics.append(answer)
                # An outage must not undo a verdict. The old quotes are tested again anyway.
                earlier = task.dossier.hearing.votes if task.dossier.hearing else []
                hearings[task.claim_id].votes += [v for v in earlier if v.model == answer.model]
    return hearings


async def _ask(
    llm: str, tasks: Sequence[AwaitingLlms], shown: Shown, context: Context
) -> list[Vote | Diagnostic]:
    numbered = [dict(enumerate(shown[task.claim_id], start=1)) for task in tasks]
    material = [
        {
            "claim": number,
            "text": task.text,
            "date": task.claim_date and str(task.claim_date),
            "sources": [_source(*pair) for pair in sources.items()],
        }
        for number, (task, sources) in enumerate(zip(tasks, numbered, strict=True), start=1)
    ]
    try:
        found = await context.llms.answer(llm, prompts.JUDGE, material, len(tasks))
    except LlmFailed as failed:
        return [failed.diagnostic] * len(tasks)
    judgements = {one.claim: one for one in reversed(found.judgements)}
    return [
        citations.vote(llm, judgements[number], sources)
        if number in judgements
        else Diagnostic(**dict(_SKIPPED), model=llm, stage="judge")
        for number, sources in enumerate(numbered, start=1)
    ]


def _source(number: int, source: Candidate) -> dict[str, object]:
    day = source.published_at and str(source.published_at.date())
    return {"source": number, "title": source.title, "date": day, "text": source.text}


async def _with(task: AwaitingLlms, hearing: LlmVotes | None, context: Context) -> Reasoned:
    dossier = task.dossier
    if hearing:
        dossier = dossier.model_copy(update={"hearing": hearing})
        dossier = await reason.read(task.text, task.claim_date, dossier, task.lane, context)
    return task.then(Reasoned, dossier=dossier.without_candidates())
