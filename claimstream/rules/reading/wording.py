"""Writes sentences out for the reader model, and remembers where each word came from."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from claimstream.text.names import MONTHS, WEEKDAYS
from claimstream.text.prose import Sentence
from claimstream.text.references import Reference
from claimstream.text.sentences import Span, covering
from claimstream.text.words import WORD

_DAY = re.compile(r"(\d+) (\w+) (\d+)")


class Piece(NamedTuple):
    text: str
    origin: Span
    """Its place in the whole document."""
    is_context: bool = False
    """We put it in, such as the name for a "she". It is not the document's own words."""


@dataclass(frozen=True)
class Wording:
    pieces: Sequence[Piece]

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def words(self) -> list[Piece]:
        """A piece for each match of `WORD` in the text, in the order of the reader's marks."""
        return [
            Piece(word[0], self.origin(Span(*word.span())), self._letter(word.start()).is_context)
            for word in WORD.finditer(self.text)
        ]

    def origin(self, shown: Span) -> Span:
        """Return the place in the document of a span of the text."""
        return Span(self._letter(shown.start).origin.start, self._letter(shown.end - 1).origin.end)

    def shown(self, origin: Span) -> Span | None:
        """Return the place in the text of a span of the document, or None if it is not there."""
        places = []
        for (text, own, is_context), start in zip(self.pieces, self._starts, strict=False):
            if is_context and origin.holds(own):
                places.append(Span(start, start + len(text)))
            elif text and not is_context and origin.overlaps(own):
                shared = Span(max(own.start, origin.start), min(own.end, origin.end))
                places.append(shared.moved(start - own.start))
        return covering(places) if places else None

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(piece.text) for piece in self.pieces), initial=0))

    def _letter(self, at: int) -> Piece:
        place = bisect_right(self._starts, at) - 1
        _, origin, is_context = self.pieces[place]
        start = origin.start + at - self._starts[place]
        return Piece(self.text[at], origin if is_context else Span(start, start + 1), is_context)


def as_checked(*sentences: Sentence) -> Wording:
    """Word what is checked, with its pronouns and its "yesterday" resolved.

    A surname is left as it is, so that one wrong first name does not spread through an article.
    """
    pieces: list[Piece] = []
    for sentence in sentences:
        if pieces:
            pieces.append(Piece(" ", Span(sentence.span.start, sentence.span.start), True))
        pronouns = [
            reference
            for reference in sentence.references
            if reference.span.of(sentence.text).split()[-1].lower() not in reference.meaning.lower()
        ]
        pieces += _pieces(sentence, pronouns)
    return Wording(pieces)


def as_source(sentences: Iterable[Sentence], swaps: Sequence[Reference] = ()) -> Wording:
    """Word a source's sentences so that each stands alone, with its names and its speaker.

    `swaps` replace some of their words, at offsets in the whole document.
    """
    pieces: list[Piece] = []
    for sentence in sentences:
        opening = Span(sentence.span.start, sentence.span.start)
        if pieces:
            pieces.append(Piece(" ", opening, is_context=True))
        if sentence.speaker and not sentence.speaker.words:
            pieces.append(Piece(f"{sentence.speaker.name} said: ", opening, is_context=True))
        own = [
            swap._replace(span=swap.span.moved(-sentence.span.start))
            for swap in swaps
            if sentence.span.holds(swap.span)
        ]
        pieces += _pieces(sentence, [*own, *sentence.references])
    return Wording(pieces)


def _pieces(sentence: Sentence, references: Sequence[Reference]) -> Iterator[Piece]:
    text, offset, start = sentence.text, sentence.span.start, 0
    for span, _, reading in sorted([*references, *_date_glosses(sentence)]):
        if span.start >= start:
            yield Piece(text[start : span.start], Span(start, span.start).moved(offset))
            yield Piece(reading, span.moved(offset), is_context=True)
            start = span.end
    yield Piece(text[start:], Span(start, len(text)).moved(offset))


def _date_glosses(sentence: Sentence) -> Iterator[Reference]:
    """Yield a " (Friday)" to follow "yesterday", and a " (2012)" to follow "last year"."""
    for span, meaning, _ in sentence.dates:
        words = span.of(sentence.text)
        if "week" in words or any(name in words for name in (*WEEKDAYS, *MONTHS)):
            continue
        if day := _DAY.fullmatch(meaning):
            when = date(int(day[3]), MONTHS.index(day[2]) + 1, int(day[1]))
            meaning = WEEKDAYS[when.weekday()]
        yield Reference(Span(span.end, span.end), meaning, f" ({meaning})")
