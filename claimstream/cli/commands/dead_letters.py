"""`dead-letters`: lists, replays or discards the messages that could not be processed."""

from claimstream.cli import console
from claimstream.errors import BadInput
from claimstream.memory.postgres.database import Connection, open_database, open_transaction
from claimstream.memory.work import dead_letters
from claimstream.schemas.topics import DeadLetter
from claimstream.settings import Settings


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
    from claimstream.streams.replay import replay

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
