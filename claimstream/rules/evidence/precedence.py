"""Which passages give way to others: for their date, or for their source's tier."""

from collections.abc import Sequence
from datetime import date, timedelta

from claimstream.rules.calibration import STANCES
from claimstream.schemas.dossiers import PassageReading
from claimstream.text.parsed import ParsedClaim

OVERTAKEN = "has been overtaken by a newer source"
TOO_LATE = "is from after the claim's date"
OUTRANKED = "is contradicted by a primary source or a fact-checker"

CONFLICT_WINDOW = timedelta(days=7)
"""Sources that disagree within this time are in conflict. Neither is out of date."""


def giving_way(
    claim: ParsedClaim, about: date | None, readings: Sequence[PassageReading]
) -> dict[int, str]:
    """Return, by passage id, the reason why each overtaken or outranked passage does not count."""
    firm = [
        reading
        for reading in readings
        if not reading.set_aside and not reading.own and _side(reading)
    ]
    reasons = {}
    for reading in readings:
        rivals = [other for other in firm if _side(reading) and _side(other) != _side(reading)]
        untimely = (_untimely(reading, other, about) for other in rivals if claim.goes_stale)
        late = next(filter(None, untimely), None)
        outranked = reading.tier == "unknown" and any(
            other.tier in ("primary", "fact-checker") for other in rivals
        )
        if reason := late or (outranked and OUTRANKED):
            reasons[reading.passage_id] = reason
    # If every firm passage would give way, none does: an old official source and a new unknown
    # one would otherwise silence each other.
    return {} if all(reading.passage_id in reasons for reading in firm) else reasons


def _side(reading: PassageReading) -> int:
    """Return 1 for clear support, -1 for a clear refutation, and otherwise 0."""
    supports, refutes = reading.supports >= STANCES.clear, reading.refutes >= STANCES.clear
    if supports == refutes:
        return 0
    return 1 if supports else -1


def _untimely(reading: PassageReading, rival: PassageReading, about: date | None) -> str | None:
    if not (reading.published_at and rival.published_at):
        return None
    own, other = reading.published_at.date(), rival.published_at.date()
    if abs(own - other) <= CONFLICT_WINDOW:
        return None
    if about and max(own, other) > about + CONFLICT_WINDOW:
        return TOO_LATE if own > other else None
    return OVERTAKEN if own < other else None
