"""Tracks which words of a claim have not been parsed yet.

Each step of parsing blanks out the words that it understood. The words that remain at the end must
name the claim's measure and places.
"""

import re

from claimstream.rules.statistics.terms import blanked
from claimstream.text.sentences import Span


class Unread:
    def __init__(self, text: str) -> None:
        self.whole = text
        self.text = text

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Blank out and return every whole-word match of the pattern, ignoring case."""
        found = list(re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", self.text, re.IGNORECASE))
        for match in found:
            self.remove(Span(*match.span()))
        return found

    def remove(self, span: Span) -> None:
        self.text = blanked(self.text, span)

    def has(self, span: Span) -> bool:
        """Return whether no part of the span has been blanked out."""
        return span.of(self.text) == span.of(self.whole)

    def before(self, offset: int) -> str:
        """Return the original claim up to the offset, in lower case."""
        return self.whole[:offset].lower().rstrip()
