"""What is left of a claim while its question is being read. Whatever stays must be its subject."""

import re

from claimstream.rules.statistics.terms import blanked
from claimstream.text.sentences import Span


class Unread:
    def __init__(self, text: str) -> None:
        self.whole = text
        self.text = text

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Every match of whole words, in any case."""
        found = list(re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", self.text, re.IGNORECASE))
        for match in found:
            self.remove(Span(*match.span()))
        return found

    def remove(self, span: Span) -> None:
        self.text = blanked(self.text, span)

    def has(self, span: Span) -> bool:
        return span.of(self.text) == span.of(self.whole)

    def before(self, offset: int) -> str:
        """The claim up to there, in lower case."""
        return self.whole[:offset].lower().rstrip()
