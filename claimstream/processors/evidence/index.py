"""index: makes documents searchable, passage by passage, and puts reports into their stories."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from claimstream.context import Context
from claimstream.identity import digest
from claimstream.isolation import isolated_for
from claimstream.memory.evidence import aliases, documents, passages
from claimstream.memory.evidence.passages import NewPassage, Step, StoredDocument
from claimstream.memory.postgres import installation
from claimstream.processors.articles import story_members
from claimstream.schemas.documents import Document, with_title
from claimstream.schemas.tasks import DocumentTask, Lane, Task
from claimstream.text.sentences import Span, headed_passages

STEP = 256
"""The passages of one document that one task indexes. Other documents then get their turn."""
LONG_TEXT = 20_000
REMEMBERED = 32

_passages_of_long_texts: dict[str, list[tuple[Span, str]]] = {}
"""A cache of the latest long texts' passages, so that each step need not cut the text again."""


class Cut(NamedTuple):
    """A step whose passages have yet to be embedded."""

    document: StoredDocument
    spans: Sequence[tuple[Span, str]]
    is_last: bool


async def index(tasks: Sequence[DocumentTask], context: Context) -> list[Task]:
    lane = tasks[0].lane
    async with context.database.transaction() as connection:
        waiting = await documents.unindexed(connection, [task.document_id for task in tasks])
    unfinished = []
    for cuts in _in_groups([await _cut(document) for document in waiting]):
        steps = await _embed(cuts, lane, context)
        openings = await story_members.openings(
            [c.document for c in cuts if c.is_last], lane, context
        )
        async with context.database.transaction() as connection:
            taken = await passages.index(connection, steps)
            await story_members.join(connection, [s.document for s in taken if s.is_last], openings)
        unfinished += [step.document.id for step in taken if not step.is_last]
    return [DocumentTask(lane=lane, document_id=document_id) for document_id in unfinished]


async def store_and_index(found: Sequence[Document], lane: Lane, context: Context) -> None:
    """Store and index in one step, for what a check has found and is waiting to read."""
    async with context.database.transaction() as connection:
        found = await documents.wanted(connection, list({page.id: page for page in found}.values()))
    if not found:
        return
    drafts = [StoredDocument(page.id, 0, page.title, page.text, page.shelf) for page in found]
    steps = await _embed([await _cut(draft) for draft in drafts], lane, context)
    by_id = {step.document.id: step for step in steps}
    async with context.database.transaction() as connection:
        await passages.lock(connection)
        found = await documents.wanted(connection, await aliases.not_withdrawn(connection, found))
        # Adding queues each document, which takes care of any steps after the first.
        await documents.add(connection, found, lane, found=True)
        waiting = await documents.unindexed(connection, [page.id for page in found])
        if fresh := [document for document in waiting if not document.passages_indexed]:
            await passages.index(connection, [replace(by_id[d.id], document=d) for d in fresh])


async def _embed(cuts: Sequence[Cut], lane: Lane, context: Context) -> list[Step]:
    texts = [
        with_title(document.title, span.of(document.text), heading)
        for document, spans, _ in cuts
        for span, heading in spans
    ]
    vectors = await context.models.embed(lane, texts)
    if vectors:
        async with context.database.transaction() as connection:
            embedder = context.settings.embedder
            await installation.adopt_embedder(connection, embedder, len(vectors[0]))
    unused = iter(vectors)
    return [
        Step(
            document,
            [
                NewPassage(document, span.start, span.of(document.text), next(unused), heading)
                for span, heading in spans
            ],
            is_last,
        )
        for document, spans, is_last in cuts
    ]


def _in_groups(cuts: Sequence[Cut]) -> Iterator[list[Cut]]:
    """Group the cuts into transactions, each of not much more than one step's passages."""
    group: list[Cut] = []
    for cut in cuts:
        group.append(cut)
        if sum(len(member.spans) for member in group) >= STEP or cut is cuts[-1]:
            yield group
            group = []


async def _cut(document: StoredDocument) -> Cut:
    if document.watch_only:
        return Cut(document, [], is_last=True)
    if document.shelf == "fact_checks":  # One passage, since a rating is of the whole claim.
        return Cut(document, [(Span(0, len(document.text)), "")], is_last=True)
    if document.shelf == "statistics":  # Each line names a measure.
        lines = [(Span(*line.span()), "") for line in re.finditer(".+", document.text)]
        return Cut(document, lines, is_last=True)
    left = (await _passages_of(document.text, document.title))[document.passages_indexed :]
    return Cut(document, left[:STEP], is_last=len(left) <= STEP)


async def _passages_of(text: str, title: str) -> list[tuple[Span, str]]:
    """Cut a text into passages, each with its heading.

    A long text is cut in another process, since even a thread would starve the event loop.
    """
    if len(text) < LONG_TEXT:
        return await asyncio.to_thread(headed_passages, text, title)
    key = digest(title, text)
    if (found := _passages_of_long_texts.get(key)) is None:
        found = _passages_of_long_texts[key] = await isolated_for(
            len(text), headed_passages, text, title
        )
        if len(_passages_of_long_texts) > REMEMBERED:
            del _passages_of_long_texts[next(iter(_passages_of_long_texts))]
    return found
