"""Finds the sentences of a passage that decide a claim."""

from collections.abc import Collection

from claimstream.rules.evidence.premises import leans_back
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
