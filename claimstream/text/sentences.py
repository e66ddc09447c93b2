"""Cuts text into sentences and passages, as spans of the original, and finds their headings."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from textwrap import shorten
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from sentencex import get_sentence_boundaries

from claimstream.text.words import word_set

PASSAGE_CHARACTERS = 450
SHORT_LINE = 32
SHORT_LINES_JOINED = 8
"""So many short lines in a row share passages, since each costs a vector and 3 kB of indexes."""
LONGEST_SENTENCE = 900
"""A sentence beyond this is cut at a space, so that it fits a model's window."""

# A paragraph runs on over a line break that looks like wrapping: one before a lower-case word,
# or after a long line that stops short of a sentence's end. With both, even over a blank line.
_LINE = re.compile(r"(?:^(?P<marks>#{1,6}[ \t]+))?(?P<words>\S[^\n]*)", re.MULTILINE)
_ENDS_SENTENCE = re.compile(r"[.!?:][\"'”’)]*\s*$")
WRAPPED_WIDTH = range(55, 121)
# Stops that sentencex takes for a sentence's end: in "D-N.Y.", before anything that cannot open a
# sentence, and after these abbreviations.
_RUNS_ON = re.compile(r"(?<=\b[A-Z]\.)[A-Z]\.|[,;:]|[A-Z]{2,3}\.?\s*$")
_BEFORE_A_NAME = word_set("Mr Mrs Ms Dr Prof Sen Rep Gov Gen Rev Atty Amb Cllr Cdr Ft Natl Intl")
_BEFORE_A_FIGURE = word_set("est avg incl excl vol prop")
# sentencex ends a sentence at a blank line, which inside a paragraph is only wrapping.
_BLANK_LINE = re.compile(r"\n(?=[^\S\n]*\n)")
_ROW = re.compile(r"- .+; .+: ")
_WINDOW = 5_000
_OPENING_QUOTE = re.compile(r"(?<=\s)[“‘]$")

LONGEST = 2_000

_MARKS = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}

LONGEST_HEADING = 250

# Plain text is read too, where an indent or a tag does not open a block of code.
_BLOCKS = MarkdownIt().disable(["code", "html_block", "reference", "inline", "text_join"])
# Bullets become Markdown's dashes. Each character is replaced by exactly one, so offsets hold.
_AS_MARKDOWN = str.maketrans("•◦▪‣●–\r", "------ ")
_LISTS = ("bullet_list_open", "ordered_list_open")
_EMPHASIS = "*_ \t\r"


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
    """Return runs of whole sentences, each within one paragraph or one run of short lines."""
    spans: list[Span] = []
    for block in _blocks(text):
        first = len(spans)
        for sentence in (span for paragraph in block for span in _sentences_in(text, paragraph)):
            if len(spans) > first and sentence.end - spans[-1].start <= PASSAGE_CHARACTERS:
                spans[-1] = Span(spans[-1].start, sentence.end)
            else:
                spans.append(sentence)
    return spans


def _blocks(text: str) -> Iterator[list[Span]]:
    def is_short(paragraph: Span) -> bool:
        # A table's rows stay apart, or one row's figure would seem to belong to another.
        return paragraph.end - paragraph.start < SHORT_LINE and not _ROW.match(paragraph.of(text))

    for are_short, run in groupby(_paragraphs(text), is_short):
        paragraphs = list(run)
        is_joined = are_short and len(paragraphs) >= SHORT_LINES_JOINED
        yield from [paragraphs] if is_joined else ([paragraph] for paragraph in paragraphs)


def _paragraphs(text: str) -> list[Span]:
    spans: list[Span] = []
    previous, under_heading = "", False
    for line in _LINE.finditer(text):
        adjacent = spans and text.count("\n", spans[-1].end, line.start()) == 1
        unfinished = len(previous) in WRAPPED_WIDTH and not _ENDS_SENTENCE.search(previous)
        goes_on = line[0][0].islower()
        # A heading stands alone, and its marks are not among its words.
        if line["marks"] or under_heading:
            spans.append(Span(*line.span("words")))
        elif (adjacent and (unfinished or goes_on)) or (unfinished and goes_on):
            spans[-1] = Span(spans[-1].start, line.end())
        else:
            spans.append(Span(*line.span()))
        previous, under_heading = line[0], bool(line["marks"])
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
    for end in _boundaries(_BLANK_LINE.sub(" ", paragraph)):
        before = paragraph[max(0, end - 12) : end]
        shortened = _is_abbreviation(before, paragraph[end : end + 1])
        if not shortened and not _RUNS_ON.match(paragraph, end):
            # An opening quotation mark belongs to the next sentence.
            yield end - 1 if _OPENING_QUOTE.search(before) else end


