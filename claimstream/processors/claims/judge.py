"""judge: once all of a check's claims have their evidence, each LLM judges them in one call."""

import asyncio
from collections.abc import Sequence

from claimstream.context import Context
from claimstream.identity import digest
from claimstream.llm import prompts
from claimstream.llm.client import LlmFailed
from claimstream.memory.checking import checks, claims, sightings
from claimstream.memory.evidence import tombstones
from claimstream.memory.work import outbox
from claimstream.processors.claims import reason
from claimstream.rules.verdict import citations
from claimstream.schemas.dossiers import Candidate, LlmVotes, Vote
from claimstream.schemas.research import Diagnostic, Failure
from claimstream.schemas.tasks import AwaitingLlms, Reasoned, Task

Shown = dict[str, list[Candidate]]
"""The sources that the LLMs are shown for each claim, by the claim's id."""

_SKIPPED = Failure(fault="bad_output", message="it gave no judgement on this claim")


async def judge(tasks: Sequence[AwaitingLlms], context: Context) -> list[Task]:
    for task in tasks:
        async with context.database.transaction() as connection:
            waiting = await sightings.await_llms(connection, task)
        if not waiting:
            continue
        votes_by_claim = await _collect_votes(waiting, context)
        judged = [
            await _apply_votes(claim, votes_by_claim.get(claim.claim_id), context)
            for claim in waiting
        ]
        # The next tasks go through the outbox, because the other claims' own tasks have been
        # acknowledged and would not be replayed after a crash.
        async with context.database.transaction() as connection:
            judged = [await tombstones.cleaned(connection, claim) for claim in judged]
            if not await checks.owner_of(connection, task.check_id or ""):
                continue
            for claim_id in sorted(votes_by_claim):
                votes = await tombstones.cleaned(connection, votes_by_claim[claim_id])
                await claims.save_llm_votes(connection, claim_id, votes)
            await sightings.clear_awaiting(connection, task.check_id)
            await outbox.put(connection, map(outbox.Message.of, judged))
    return []


async def _collect_votes(waiting: Sequence[AwaitingLlms], context: Context) -> dict[str, LlmVotes]:
    """Return the LLMs' votes for each claim that they have not judged on its present evidence.

    A claim whose sources are the same as last time keeps its votes without another call.
    """
    llms = waiting[0].llms
    due = [
        task for task in waiting if not task.dossier.has_current_llm_votes(llms, task.mark.evidence)
    ]
    room = min(map(context.llms.characters, llms)) // max(len(due), 1)
    shown = {task.claim_id: citations.shown(task.dossier.candidates, room) for task in due}
    votes_by_claim, new = {}, []
    for task in due:
        sources, last = shown[task.claim_id], task.dossier.llm_votes
        key = digest(*llms, *(source.titled for source in sources))
        current = LlmVotes(models=llms, mark=task.mark.evidence, shown=key)
        if last and last.shown == key and not last.diagnostics:
            current.votes = last.votes
        elif sources:
            new.append(task)
        votes_by_claim[task.claim_id] = current
    for answers in await asyncio.gather(*(_ask(llm, new, shown, context) for llm in llms if new)):
        for task, answer in zip(new, answers, strict=True):
            if isinstance(answer, Vote):
                votes_by_claim[task.claim_id].votes.append(answer)
            else:
                votes_by_claim[task.claim_id].diagnostics.append(answer)
                # An outage must not undo a verdict. The old quotes are tested again anyway.
                earlier = task.dossier.llm_votes.votes if task.dossier.llm_votes else []
                votes_by_claim[task.claim_id].votes += [
                    v for v in earlier if v.model == answer.model
                ]
    return votes_by_claim


async def _ask(
    llm: str, tasks: Sequence[AwaitingLlms], shown: Shown, context: Context
) -> list[Vote | Diagnostic]:
    """Ask one LLM about all the claims in one call. Return a vote or a diagnostic for each."""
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
    judgements = {judgement.claim: judgement for judgement in reversed(found.judgements)}
    return [
        citations.vote(llm, judgements[number], sources)
        if number in judgements
        else Diagnostic(**dict(_SKIPPED), model=llm, stage="judge")
        for number, sources in enumerate(numbered, start=1)
    ]


def _source(number: int, source: Candidate) -> dict[str, object]:
    day = source.published_at and str(source.published_at.date())
    return {"source": number, "title": source.title, "date": day, "text": source.text}


async def _apply_votes(task: AwaitingLlms, votes: LlmVotes | None, context: Context) -> Reasoned:
    """Add any new votes to the dossier, and read it again so that their quotes are tested."""
    dossier = task.dossier
    if votes:
        dossier = dossier.model_copy()
        dossier.llm_votes = votes
        dossier = await reason.read(task.text, task.claim_date, dossier, task.lane, context)
    return task.then(Reasoned, dossier=dossier.without_candidates())
