"""Stands in for the reranker's scores where there is only an order."""

from collections.abc import Sequence

from claimstream.processors.decisions.stance import LEAST_RELEVANCE
from claimstream.text.words import coverage

FIRST_PLACE = 3.0
"""Below what counts as plainly relevant, so that a guess makes no conflict."""
LEAST_COVERAGE = 0.4
"""Some passage always comes first, even in a memory with nothing on the claim."""


def by_place(claim: str, texts: Sequence[str], order: Sequence[int]) -> list[float]:
    """`order` holds indexes of texts, best first. Any that it leaves out is irrelevant."""
    near = {index for index, text in enumerate(texts) if coverage(claim, text) >= LEAST_COVERAGE}
    ranked = [index for index in dict.fromkeys(order) if index in near]
    return [
        FIRST_PLACE - ranked.index(index) if index in ranked else LEAST_RELEVANCE - 1
        for index in range(len(texts))
    ]
