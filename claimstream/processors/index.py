"""index: makes documents searchable, passage by passage, and puts reports into their stories."""

import asyncio
from collections.abc import Sequence

from claimstream.context import Context
from claimstream.memory import documents, installation, passages
from claimstream.memory.passages import NewPassage, StoredDocument
from claimstream.processors.shared import joining
from claimstream.schemas.documents import Document, with_title
from claimstream.schemas.tasks import DocumentTask, Lane, Task
from claimstream.text.headings import headed_passages
from claimstream.text.sentences import Span


async def index(tasks: Sequence[DocumentTask], context: Context) -> list[Task]:
    async with context.database.transaction() as connection:
        waiting = await documents.unindexed(connection, [task.document_id for task in tasks])
    if waiting:
        new = await _embed(waiting, tasks[0].lane, context)
        openings = await joining.openings(waiting, tasks[0].lane, context)
        async with context.database.transaction() as connection:
            indexed = await passages.index(connection, waiting, new)
            await joining.join(connection, indexed, openings)
    return []


async def remember(found: Sequence[Document], lane: Lane, context: Context) -> None:
    """Store and index in one step, for what a check has found and is waiting to read."""
    async with context.database.transaction() as connection:
        found = await documents.wanted(connection, list({one.id: one for one in found}.values()))
    if not found:
        return
    drafts = [StoredDocument(one.id, 0, one.title, one.text, one.shelf) for one in found]
    new = await _embed(drafts, lane, context)
    async with context.database.transaction() as connection:
        await passages.lock(connection)
        found = await documents.wanted(connection, found)
        await documents.add(connection, found, lane, found=True)
        if waiting := await documents.unindexed(connection, [one.id for one in found]):
            await passages.index(connection, waiting, new)


async def _embed(waiting: list[StoredDocument], lane: Lane, context: Context) -> list[NewPassage]:
    cuts = await asyncio.to_thread(_cut, waiting)
    texts = [
        with_title(document.title, span.of(document.text), heading)
        for document, span, heading in cuts
    ]
    vectors = await context.models.embed(lane, texts)
    if vectors:
        async with context.database.transaction() as connection:
            embedder = context.settings.embedder
            await installation.adopt_embedder(connection, embedder, len(vectors[0]))
    return [
        NewPassage(document, span.start, span.of(document.text), vector, heading)
        for (document, span, heading), vector in zip(cuts, vectors, strict=True)
    ]


def _cut(waiting: list[StoredDocument]) -> list[tuple[StoredDocument, Span, str]]:
    return [
        (document, span, heading)
        for document in waiting
        if not document.watch_only
        for span, heading in _passages_of(document)
    ]


def _passages_of(document: StoredDocument) -> list[tuple[Span, str]]:
    if document.shelf == "fact_checks":  # A rating is of the whole claim.
        return [(Span(0, len(document.text)), "")]
    return headed_passages(document.text, document.title)