def _boundaries(paragraph: str) -> Iterator[int]:
    """Yield the offsets at which sentencex ends a sentence.

    It gets one window at a time, since it holds the GIL and some marks make it quadratic.
    """
    start = 0
    while start < len(paragraph):
        found = get_sentence_boundaries("en", paragraph[start : start + _WINDOW])
        ends = [start + boundary["end_index"] for boundary in found]
        if start + _WINDOW >= len(paragraph):
            yield from ends
            return
        # The last boundary is only the window's edge, so the next window reads that sentence again.
        yield from ends[:-1]
        start = max(ends[-2], start + 1) if len(ends) > 1 else start + _WINDOW


def _is_abbreviation(before: str, next_character: str) -> bool:
    stem = before.rstrip()
    word = "".join(takewhile(str.isalpha, reversed(stem[:-1])))[::-1] if stem[-1:] == "." else ""
    if word in _BEFORE_A_NAME or word.lower() == "approx":
        return True
    return word.lower() in _BEFORE_A_FIGURE and not next_character.isupper()


def covering(spans: Sequence[Span]) -> Span:
    return Span(min(span.start for span in spans), max(span.end for span in spans))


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


def headed_passages(text: str, title: str = "") -> list[tuple[Span, str]]:
    """Return each passage with its headings, outermost first, except any that equals the title."""
    sections = list(_sections(text))
    starts = [start for start, _ in sections]
    found = []
    for span in _passages_between(text, starts):
        _, labels = sections[bisect_right(starts, span.start) - 1]
        found.append((span, _joined([label for label in labels if label not in ("", title)])))
    return found


def _passages_between(text: str, starts: list[int]) -> Iterator[Span]:
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield from (span.moved(start) for span in passages(text[start:end]))


def _joined(labels: Sequence[str]) -> str:
    outer = [label if label[-1] in ".:?!" else f"{label}." for label in labels[:-1]]
    return " ".join([*outer, *labels[-1:]])


def _sections(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each offset at which the headings change, with the headings that apply from there."""
    line_starts, lines = zip(*_markdown_lines(text), strict=True)
    offsets = [*line_starts, len(text)]
    tokens = _BLOCKS.parse("\n".join(lines))
    headings: dict[str, str] = {}
    lead_ins: list[str] = []
    list_ends: list[int] = []
    yield 0, []
    for place, token in enumerate(tokens):
        start, end = (offsets[line] for line in token.map or (0, 0))
        if token.type == "heading_open" and not lead_ins:
            if not _is_underlined_prose(token, tokens[place + 1].content):
                headings = {tag: words for tag, words in headings.items() if tag < token.tag}
                yield start, [*headings.values()]
                headings[token.tag] = _label(_without_marks(text[start:end]))
                yield end, [*headings.values()]
        elif token.type in _LISTS:
            # A paragraph is three tokens, and its opening one gives its lines.
            above = place and tokens[place - 1].tag == "p" and tokens[place - 3].map
            lead_ins.append(_lead_in(text[offsets[above[0]] : start]) if above else "")
            list_ends.append(end)
            if lead_ins[-1]:
                yield start, [*headings.values(), *lead_ins]
        elif token.tag in ("ul", "ol"):
            end = list_ends.pop()
            if lead_ins.pop():
                yield end, [*headings.values(), *lead_ins]


def _markdown_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its offset, adding the blank lines that Markdown needs to end a list."""
    offset, previous = 0, ""
    for line in text.translate(_AS_MARKDOWN).split("\n"):
        is_wrapped = len(previous) in WRAPPED_WIDTH and not previous.rstrip().endswith(".")
        is_lead_in = line.rstrip(_EMPHASIS).endswith(":")
        if line.lstrip("*")[:1].isupper() and (is_lead_in or not is_wrapped):
            yield offset, ""
        yield offset, line
        offset, previous = offset + len(line) + 1, line


def _is_underlined_prose(heading: Token, words: str) -> bool:
    """Whether this is a paragraph above a rule of dashes, which Markdown takes for a heading."""
    is_prose = "\n" in words or words.endswith((".", ",")) or len(words) > LONGEST_HEADING
    return is_prose and not heading.markup.startswith("#")


def _without_marks(heading: str) -> str:
    return heading.partition("\n")[0].strip("#> \t\r")


def _lead_in(paragraph: str) -> str:
    line = paragraph.rstrip().rpartition("\n")[2].strip(_EMPHASIS + "-•")
    return _label(sentences(line)[-1].of(line)) if line.endswith(":") else ""


def _label(words: str) -> str:
    return shorten(words.strip(_EMPHASIS), LONGEST_HEADING, placeholder="…")
