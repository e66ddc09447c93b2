"""Which passages give way to others: for their date, or for their source's tier."""

from collections.abc import Sequence
from datetime import date, timedelta

from claimstream.rules.calibration import STANCES
from claimstream.schemas.dossiers import Reading
from claimstream.text.parsed import ParsedClaim

OVERTAKEN = "has been overtaken by a newer source"
TOO_LATE = "is from after the claim's date"
OUTRANKED = "is contradicted by a primary source or a fact-checker"

SAME_NEWS = timedelta(days=7)
"""Sources that disagree within this time are in conflict. Neither is out of date."""


def giving_way(
    claim: ParsedClaim, about: date | None, readings: Sequence[Reading]
) -> dict[int, str]:
    """Why each such passage does not count, by its id."""
    firm = [one for one in readings if not one.set_aside and not one.own and _side(one)]
    reasons = {}
    for one in readings:
        rivals = [other for other in firm if _side(one) and _side(other) != _side(one)]
        untimely = (_untimely(one, other, about) for other in rivals if claim.goes_stale)
        late = next(filter(None, untimely), None)
        outranked = one.tier == "unknown" and any(
            other.tier in ("primary", "fact-checker") for other in rivals
        )
        if reason := late or (outranked and OUTRANKED):
            reasons[one.passage_id] = reason
    # An old official source and a new unknown one would each silence the other.
    return {} if all(one.passage_id in reasons for one in firm) else reasons


def _side(reading: Reading) -> int:
    return (reading.supports >= STANCES.clear) - (reading.refutes >= STANCES.clear)


def _untimely(one: Reading, rival: Reading, about: date | None) -> str | None:
    if not (one.published_at and rival.published_at):
        return None
    own, other = one.published_at.date(), rival.published_at.date()
    if abs(own - other) <= SAME_NEWS:
        return None
    if about and max(own, other) > about + SAME_NEWS:
        return TOO_LATE if own > other else None
    return OVERTAKEN if own < other else None
