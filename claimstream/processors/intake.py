"""intake: turns what other producers put on the public topics into checks."""

from collections.abc import Sequence

from claimstream.memory import documents
from claimstream.memory.submissions import submit
from claimstream.processors.context import Context
from claimstream.processors.decisions.report import article_id
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.documents import Document
from claimstream.schemas.tasks import Arrival, Task
from claimstream.schemas.topics import ArticleMessage


async def intake(arrivals: Sequence[Arrival], context: Context) -> list[Task]:
    for arrival in arrivals:
        message = arrival.message
        if message.installation:
            continue
        subject = (Article if isinstance(message, ArticleMessage) else Claim)(**dict(message))
        async with context.database.transaction() as connection:
            if isinstance(message, ArticleMessage) and message.evidence:
                fields = dict(message) | {"id": article_id(message), "title": message.title or ""}
                await documents.add(connection, [Document(**fields)], arrival.lane)
            await submit(
                connection,
                context.database.installation,
                subject,
                lane=arrival.lane,
                origin="topic",
                check_id=arrival.id,
            )
    return []
