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
    for one in letters:
        if as_json:
            console.show_json(one.model_dump(mode="json"))
        else:
            when = f"{one.failed_at:%Y-%m-%d %H:%M}"
            console.show(console.plain(f"{one.id} · {when} · {one.stage} · {one.error}"))
    if not letters:
        console.tell("There are no dead letters.")


async def replay_letters(settings: Settings, ids: list[str]) -> bool:
    from claimstream.streams.replay import replay  # It brings every stage with it.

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
    letters = await dead_letters.listed(connection, ids)
    if unknown := set(ids) - {one.id for one in letters}:
        raise BadInput(f"there is no dead letter {min(unknown)}")
    return letters
