"""Finds the earlier fact-checks that bear on a claim."""

from dataclasses import replace
from datetime import UTC, date, datetime
from statistics import fmean

from claimstream.context import Context
from claimstream.identity import fact_check_id
from claimstream.memory.evidence import search, sources
from claimstream.models import linear
from claimstream.processors.claims.relevance import Ranker
from claimstream.rules.factchecks import ratings, relation
from claimstream.rules.factchecks.ratings import meaning
from claimstream.rules.factchecks.relation import plain_words
from claimstream.rules.linear import sigmoid
from claimstream.schemas.tasks import Lane
from claimstream.schemas.verdicts import Match

RERANK = 20
MATCHES = 5
LOG_ODDS_PER_UNIT = 0.5
"""Flattens the reranker's scores, so that the best few do not all round to one."""


async def match(claim: str, about: date | None, lane: Lane, context: Context) -> list[Match]:
    """Return the closest fact-checks, each with its relation to the claim."""
    (vector,) = await context.models.embed(lane, [plain_words(claim)])
    matches = await find(Ranker(claim, lane, context), vector)
    parse = await context.models.parse()
    pairs = [one.pair for found in matches for one in relation.questions(claim, found, parse)]
    answers = dict(zip(pairs, await context.models.entail(lane, pairs), strict=True))
    model = linear.load("reading", context.settings.weights)
    return relation.relate(claim, about, matches, answers, datetime.now(UTC).date(), parse, model)


async def find(rank: Ranker, vector: search.Vector) -> list[Match]:
    """Return the closest fact-checks, all marked as merely related."""
    query = plain_words(rank.claim)
    async with rank.context.database.transaction() as connection:
        if await search.is_empty(connection, "fact_checks"):
            return []
        by_words = await search.by_words(connection, query, "fact_checks")
        by_meaning = await search.by_meaning(connection, vector, "fact_checks")
        best = search.fuse(list(by_words), by_meaning)[:RERANK]
        found = await search.by_id(connection, best)
        cosines = await search.cosines(connection, vector, best)
        rated = await sources.ratings_of(connection, [passage.document_id for passage in found])
    scores = await replace(rank, claim=query, llms=())([passage.titled for passage in found])
    matches = [
        Match(
            **dict(passage),
            fact_check_id=fact_check_id(passage.document_id),
            relation="related",
            score=_closeness(
                score,
                cosines.get(passage.passage_id, 0),
                by_words.get(passage.passage_id, 0) / max(by_words.values(), default=1),
            ),
            claim=passage.text,
            rating=(rating := rated[passage.document_id]).words,
            verdict=meaning(rating.words).verdict,
            trusted=rating.vouched or ratings.is_known_publisher(passage.url, rating.tier),
        )
        for passage, score in zip(found, scores, strict=True)
    ]
    return ratings.best(matches, MATCHES)


def _closeness(relevance: float, cosine: float, share_of_best_bm25: float) -> float:
    """Average three measures, which err on different claims and so beat the reranker alone."""
    measures = sigmoid(relevance * LOG_ODDS_PER_UNIT), min(max(cosine, 0), 1), share_of_best_bm25
    return round(fmean(measures), 4)
