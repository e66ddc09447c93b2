"""Parses and embeds an article and its story's reports, and has the one read against the others."""

import asyncio
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from claimstream.concurrency import map_limited
from claimstream.context import Context
from claimstream.identity import digest
from claimstream.memory.evidence import story_reports
from claimstream.memory.evidence.story_reports import Analysis
from claimstream.models import linear
from claimstream.models.service import Models
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.source import Source
from claimstream.rules.reading.wording import as_checked
from claimstream.rules.stories.counterparts import counterparts
from claimstream.rules.stories.judged import Judged
from claimstream.rules.stories.omissions import omissions
from claimstream.rules.stories.outline import Outline
from claimstream.rules.stories.pool import READ_FOR_A_PERSON, Inquiry, Pool, Report, Said
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Peer
from claimstream.schemas.tasks import Lane
from claimstream.schemas.verdicts import Omission
from claimstream.text import prose
from claimstream.text.prose import Sentence
from claimstream.text.turns import known_turns

REMEMBERED_TEXTS = 200
"""How many analysed texts are kept in memory, since a story's reports arrive close together."""
PEER_CHARACTERS = 40_000
"""How much of another report is read, since a live blog may be very long."""

_SENTENCES = TypeAdapter(list[Sentence], config=ConfigDict(ser_json_inf_nan="constants"))


async def outline(article: Article, models: Models) -> Outline:
    sentences = await sentences_of(article.text or "", article, models)
    return await asyncio.to_thread(Outline, article, sentences)


async def sentences_of(text: str, source: Article | Peer, models: Models) -> list[Sentence]:
    today = source.published_at.date() if source.published_at else None
    known = known_turns(source.locators)
    return await asyncio.to_thread(_parsed, text, await models.parse(), today, known)


async def analyse(peer: Peer, lane: Lane, models: Models) -> Analysis:
    sentences = await sentences_of(peer.text[:PEER_CHARACTERS], peer, models)
    packed = _SENTENCES.dump_json(sentences)
    vectors = await models.embed(lane, (await asyncio.to_thread(_source, packed)).texts)
    return Analysis(packed, np.array(vectors, np.float16).tobytes())


def as_report(peer: Peer, analysis: Analysis) -> Report:
    source, vectors = _source(analysis.sentences), np.frombuffer(analysis.vectors, np.float16)
    return Report(peer, source, vectors.astype(np.float32).reshape(len(source.sentences), -1))


async def reports(peers: Sequence[Peer], lane: Lane, context: Context) -> list[Report]:
    """Return the reports' analyses, and store any that had to be made. Raises ModelDown."""
    method = digest(context.method, context.settings.embedder, _shape())
    names = {peer.document_id: f"{peer.version} {method}" for peer in peers}
    async with context.database.autocommit() as connection:
        known = await story_reports.analyses(connection, names)
    for peer in peers:
        if (name := peer.document_id) not in known:
            known[name] = await analyse(peer, lane, context.models)
            async with context.database.autocommit() as connection:
                await story_reports.save_analysis(connection, name, names[name], known[name])
    with_text = [peer for peer in peers if known[peer.document_id].vectors]
    return await asyncio.to_thread(
        lambda: [as_report(peer, known[peer.document_id]) for peer in with_text]
    )


async def judge(
    article: Outline,
    others: Sequence[Report],
    known: Sequence[Said],
    lane: Lane,
    models: Models,
    original: Peer | None = None,
    most: int = READ_FOR_A_PERSON,
) -> list[Judged]:
    """Judge the article's clauses by the reports. Raises ModelDown.

    `known` is what has been read of them before, which is not asked again. `original` is the
    report of which the article is a copy, and `most` the reports to read for a sentence.
    """
    model, text = linear.load("reading", models.settings.weights), article.article.text or ""
    vectors = np.array(
        await models.embed(lane, [as_checked(fact).text for fact in article.facts]), np.float32
    )

    def inquire() -> list[Inquiry]:
        pool, facts = Pool(others), zip(article.facts, vectors, strict=True)
        return [Inquiry(fact, vector, pool.near(fact, vector), pool) for fact, vector in facts]

    async def read(inquiry: Inquiry) -> list[Said]:
        start, end = inquiry.fact.span
        earlier = [one for one in known if start <= one[1].start < end]
        # A possible slip has its reports chosen afresh, whatever their order of arrival was.
        is_contested = bool(earlier) and await asyncio.to_thread(inquiry.is_contested, earlier)
        said = [] if is_contested else earlier
        while near := await asyncio.to_thread(inquiry.next_report, said, text, most):
            peer = near.report.peer
            if again := [one for one in earlier if one[0].document_id == peer.document_id]:
                said = said + again
                continue
            question = await asyncio.to_thread(inquiry.question, near)
            (marks,) = await models.entail(lane, [question.pair])
            answer = await asyncio.to_thread(Answer, question, marks)
            found = await asyncio.to_thread(counterparts, answer, article, peer, model)
            said = said + [(peer, counterpart) for counterpart in found]
        return said

    inquiries = await asyncio.to_thread(inquire)
    found = await map_limited(read, inquiries, 2 * models.settings.threads)
    return await asyncio.to_thread(
        article.judged, inquiries, [*chain.from_iterable(found)], original
    )


async def omitted(
    article: Outline, others: Sequence[Report], lane: Lane, models: Models
) -> list[Omission]:
    """The vectors are those that `judge` has just asked for, which the models remember."""
    vectors = await models.embed(lane, [as_checked(fact).text for fact in article.facts])
    return await asyncio.to_thread(
        lambda: omissions(Source(article.sentences), np.array(vectors, np.float32), Pool(others))
    )


_parsed = lru_cache(maxsize=REMEMBERED_TEXTS)(prose.read)


@lru_cache(maxsize=REMEMBERED_TEXTS)
def _source(sentences: bytes) -> Source:
    return Source(_SENTENCES.validate_json(sentences))


@cache
def _shape() -> str:
    """Name the fields of a stored sentence, so that one with other fields is analysed again."""
    return digest(str(_SENTENCES.json_schema()))
