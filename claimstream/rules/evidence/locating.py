"""Gives a quote the page or the time at which it begins."""

from collections.abc import Sequence

from claimstream.schemas.locators import Locator, locator_at
from claimstream.schemas.verdicts import Evidence


def located(evidence: Evidence, text: str, locators: Sequence[Locator]) -> Evidence:
    """Return the evidence with its page or time.

    `text` contains the quote, and the locators' offsets refer to `text`.
    """
    if not locators:
        return evidence
    locator = locator_at(locators, max(text.find(evidence.quote), 0))
    url = evidence.url
    if url and locator.page:
        url = f"{url.partition('#')[0]}#page={locator.page}"
    placed = evidence.model_copy()
    placed.page, placed.at_seconds, placed.url = locator.page, locator.at_seconds, url
    return placed
