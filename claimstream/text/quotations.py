"""Finds a quotation in its source."""

import re

from claimstream.text.sentences import Span, sentences

LONGEST = 2_000

_MARKS = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}


def locate(quote: str, text: str) -> Span | None:
    """Return the span of the quote in the text, or None if it is not there as whole words.

    Only spacing and the style of quotation marks may differ.
    """
    if len(quote) > LONGEST or not re.search(r"\w", quote):
        return None
    words = (
        "".join(_MARKS.get(character, re.escape(character)) for character in word)
        for word in quote.split()
    )
    found = re.search(r"(?<!\w)" + r"\s+".join(words) + r"(?!\w)", text)
    return Span(*found.span()) if found else None


def whole_sentences(span: Span, text: str) -> Span:
    """Widen a span to whole sentences, so that a quote cannot drop an "It is false that"."""
    touched = [sentence for sentence in sentences(text) if sentence.overlaps(span)]
    return Span(touched[0].start, touched[-1].end)
