"""Parses and embeds articles and reports, and has one read against another."""

import asyncio
from functools import lru_cache

import numpy as np

from claimstream.models import linear
from claimstream.models.service import Models
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.source import Source
from claimstream.rules.reading.wording import as_checked
from claimstream.rules.stories.counterparts import counterparts
from claimstream.rules.stories.outline import Outline
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Counterpart, Peer
from claimstream.schemas.tasks import Lane
from claimstream.text import prose
from claimstream.text.prose import Sentence
from claimstream.text.turns import Turn

REMEMBERED_TEXTS = 200
"""How many parsed texts are cached, since each of a story's reports is read against the rest."""
PEER_CHARACTERS = 40_000
"""Of another report, such as a live blog, only the start is read."""


async def outline(article: Article, models: Models) -> Outline:
    sentences = await sentences_of(article.text or "", article, models)
    return await asyncio.to_thread(Outline, article, sentences)


async def read_against(
    article: Outline, peer: Peer, lane: Lane, models: Models
) -> list[Counterpart]:
    """What the report says of each of the article's clauses. Raises ModelDown."""
    sentences = await sentences_of(peer.text[:PEER_CHARACTERS], peer, models)
    if not (sentences and article.facts):
        return []
    source = await asyncio.to_thread(Source, sentences)
    ours = await models.embed(lane, [as_checked(fact).text for fact in article.facts])
    theirs = await models.embed(lane, source.texts)
    cosines = (np.array(ours) @ np.array(theirs).T).tolist()
    questions = await asyncio.to_thread(article.questions, source, cosines)
    pairs = await asyncio.to_thread(lambda: [question.pair for question in questions])
    answers = map(Answer, questions, await models.entail(lane, pairs))
    model = linear.load("reading", models.settings.weights)
    return await asyncio.to_thread(counterparts, answers, article, peer, model)


async def sentences_of(text: str, source: Article | Peer, models: Models) -> list[Sentence]:
    today = source.published_at.date() if source.published_at else None
    is_spoken = any(place.speaker or place.at_seconds is not None for place in source.locators)
    known = (
        tuple(Turn(place.start, place.speaker) for place in source.locators) if is_spoken else ()
    )
    return await asyncio.to_thread(_parsed, text, await models.parse(), today, known)


_parsed = lru_cache(maxsize=REMEMBERED_TEXTS)(prose.read)
