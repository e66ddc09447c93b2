"""Weighs readings of evidence into a finding. docs/verdicts.md explains the rules."""

from collections.abc import Sequence
from typing import TypeVar

from claimstream.schemas.tasks import Candidate, Reading
from claimstream.schemas.verdicts import Evidence, Finding, Label, Stance, Status

READ = 5
LEAST_RELEVANCE = -3.0
LEAST_STANCE = 0.5
# NLI models call a passage about something else a contradiction, so refuting asks for more.
LEAST_REFUTING_RELEVANCE = -2.0
MARGIN = 3.0
"""A stance counts only from passages this close in relevance to the best that takes one."""
PLAINLY_RELEVANT = 5.0
"""Or from this relevance up: the reranker favours passages that agree with the claim."""
CONFLICT_STANCE = 0.9

Found = TypeVar("Found", bound=Candidate)

_STATUS: dict[Label, Status] = {
    "supported": "verified",
    "refuted": "verified",
    "mixed": "disputed",
    "unverified": "model_only",
}


def worth_reading(candidates: Sequence[Found]) -> list[Found]:
    """The most relevant, and enough others to judge without the articles that made the claim."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.relevance)
    relevant = [candidate for candidate in ranked if candidate.relevance >= LEAST_RELEVANCE]
    independent = [candidate for candidate in relevant if not candidate.own]
    return [one for one in relevant if one in relevant[:READ] or one in independent[:READ]]


def weigh(readings: Sequence[Reading]) -> Finding:
    supporting = [one for one in readings if one.supports >= LEAST_STANCE]
    refuting = [
        one
        for one in readings
        if one.refutes > LEAST_STANCE and one.relevance >= LEAST_REFUTING_RELEVANCE
    ]
    best = max((reading.relevance for reading in supporting + refuting), default=0.0)
    floor = min(best - MARGIN, PLAINLY_RELEVANT)
    supporting = [one for one in supporting if one.relevance >= floor]
    refuting = [one for one in refuting if one.relevance >= floor]
    supporting.sort(key=lambda reading: -reading.supports)
    refuting.sort(key=lambda reading: -reading.refutes)

    label: Label
    if conflict := _conflict(supporting, refuting):
        label, confidence = "mixed", conflict
    elif supporting:
        label, confidence, refuting = "supported", supporting[0].supports, []
    elif refuting:
        label, confidence = "refuted", refuting[0].refutes
    else:
        label, confidence = "unverified", 1 - max((one.supports for one in readings), default=0.5)

    deciding = supporting + refuting
    return Finding(
        verdict=label,
        confidence=round(confidence, 3),
        status=_STATUS[label],
        explanation=_explain(supporting, refuting, len(readings)),
        evidence=[_cite(one, "supports") for one in supporting]
        + [_cite(one, "refutes") for one in refuting]
        + [_cite(one, "neutral") for one in readings if one not in deciding],
        independent_sources=len({_source(one) for one in deciding}),
        signals={
            "support": round(max((one.supports for one in readings), default=0.0), 3),
            "refutation": round(max((one.refutes for one in readings), default=0.0), 3),
            "passages_read": len(readings),
        },
    )


def differs(one: Finding, other: Finding) -> bool:
    """Whether the verdict, or the evidence that decides it, has changed."""

    def substance(finding: Finding) -> tuple[str, set[tuple[str, str, str]]]:
        quotes = {(item.document_id, item.quote, item.stance) for item in finding.evidence}
        return finding.verdict, {quote for quote in quotes if quote[2] != "neutral"}

    return substance(one) != substance(other)


def _conflict(supporting: list[Reading], refuting: list[Reading]) -> float:
    """The strength of the firmest disagreement between two sources, or zero if none is firm."""
    strengths = [
        min(one.supports, other.refutes)
        for one in supporting
        for other in refuting
        if _source(one) != _source(other)
    ]
    return max((strength for strength in strengths if strength >= CONFLICT_STANCE), default=0.0)


def _source(reading: Reading) -> str:
    return reading.source or reading.document_id


def _cite(reading: Reading, stance: Stance) -> Evidence:
    return Evidence(**dict(reading), quote=reading.text, stance=stance)


def _explain(supporting: list[Reading], refuting: list[Reading], read: int) -> str:
    parts = [
        f"{verb} by {_list_sources(readings)}."
        for verb, readings in (("Supported", supporting), ("Contradicted", refuting))
        if readings
    ]
    if parts:
        return " ".join(parts)
    if read:
        return "Related evidence was found, but it neither supports nor contradicts this."
    return "No evidence on this was found in memory."


def _list_sources(readings: list[Reading]) -> str:
    *others, last = dict.fromkeys(
        one.source or (f"“{one.title}”" if one.title else f"document {one.document_id}")
        for one in readings
    )
    return f"{', '.join(others)} and {last}" if others else last
