"""Limits the work that one new document may cause, however many claims are being watched."""

from collections.abc import Mapping

from claimstream.rules.calibration import RELEVANCE

MOST_RERANKED = 12
"""The most claims that are reranked against one passage."""
RERANKED_A_PASSAGE = 2
"""What each further passage adds to its document's budget."""
DOUBTFUL = 3
"""How many claims are reopened although the document is not plainly on them."""
PASSAGES_A_DOUBTFUL = 25
"""A long document reopens one more doubtful claim for every so many passages."""


def reranking_budget(passages: int) -> int:
    return MOST_RERANKED + RERANKED_A_PASSAGE * (passages - 1)


def to_reopen(relevance: Mapping[str, float], passages: int) -> list[str]:
    """Return the ids of the claims that the document is plainly on, and of the next best few."""
    ranked = sorted(relevance, key=lambda claim_id: -relevance[claim_id])
    strong = sum(score >= RELEVANCE.strong for score in relevance.values())
    return ranked[: strong + DOUBTFUL + passages // PASSAGES_A_DOUBTFUL]
