"""index: cuts documents into passages, embeds them and makes them searchable."""

import asyncio
from collections.abc import Sequence

from claimstream.memory import documents, installation, passages
from claimstream.memory.passages import NewPassage, StoredDocument
from claimstream.processors.context import Context
from claimstream.schemas.documents import with_title
from claimstream.schemas.tasks import DocumentTask, Task
from claimstream.text import sentences
from claimstream.text.sentences import Span


async def index(tasks: Sequence[DocumentTask], context: Context) -> list[Task]:
    async with context.database.transaction() as connection:
        waiting = await documents.unindexed(connection, [task.document_id for task in tasks])
    if not waiting:
        return []
    cuts = await asyncio.to_thread(_cut, waiting)
    texts = [with_title(document.title, span.of(document.text)) for document, span in cuts]
    vectors = await context.models.embed(tasks[0].lane, texts)
    new = [
        NewPassage(document, span.start, span.of(document.text), vector)
        for (document, span), vector in zip(cuts, vectors, strict=True)
    ]
    async with context.database.transaction() as connection:
        if vectors:
            await installation.adopt_embedder(
                connection, context.settings.embedder, len(vectors[0])
            )
        await passages.index(connection, waiting, new)
    return []


def _cut(waiting: list[StoredDocument]) -> list[tuple[StoredDocument, Span]]:
    return [
        (document, span)
        for document in waiting
        if not document.watch_only
        # A rating is of the whole claim.
        for span in (sentences.passages if document.shelf == "evidence" else _whole)(document.text)
    ]


def _whole(text: str) -> list[Span]:
    return [Span(0, len(text))]
