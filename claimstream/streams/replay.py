"""Gives the work in a dead letter another try."""

from pydantic import ValidationError

from claimstream.errors import BadInput
from claimstream.memory.checking import checks, comparisons, revisits
from claimstream.memory.evidence import documents, unmatched
from claimstream.memory.postgres.database import Connection
from claimstream.memory.work import dead_letters, outbox
from claimstream.processors.intake import take_in
from claimstream.schemas.fields import describe
from claimstream.schemas.tasks import Arrival, ClaimTask, DocumentTask, EvidenceAdded
from claimstream.schemas.topics import DeadLetter
from claimstream.streams.delivery import Received, decode
from claimstream.streams.topology import TOPICS


async def replay(connection: Connection, letter: DeadLetter, installation: str) -> None:
    """Remove a dead letter, and queue its work again from the start.

    The original message is not sent again, since its contents may be stale or may have caused the
    failure. Raises BadInput if the message cannot be decoded, and the dead letter is then kept.
    """
    if (payload := await dead_letters.take(connection, letter.id)) is None:
        return
    if letter.check_id:
        await outbox.put(
            connection, map(outbox.Message.of, await checks.reopen(connection, letter.check_id))
        )
        if letter.stage == "compare":
            await comparisons.queue(connection, [letter.check_id])
        return
    try:
        task = decode(TOPICS[letter.topic], Received(letter.topic, letter.id, payload))
    except ValidationError as error:
        raise BadInput(f"{letter.id} cannot be decoded: {describe(error.errors())}") from None
    if isinstance(task, Arrival):
        await take_in(connection, task, installation)
    elif isinstance(task, DocumentTask):
        await documents.index_again(connection, [task.document_id])
    elif isinstance(task, ClaimTask):
        await revisits.queue(connection, [task.claim_id], 0)
    elif isinstance(task, EvidenceAdded):
        await unmatched.requeue(connection, task)
