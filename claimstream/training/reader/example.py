"""A training example for the reader, and the ways of making more from one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claimstream.schemas.verdicts import Stance
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import WORD, content


class Example(NamedTuple):
    source: str
    sentence: str
    stance: Stance | None = None
    """None if the source is only known not to contradict the sentence."""
    missing: Sequence[Span] | None = None
    """The sentence's words that the source lacks, or None if they are not known."""
    fault: Span | None = None
    """The words that the source contradicts, if they are known."""
    rival: Span | None = None
    """The source's words that do so."""

    def allowed_marks(self) -> list[tuple[bool, bool, bool]]:
        """For each word, whether it may be marked as confirmed, as missing and as contradicted."""
        return [self._allowed(Span(*word.span())) for word in WORD.finditer(self.sentence)]

    def _allowed(self, word: Span) -> tuple[bool, bool, bool]:
        if self.fault and self.fault.overlaps(word):
            return False, False, True
        if self.missing is None:
            return True, True, self.stance == "refutes" and not self.fault
        is_missing = any(map(word.overlaps, self.missing))
        return not is_missing, is_missing, False


class Error(NamedTuple):
    """An error to plant: `new` replaces the words at `span`, and those at `rival` show it wrong."""

    span: Span
    new: str
    rival: Span


def labelled(source: str, sentence: str, missing: Sequence[Span]) -> Example:
    return Example(source, sentence, "neutral" if missing else "supports", missing)


def with_errors(true: Example, errors: Sequence[Error]) -> Iterator[Example]:
    """Yield the example as it is, and then with each error planted.

    A wrong word must be no clue by itself. So where it can be, an error is also planted in the
    source instead, and the first one is also shown with a source that is silent on it.
    """
    yield true
    for number, (span, new, rival) in enumerate(errors):
        old = span.of(true.sentence)
        planted = _replaced(true.sentence, span, new)
        growth = len(new) - len(old)
        missing = [
            Span(*(at + growth * (at >= span.end) for at in other)) for other in true.missing or ()
        ]
        fault = changed(old, new).moved(span.start)
        if number and rival.of(true.source).lower() == old.lower() and _is_once(old, true.source):
            yield true._replace(
                source=_replaced(true.source, rival, new),
                stance="refutes",
                fault=changed(new, old).moved(span.start),
                rival=changed(old, new).moved(rival.start),
            )
        else:
            yield Example(true.source, planted, "refutes", missing, fault, rival)
        rest = " ".join(s.of(true.source) for s in sentences(true.source) if not s.overlaps(rival))
        said = content(true.sentence)
        is_silent = (
            content(old).isdisjoint(content(rest)) and len(said & content(rest)) < len(said) / 4
        )
        if not number and rest and is_silent:
            yield Example(rest, planted, "neutral")


def changed(old: str, new: str) -> Span:
    """Return the span of `new` less the words that it shares with `old` at either end."""
    before, words = old.split(), list(re.finditer(r"\S+", new))
    while before and words and before[0] == words[0][0]:
        before, words = before[1:], words[1:]
    while before and words and before[-1] == words[-1][0]:
        before, words = before[:-1], words[:-1]
    return Span(words[0].start(), words[-1].end()) if words else Span(0, len(new))


def _replaced(text: str, span: Span, new: str) -> str:
    return text[: span.start] + new + text[span.end :]


def _is_once(words: str, text: str) -> bool:
    found = WORD.findall(text.lower())
    return all(found.count(word) == 1 for word in WORD.findall(words.lower()) if content(word))
