"""Carries a correction, and the unsupported words, over from one wording of a claim to another."""

from typing import TypeVar

from claimstream.schemas.verdicts import Correction, Finding, Words
from claimstream.text.quotations import locate

Found = TypeVar("Found", bound=Finding)


def placed(correction: Correction, old: str, new: str) -> Correction:
    """Move a correction to the same words in the new text, or to all of it if it lacks them."""
    if new[: correction.end].lower() == old[: correction.end].lower():
        return correction
    start, end = locate(old[correction.start : correction.end], new) or (0, len(new))
    return Correction(start=start, end=end, source_says=correction.source_says)


def placed_words(runs: list[Words], old: str, new: str) -> list[Words]:
    """Move runs of words to the new text. Any that it lacks were context, and are dropped."""
    if new.lower() == old.lower():
        return runs
    found = (locate(old[run.start : run.end], new) for run in runs)
    return [Words(start=start, end=end) for start, end in sorted(filter(None, found))]


def reworded(finding: Found, old: str, new: str) -> Found:
    moved = finding.model_copy()
    moved.correction = finding.correction and placed(finding.correction, old, new)
    moved.unsupported = placed_words(finding.unsupported, old, new)
    return moved
