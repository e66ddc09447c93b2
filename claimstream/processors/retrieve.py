"""retrieve: the passages in memory that are most relevant to a claim."""

import asyncio
from collections.abc import Sequence

from claimstream.memory import claims, documents, installation, search
from claimstream.processors.context import Context
from claimstream.processors.decisions.copies import own_documents
from claimstream.schemas.tasks import Candidate, Classified, Retrieved, Task
from claimstream.text.sentences import with_title

RERANK = 20
"""How many passages are reranked, not counting those of the claim's own articles."""


async def retrieve(tasks: Sequence[Classified], context: Context) -> list[Task]:
    vectors = await context.models.embed(tasks[0].lane, [task.text for task in tasks])
    return [await _retrieve(*pair, context) for pair in zip(tasks, vectors, strict=True)]


async def _retrieve(task: Classified, vector: search.Vector, context: Context) -> Retrieved:
    async with context.database.transaction() as connection:
        await installation.adopt_embedder(connection, context.settings.embedder, len(vector))
        await claims.save_embedding(connection, task.claim_id, vector)
        # The mark is read first, so that it never promises more than the search saw.
        mark = await claims.mark(connection, task.claim_id)
        found = await search.passages(connection, task.text, vector, 2 * search.DEPTH)
        articles = await claims.articles(connection, task.claim_id)
        ids = [passage.document_id for passage in found] if articles else []
        texts = await documents.texts(connection, ids)
    own = await asyncio.to_thread(own_documents, found, texts, articles) if articles else set()
    chosen = [passage for passage in found if passage.document_id not in own][:RERANK]
    chosen += [passage for passage in found if passage.document_id in own][:2]
    scores = await context.models.rerank(
        task.lane, task.text, [with_title(passage.title, passage.text) for passage in chosen]
    )
    candidates = [
        Candidate(**dict(passage), relevance=score, own=passage.document_id in own)
        for passage, score in zip(chosen, scores, strict=True)
    ]
    return task.then(Retrieved, mark=mark, candidates=candidates)
