"""Gives a quote the page or the time at which it begins."""

from collections.abc import Sequence

from claimstream.schemas.locators import Locator, locator_at
from claimstream.schemas.verdicts import Evidence


def located(evidence: Evidence, text: str, locators: Sequence[Locator]) -> Evidence:
    """`text` holds the quote, and the locators are counted in it."""
    if not locators:
        return evidence
    locator = locator_at(locators, max(text.find(evidence.quote), 0))
    url = evidence.url
    if url and locator.page:
        url = f"{url.partition('#')[0]}#page={locator.page}"
    return evidence.model_copy(
        update={"page": locator.page, "at_seconds": locator.at_seconds, "url": url}
    )
