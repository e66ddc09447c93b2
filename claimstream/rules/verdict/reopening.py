"""How much work one new document may cause, however many claims are standing."""

from collections.abc import Mapping

from claimstream.rules.calibration import RELEVANCE

MOST_RERANKED = 12
"""For one passage."""
RERANKED_A_PASSAGE = 2
"""What each further passage adds to its document's budget."""
DOUBTFUL = 3
PASSAGES_A_DOUBTFUL = 25


def reranking_budget(passages: int) -> int:
    return MOST_RERANKED + RERANKED_A_PASSAGE * (passages - 1)


def to_reopen(relevance: Mapping[str, float], passages: int) -> list[str]:
    """Every claim that the document is plainly on, and the likeliest few of the rest."""
    ranked = sorted(relevance, key=lambda claim_id: -relevance[claim_id])
    plain = sum(score >= RELEVANCE.plain for score in relevance.values())
    return ranked[: plain + DOUBTFUL + passages // PASSAGES_A_DOUBTFUL]
