"""Accepts checks, and queues unfinished work again.

Once the caller's transaction commits, the work will be done even if this process dies.
"""

import uuid
from dataclasses import replace

from claimstream.memory.checking import checks, claims, comparisons, revisits, sightings
from claimstream.memory.checking.checks import Origin, StoredCheck
from claimstream.memory.checking.sightings import Sighting
from claimstream.memory.evidence import documents, unmatched
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import outbox
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.memory.work.outbox import Message
from claimstream.schemas.checks import Article, Claim, Draft
from claimstream.schemas.drafts import Given
from claimstream.schemas.tasks import (
    ArticleTask,
    ClaimTask,
    CompareTask,
    DocumentTask,
    EvidenceAdded,
    Lane,
    Reasoned,
    Task,
)


async def submit(
    connection: Connection,
    installation: str,
    subject: Claim | Article,
    *,
    lane: Lane = "interactive",
    origin: Origin = "person",
    owner: Owner = OPERATOR,
    check_id: str | None = None,
    search: bool | None = None,
) -> str:
    """Queue a check and return its id. An id that is already known is left as it is."""
    check_id = check_id or uuid.uuid4().hex
    check = StoredCheck(check_id, owner, origin, lane, model=subject.model, search=search)
    if isinstance(subject, Draft):
        # A draft is private whoever sends it, even an editor or the operator.
        check = replace(check, owner=Owner(owner.name, private=True), given=Given(**dict(subject)))
        subject = Article(**dict(subject))
    if isinstance(subject, Article):
        if await checks.add(connection, replace(check, article=subject)):
            await outbox.put(connection, [Message.of(ArticleTask(lane=lane, check_id=check_id))])
        return check_id

    await claims.register(connection, [subject], owner)
    if await checks.add(connection, check):
        claim_id = claims.id_of(subject, owner)
        await sightings.add(
            connection, Sighting(check_id, claim_id, subject.claim, subject.speaker)
        )
        task = ClaimTask(lane=lane, check_id=check_id, claim_id=claim_id, text=subject.claim)
        messages = [Message.of(task)]
        if origin != "topic" and not owner.private:
            messages.append(claims.announcement(claim_id, subject, installation))
        await outbox.put(connection, messages)
    return check_id


async def resume(connection: Connection) -> None:
    """Queue all unfinished work afresh, for when the queues that held it are gone."""
    await sightings.clear_awaiting(connection)
    kinds = (DocumentTask, ArticleTask, CompareTask, ClaimTask, Reasoned, EvidenceAdded)
    await outbox.discard(connection, [kind.topic(lane) for kind in kinds for lane in kind.lanes])
    tasks = await unfinished(connection)
    await outbox.put(connection, map(Message.of, tasks))


async def unfinished(connection: Connection) -> list[Task]:
    """The tasks that would take all unfinished work up again."""
    return [
        *await documents.unfinished(connection),
        *await checks.unfinished(connection),
        *await comparisons.unfinished(connection),
        *await revisits.unfinished(connection),
        *await unmatched.unfinished(connection),
    ]
