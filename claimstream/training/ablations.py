"""Simpler systems, to show what each part adds. Each gives a verdict and its confidence."""

from collections.abc import Sequence

from claimstream.context import Context
from claimstream.memory.evidence import search
from claimstream.rules.evidence.selection import READ
from claimstream.schemas.documents import Passage
from claimstream.schemas.readings import Pair
from claimstream.schemas.verdicts import Label
from claimstream.training.bench import retrieve_dossier
from claimstream.training.data import LabelledClaim


async def simpler_answers(claim: LabelledClaim, context: Context) -> dict[str, tuple[Label, float]]:
    dossier = await retrieve_dossier(claim, context)
    (vector,) = await context.models.embed("background", [claim.claim])
    async with context.database.transaction() as connection:
        nearest = await search.by_id(connection, await search.by_meaning(connection, vector))
        hybrid = await search.passages(connection, claim.claim, vector, READ)
    reranked = sorted(dossier.candidates, key=lambda candidate: -candidate.relevance)
    fake = dossier.wording.style_fake
    return {
        "style only": ("refuted", fake) if fake >= 0.5 else ("supported", 1 - fake),
        "vectors only": await _strongest_stance(claim.claim, nearest, context),
        "hybrid": await _strongest_stance(claim.claim, hybrid, context),
        "reranked": await _strongest_stance(claim.claim, reranked, context),
    }


async def _strongest_stance(
    claim: str, ranked: Sequence[Passage], context: Context
) -> tuple[Label, float]:
    pairs = [Pair(passage.titled, claim) for passage in ranked[:READ]]
    answers = await context.models.entail("background", pairs)
    supports = max((answer.supports for answer in answers), default=0.0)
    refutes = max((answer.refutes for answer in answers), default=0.0)
    if max(supports, refutes) < 0.5:
        return "unverified", 1 - max(supports, refutes)
    return ("supported", supports) if supports > refutes else ("refuted", refutes)
