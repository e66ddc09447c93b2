"""When to stop reranking, and what stands in for its scores where there is only an order."""

from collections.abc import Sequence

from claimstream.rules.calibration import RELEVANCE
from claimstream.text.words import coverage

FIRST_RERANKED = 8
TAIL = 4
LEAST_COVERAGE = 0.4
"""The share of the claim's words that a passage needs for its place in a ranking to count.

Some passage always comes first, even in a memory with nothing on the claim.
"""


def has_tailed_off(scores: Sequence[float]) -> bool:
    """Whether the last few scores are so far behind the best that reranking can stop."""
    best = max(scores, default=RELEVANCE.minimum)
    return best >= RELEVANCE.related and max(scores[-TAIL:]) < best - RELEVANCE.tailed_off


def by_place(claim: str, texts: Sequence[str], order: Sequence[int]) -> list[float]:
    """Make up a relevance score for each text from its place in a ranking.

    `order` holds indexes of texts, best first. A text that it leaves out is irrelevant.
    """
    near = {index for index, text in enumerate(texts) if coverage(claim, text) >= LEAST_COVERAGE}
    ranked = [index for index in dict.fromkeys(order) if index in near]
    return [
        RELEVANCE.guessed - ranked.index(index) if index in ranked else RELEVANCE.minimum - 1
        for index in range(len(texts))
    ]
