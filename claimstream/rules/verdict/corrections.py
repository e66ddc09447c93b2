"""Carries a correction over from one wording of a claim to another."""

from typing import TypeVar

from claimstream.schemas.verdicts import Correction, Finding
from claimstream.text.quotations import locate

Found = TypeVar("Found", bound=Finding)


def placed(correction: Correction, old: str, new: str) -> Correction:
    """Move a correction to the same words in the new text, or to all of it if it lacks them."""
    if new[: correction.end].lower() == old[: correction.end].lower():
        return correction
    start, end = locate(old[correction.start : correction.end], new) or (0, len(new))
    return Correction(start=start, end=end, source_says=correction.source_says)


def reworded(finding: Found, old: str, new: str) -> Found:
    moved = finding.model_copy()
    moved.correction = finding.correction and placed(finding.correction, old, new)
    return moved
