"""Messages that could not be processed, kept whole."""

from claimstream.memory import outbox
from claimstream.memory.database import Connection, fetch_all
from claimstream.schemas import topics
from claimstream.schemas.topics import DeadLetter


async def add(connection: Connection, letter: DeadLetter, payload: bytes) -> None:
    """Store a letter once, and announce it unless its check is private."""
    rows = await fetch_all(
        connection,
        """insert into dead_letters (id, stage, topic, check_id, error, payload, failed_at)
           values (%(id)s, %(stage)s, %(topic)s, %(check_id)s, %(error)s, %(payload)s,
                   %(failed_at)s)
           on conflict do nothing
           returning exists (select from checks where id = check_id and private) as private""",
        dict(letter) | {"payload": payload},
    )
    if rows and not rows[0]["private"]:
        message = outbox.Message.public(topics.DEAD_LETTERS, letter.check_id or letter.id, letter)
        await outbox.put(connection, [message])
