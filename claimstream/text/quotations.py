"""Finds a quotation in its source."""

import re

from claimstream.text.sentences import Span, sentences

LONGEST = 2_000

_MARKS = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}


def locate(quote: str, text: str) -> Span | None:
    """Only spacing and the style of quotation marks may differ. It must be whole words."""
    if len(quote) > LONGEST or not re.search(r"\w", quote):
        return None
    words = ("".join(_MARKS.get(one, re.escape(one)) for one in word) for word in quote.split())
    found = re.search(r"(?<!\w)" + r"\s+".join(words) + r"(?!\w)", text)
    return Span(*found.span()) if found else None


def whole_sentences(span: Span, text: str) -> Span:
    """So that "It is false that it opened in 1991" cannot be quoted from its fifth word."""
    touched = [one for one in sentences(text) if one.start < span.end and span.start < one.end]
    return Span(touched[0].start, touched[-1].end)
