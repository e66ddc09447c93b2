"""Gives a quote the page or the time at which it begins, and its speaker."""

from collections.abc import Sequence

from claimstream.schemas.locators import Locator, locator_at
from claimstream.schemas.verdicts import Evidence


def located(
    evidence: Evidence, text: str, locators: Sequence[Locator], start: int | None = None
) -> Evidence:
    """Return the evidence with its page or time, and its speaker.

    `text` contains the quote, at `start` if that is known. The locators' offsets refer to `text`.
    """
    if not locators:
        return evidence
    start = max(text.find(evidence.quote), 0) if start is None else start
    locator = locator_at(locators, start)
    # A quote may open with its speaker's label, which stands before the turn.
    label, colon, _ = evidence.quote.partition(": ")
    labelled = locator_at(locators, start + len(label + colon))
    is_labelled = labelled.speaker is not None and label.startswith(labelled.speaker)
    url = evidence.url
    if url and locator.page:
        url = f"{url.partition('#')[0]}#page={locator.page}"
    placed = evidence.model_copy()
    placed.page, placed.at_seconds, placed.url = locator.page, locator.at_seconds, url
    placed.speaker = (labelled if is_labelled else locator).speaker
    return placed
