"""`backup`, `restore` and `dead-letters`: looking after what is stored."""

from pathlib import Path

from pydantic import ValidationError

from claimstream.cli import console
from claimstream.errors import BadInput
from claimstream.memory.checking import checks, comparisons, revisits
from claimstream.memory.evidence import documents, unmatched
from claimstream.memory.postgres import backups
from claimstream.memory.postgres.database import Connection, open_database, open_transaction
from claimstream.memory.work import dead_letters, outbox
from claimstream.processors.intake import take_in
from claimstream.schemas.fields import describe
from claimstream.schemas.tasks import Arrival, ClaimTask, DocumentTask, EvidenceAdded
from claimstream.schemas.topics import DeadLetter
from claimstream.settings import Settings
from claimstream.streams.delivery import Received, decode
from claimstream.streams.topology import TOPICS


async def back_up(settings: Settings, path: Path) -> None:
    await backups.back_up(settings, path)
    console.tell(f"Wrote {path}")


async def restore(settings: Settings, path: Path) -> None:
    await backups.restore(settings, path)
    console.tell(f"Restored {path}")


async def list_letters(settings: Settings, as_json: bool) -> None:
    async with open_transaction(settings) as connection:
        letters = await dead_letters.listed(connection)
    for letter in letters:
        if as_json:
            console.show_json(letter.model_dump(mode="json"))
        else:
            when = f"{letter.failed_at:%Y-%m-%d %H:%M}"
            console.show(console.plain(f"{letter.id} · {when} · {letter.stage} · {letter.error}"))
    if not letters:
        console.tell("There are no dead letters.")


async def replay_letters(settings: Settings, ids: list[str]) -> bool:
    # Imported here because it loads every stage, which `list` and `discard` do not need.
    pass

    async with open_database(settings) as database:
        async with database.transaction() as connection:
            letters = await _named(connection, ids)
        queued = 0
        for letter in letters:
            try:
                async with database.transaction() as connection:
                    await replay(connection, letter, database.installation)
                queued += 1
            except BadInput as error:
                console.complain(str(error))
    console.tell(f"Queued {queued} again. `serve` or `verdicts` will do the work.")
    return queued == len(letters)


async def discard_letters(settings: Settings, ids: list[str]) -> None:
    async with open_transaction(settings) as connection:
        letters = await _named(connection, ids)
        for letter in letters:
            await dead_letters.take(connection, letter.id)
    console.tell(f"Discarded {len(letters)}.")


async def _named(connection: Connection, ids: list[str]) -> list[DeadLetter]:
    """Return the letters with these ids, or all of them if no id is given."""
    letters = await dead_letters.listed(connection, ids)
    if unknown := set(ids) - {letter.id for letter in letters}:
        raise BadInput(f"there is no dead letter {min(unknown)}")
    return letters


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
