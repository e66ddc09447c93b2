"""Has the models read each sentence of a draft against its sources.

What a sentence is asked depends on it and the sources alone. The models remember their answers, so
after an edit only the sentences that have changed are read.
"""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from cachetools import LRUCache

from claimstream.concurrency import map_limited
from claimstream.errors import BadInput
from claimstream.identity import digest
from claimstream.models import linear
from claimstream.models.service import Models
from claimstream.rules.drafts import quoting, report, search
from claimstream.rules.drafts.report import Sources, draft_report, is_to_check
from claimstream.rules.drafts.search import GivenText, Look
from claimstream.rules.drafts.verdicts import Checked
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.wording import as_checked
from claimstream.rules.stories.pool import Report as Searched
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Peer
from claimstream.schemas.verdicts import Report, SentenceVerdict
from claimstream.text import prose
from claimstream.text.language import unreadable
from claimstream.text.prose import Sentence
from claimstream.text.turns import known_turns
from claimstream.text.words import content

REMEMBERED_CHARACTERS = 6_000_000
"""How much of the sources is kept indexed, since a draft is edited and checked again."""

_indexed: LRUCache[str, GivenText] = LRUCache(
    REMEMBERED_CHARACTERS, getsizeof=lambda given: len(given.peer.text)
)


async def read(draft: Article, sources: Sources, models: Models) -> Report:
    """Raises ModelDown, or BadInput if the draft is in a language that cannot be read."""
    text = report.without_addresses(draft.text or "")
    if reason := await asyncio.to_thread(unreadable, text, models.settings.languages):
        raise BadInput(f"not checked: {reason}")
    day, turns = draft.published_at and draft.published_at.date(), known_turns(draft.locators)
    sentences = await asyncio.to_thread(prose.read, text, await models.parse(), day, turns)
    indexed = {peer.document_id: await _index(peer, models) for peer in sources.peers}

    async def verdicts(sentence: Sentence) -> list[SentenceVerdict]:
        if not is_to_check(sentence):
            return [SentenceVerdict(start=sentence.span.start, end=sentence.span.end, verdict=None)]
        own = [indexed[peer.document_id] for peer in sources.of(sentence.span)]
        return await asyncio.to_thread((await check(sentence, text, own, models)).verdicts)

    found = await map_limited(verdicts, sentences, 2 * models.settings.threads)
    return draft_report(draft, [one for own in found for one in own], sources, datetime.now(UTC))


async def check(fact: Sentence, text: str, sources: Sequence[GivenText], models: Models) -> Checked:
    model = linear.load("reading", models.settings.weights)
    quotations = await asyncio.to_thread(quoting.quotations, fact, text, sources)
    (vector,) = np.array(await models.embed("interactive", [as_checked(fact).text]), np.float32)
    searched = []
    for given in await asyncio.to_thread(search.likeliest, fact, sources):
        source = await asyncio.to_thread(given.near, content(fact.reading()))
        if vectors := await models.embed("interactive", source.texts):
            searched.append(Searched(given.peer, source, np.array(vectors, np.float32)))
    checked = Checked(fact, text, quotations, [], model)

    def next_question() -> tuple[Peer, Question] | None:
        return search.next_question(fact, vector, searched, checked.looks, checked.wanted)

    while asked := await asyncio.to_thread(next_question):
        peer, question = asked
        (marks,) = await models.entail("interactive", [question.pair])
        look = Look(peer, await asyncio.to_thread(Answer, question, marks))
        checked = Checked(fact, text, quotations, [*checked.looks, look], model)
    return checked


async def _index(peer: Peer, models: Models) -> GivenText:
    key, parse = digest(peer.model_dump_json()), await models.parse()
    found = _indexed[key] = _indexed.get(key) or await asyncio.to_thread(GivenText, peer, parse)
    return found
