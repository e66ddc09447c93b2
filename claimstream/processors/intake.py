"""intake: turns what other producers put on the public topics into checks."""

from collections.abc import Sequence

from claimstream.context import Context
from claimstream.memory.checking import checks
from claimstream.memory.checking.submissions import submit
from claimstream.memory.evidence import documents
from claimstream.memory.postgres.database import Connection
from claimstream.rules.verdict.report import article_id
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.documents import Document
from claimstream.schemas.tasks import Arrival, Task
from claimstream.schemas.topics import ArticleMessage


async def intake(arrivals: Sequence[Arrival], context: Context) -> list[Task]:
    for arrival in arrivals:
        if not arrival.message.installation:
            async with context.database.transaction() as connection:
                await take_in(connection, arrival, context.database.installation)
    return []


async def take_in(connection: Connection, arrival: Arrival, installation: str) -> None:
    message, lane = arrival.message, arrival.lane
    subject = (Article if isinstance(message, ArticleMessage) else Claim)(**dict(message))
    await submit(connection, installation, subject, lane=lane, origin="topic", check_id=arrival.id)
    if isinstance(message, ArticleMessage) and message.evidence:
        fields = dict(message) | {"id": article_id(message), "title": message.title or ""}
        await documents.add(connection, [Document(**fields)], lane)
        await checks.attach(connection, arrival.id, article_id(message), quiet=False)
