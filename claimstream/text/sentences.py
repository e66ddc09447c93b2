"""Cuts text into sentences and passages, as spans of the original so that quotes stay literal."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sentencex import get_sentence_boundaries

from claimstream.text.names import SHORT_TITLES

PASSAGE_CHARACTERS = 450
LONGEST_SENTENCE = 900
"""A sentence beyond this is cut at a space, so that it fits a model's window."""

# A paragraph runs on over a line break that looks like wrapping: one before a lower-case word,
# or after a long line that stops short of a sentence's end. With both, even over a blank line.
_LINE = re.compile(r"\S[^\n]*")
_ENDS_SENTENCE = re.compile(r"[.!?:][\"'”’)]*\s*$")
_WRAPPED_WIDTH = range(55, 121)
# Stops that sentencex takes for a sentence's end: in "Ms. Orr", "D-N.Y." and "approx. 300", and
# before anything that cannot open a sentence.
_AFTER_A_TITLE = re.compile(rf"\b(?:{'|'.join(map(str.title, sorted(SHORT_TITLES)))})\.\s*$")
_RUNS_ON = re.compile(r"(?<=\b[A-Z]\.)[A-Z]\.|[,;:]|(?<=\bapprox\. )\S|[A-Z]{2,3}\.?\s*$")
# sentencex ends a sentence at a blank line, which inside a paragraph is only wrapping.
_BLANK_LINE = re.compile(r"\n(?=[^\S\n]*\n)")
_OPENING_QUOTE = re.compile(r"(?<=\s)[“‘]$")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def moved(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)


def sentences(text: str) -> list[Span]:
    return [span for paragraph in _paragraphs(text) for span in _sentences_in(text, paragraph)]


def passages(text: str) -> list[Span]:
    """Runs of whole sentences within one paragraph."""
    spans: list[Span] = []
    for paragraph in _paragraphs(text):
        for sentence in _sentences_in(text, paragraph):
            same_paragraph = spans and spans[-1].start >= paragraph.start
            if same_paragraph and sentence.end - spans[-1].start <= PASSAGE_CHARACTERS:
                spans[-1] = Span(spans[-1].start, sentence.end)
            else:
                spans.append(sentence)
    return spans


def _paragraphs(text: str) -> list[Span]:
    spans: list[Span] = []
    previous = ""
    for line in _LINE.finditer(text):
        adjacent = spans and text.count("\n", spans[-1].end, line.start()) == 1
        unfinished = len(previous) in _WRAPPED_WIDTH and not _ENDS_SENTENCE.search(previous)
        goes_on = line[0][0].islower()
        if (adjacent and (unfinished or goes_on)) or (unfinished and goes_on):
            spans[-1] = Span(spans[-1].start, line.end())
        else:
            spans.append(Span(*line.span()))
        previous = line[0]
    return spans


def _sentences_in(text: str, paragraph: Span) -> Iterator[Span]:
    ends = sorted({paragraph.start + end for end in _ends(paragraph.of(text))} | {paragraph.end})
    start = paragraph.start
    for end in ends:
        while start < end:
            stop = end
            if end - start > LONGEST_SENTENCE:
                stop = start + LONGEST_SENTENCE
                stop = text.rfind(" ", start + LONGEST_SENTENCE // 2, stop) + 1 or stop
            piece = text[start:stop]
            if piece.strip():
                yield Span(stop - len(piece.lstrip()), start + len(piece.rstrip()))
            start = stop


def _ends(paragraph: str) -> Iterator[int]:
    for boundary in get_sentence_boundaries("en", _BLANK_LINE.sub(" ", paragraph)):
        end = boundary["end_index"]
        before = paragraph[max(0, end - 12) : end]
        if not _AFTER_A_TITLE.search(before) and not _RUNS_ON.match(paragraph, end):
            yield end - bool(_OPENING_QUOTE.search(before))
