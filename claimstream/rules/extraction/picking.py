"""Picks the statements of an article that most deserve checking."""

from collections.abc import Sequence

from claimstream.rules.extraction.statements import Statement
from claimstream.text.names import proper_names
from claimstream.text.periods import periods
from claimstream.text.quantities import quantities
from claimstream.text.words import coverage

LEAST_WORTH = 0.45
LEAST_WORTH_UNPINNED = 0.6
"""For a claim with neither a figure nor a date, which is more often comment than fact."""
GAP_COST = 2


def pick(
    found: Sequence[Statement], worth: Sequence[float], limit: int, least: int = 0
) -> list[Statement]:
    """The most check-worthy, without near repeats, in the order of the text.

    Weaker ones are added to reach `least`.
    """
    chances = dict(zip(found, worth, strict=True))
    scores = {
        one: chances[one] ** 0.5 * _concreteness(one.text) / (1 + place / 20)
        for place, one in enumerate(found)
    }
    ranked = sorted(
        (one for one in found if _is_worthy(one, chances[one])), key=lambda one: -scores[one]
    )
    # One claim with a gap is better than an empty report.
    picked = _add([], [one for one in ranked if not one.gaps] or _passable(ranked), limit)
    weaker = sorted(found, key=lambda one: -scores[one] / GAP_COST**one.gaps)
    return sorted(_add(picked, weaker, min(least, limit)), key=found.index)


def _add(picked: list[Statement], ranked: list[Statement], limit: int) -> list[Statement]:
    for one in ranked:
        if len(picked) < limit and all(coverage(one.text, other.text) < 0.9 for other in picked):
            picked = [*picked, one]
    return picked


def _passable(ranked: list[Statement]) -> list[Statement]:
    return [
        one
        for one in ranked
        if one.leading and one.gaps == 1 and (proper_names(one.text) or one.plain)
    ][:1]


def _is_worthy(one: Statement, chance: float) -> bool:
    # The model learned from speeches, and slights a short, plain fact and a dated event.
    if one.plain or periods(one.text):
        return True
    if one.leading:
        return chance >= LEAST_WORTH / 2
    return chance >= (LEAST_WORTH if quantities(one.text) else LEAST_WORTH_UNPINNED)


def _concreteness(claim: str) -> float:
    score = 1 + 0.5 * bool(quantities(claim)) + 0.25 * bool(periods(claim))
    # A long sentence usually makes several claims, and no one passage settles them all.
    return score * min(1, 24 / len(claim.split())) ** 2
