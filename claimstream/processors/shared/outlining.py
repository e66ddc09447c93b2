"""Parses and embeds articles and reports, and has one read against another."""

import asyncio
from functools import lru_cache, partial

from claimstream.models.service import Models, NliRole
from claimstream.rules.stories.counterparts import counterpart
from claimstream.rules.stories.differences import Entailers
from claimstream.rules.stories.outline import Outline
from claimstream.rules.stories.pairing import Source, as_premise, pair
from claimstream.rules.stories.updates import Published
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Counterpart, Peer
from claimstream.schemas.dossiers import Entailment, Pair
from claimstream.schemas.tasks import Lane
from claimstream.text import prose
from claimstream.text.prose import Sentence
from claimstream.text.turns import Turn

REMEMBERED_TEXTS = 200
"""How many parsed texts are cached, since each of a story's reports is read against the rest."""
PEER_CHARACTERS = 40_000
"""Of another report, such as a live blog, only the start is read."""
CLAUSES_AT_ONCE = 8


async def outline(article: Article, models: Models) -> Outline:
    sentences = await sentences_of(article.text or "", article, models)
    return await asyncio.to_thread(Outline, article, sentences)


async def read_against(
    article: Outline, peer: Peer, lane: Lane, models: Models
) -> list[Counterpart]:
    """What the report says of each of the article's clauses. Raises ModelDown."""
    source = await _source(peer, article, lane, models)
    if not source.sentences:
        return []
    published = Published(article.article.published_at, peer.published_at)
    vectors = await models.embed(lane, [clause.reading for clause in article.clauses])
    paired = await asyncio.to_thread(
        list, map(partial(pair, source=source), article.clauses, vectors)
    )
    answers: dict[tuple[Pair, NliRole], Entailment] = {}

    async def ask(nli_role: NliRole, question: Pair) -> Entailment:
        if (question, nli_role) not in answers:
            (answers[question, nli_role],) = await models.entail(lane, [question], nli_role)
        return answers[question, nli_role]

    entailers = Entailers(partial(ask, "entailer"), partial(ask, "second_entailer"))
    waiting, found = iter(paired), []

    async def work() -> None:
        for pairing in waiting:
            found.append(await counterpart(pairing, source, published, entailers))
            # A clause that needs no model would otherwise hold the event loop.
            await asyncio.sleep(0)

    await asyncio.gather(*(work() for _ in range(CLAUSES_AT_ONCE)))
    return sorted(filter(None, found), key=lambda counterpart: counterpart.start)


async def _source(peer: Peer, article: Outline, lane: Lane, models: Models) -> Source:
    text = peer.text[:PEER_CHARACTERS]
    sentences = await sentences_of(text, peer, models)
    vectors = await models.embed(lane, [as_premise(sentence) for sentence in sentences])
    return await asyncio.to_thread(Source, text, sentences, vectors, article.sentences)


async def sentences_of(text: str, source: Article | Peer, models: Models) -> list[Sentence]:
    today = source.published_at.date() if source.published_at else None
    is_spoken = any(place.speaker or place.at_seconds is not None for place in source.locators)
    known = (
        tuple(Turn(place.start, place.speaker) for place in source.locators) if is_spoken else ()
    )
    return await asyncio.to_thread(_parsed, text, await models.parse(), today, known)


_parsed = lru_cache(maxsize=REMEMBERED_TEXTS)(prose.read)
