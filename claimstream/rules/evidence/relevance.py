"""When to stop reranking, and what stands in for its scores where there is only an order."""

from collections.abc import Sequence

from claimstream.rules.calibration import RELEVANCE
from claimstream.text.words import coverage

FIRST_RERANKED = 8
TAIL = 4
LEAST_COVERAGE = 0.4
"""Some passage always comes first, even in a memory with nothing on the claim."""


def has_tailed_off(scores: Sequence[float]) -> bool:
    """The last few in the fused order are far behind the best, so later ones will be too."""
    best = max(scores, default=RELEVANCE.least)
    return best >= RELEVANCE.related and max(scores[-TAIL:]) < best - RELEVANCE.tailed_off


def by_place(claim: str, texts: Sequence[str], order: Sequence[int]) -> list[float]:
    """`order` holds indexes of texts, best first. Any that it leaves out is irrelevant."""
    near = {index for index, text in enumerate(texts) if coverage(claim, text) >= LEAST_COVERAGE}
    ranked = [index for index in dict.fromkeys(order) if index in near]
    return [
        RELEVANCE.guessed - ranked.index(index) if index in ranked else RELEVANCE.least - 1
        for index in range(len(texts))
    ]
