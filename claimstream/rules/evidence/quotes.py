"""Finds the sentences of a passage that decide a claim, with their page or time and speaker."""

from collections.abc import Collection, Sequence

from claimstream.rules.evidence.premises import leans_back
from claimstream.schemas.locators import Locator, locator_at
from claimstream.schemas.verdicts import Evidence
from claimstream.text import rebuttals
from claimstream.text.parsed import ParsedClaim
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import content, coverage

ALSO_NEEDED = 0.25
"""The share of what is claimed that a second sentence must add, to be quoted too."""


def deciding(claim: ParsedClaim, text: str, passed_over: Collection[str] = ()) -> Span:
    """Return the span of the deciding sentences, with any that they lean on or that answers them.

    `passed_over` are the sentences that only pass the claim on, and so cannot decide it.
    """
    spans = sentences(text)
    texts = [span.of(text) for span in spans]
    said = [
        set() if sentence in passed_over else claim.predicate & content(sentence)
        for sentence in texts
    ]
    places = range(len(spans))
    best = max(places, key=lambda at: (len(said[at]), coverage(claim.text, texts[at])))
    if not said[best]:
        return Span(0, len(text))
    needed = [
        at
        for at in places
        if at == best or len(said[at] - said[best]) > ALSO_NEEDED * len(claim.predicate)
    ]
    first, last = needed[0], needed[-1]
    if first and (leans_back(texts[first]) or texts[first - 1].endswith("?")):
        first -= 1
    following = texts[last + 1 : last + 2]
    if following and (texts[last].endswith("?") or rebuttals.answers_no(following[0])):
        last += 1
    return Span(spans[first].start, spans[last].end)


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
