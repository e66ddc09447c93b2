"""Joins lines, and mends the words that were broken at their ends."""

import re
from collections.abc import Collection, Iterable

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+)([-\u2010\u00ad])$")
_UNSPACED = re.compile(r"\S(?:[-–—\u2010@]|(?<=[\w:/])/)$|(?:www|https?://\S+)\.$")
_LONGEST_WORD = 60


class Joiner:
    """Joins lines, deciding whether a hyphen at the end of one belongs to the word.

    The document's own spelling decides first, and then the list of common words.
    """

    def __init__(self, lines: Iterable[str], common: Collection[str]) -> None:
        self._common = common
        self._own: set[str] = set()
        is_broken = False
        for line in lines:
            # Neither half of a word that is broken across two lines counts as a word.
            words = _WORD.findall(line.lower())
            if is_broken:
                words = words[1:]
            is_broken = bool(_BROKEN.search(line[-_LONGEST_WORD:]))
            self._own.update(words[:-1] if is_broken else words)

    def join(self, before: str, after: str) -> tuple[str, str]:
        """Return the earlier line as it should end, and the separator to put between the two."""
        end = before[-_LONGEST_WORD:]
        broken, rest = _BROKEN.search(end), _WORD.match(after)
        if broken and rest:
            if rest[0] in ("and", "or") and broken[2] == "-":  # As in "short- and long-term".
                return before, " "
            is_soft = broken[2] == "\u00ad" or self._is_one_word(broken[1], rest[0])
            return before[:-1], "" if is_soft else "-"
        return before, "" if _UNSPACED.search(end) else " "

    def unwrapped(self, text: str) -> str:
        joined, *lines = text.split("\n")
        for line in lines:
            joined = "".join([*self.join(joined, line), line])
        return joined

    def _is_one_word(self, start: str, rest: str) -> bool:
        if rest[0].isupper() and not (start + rest).isupper():
            return False
        start, rest = start.lower(), rest.lower().partition("-")[0]
        if f"{start}-{rest}" in self._own:
            return False
        if self._is_known(start + rest):
            return True
        return not all(len(part) > 2 and self._is_known(part) for part in (start, rest))

    def _is_known(self, word: str) -> bool:
        return word in self._own or word in self._common
