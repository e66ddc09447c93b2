"""Writes pages out as text, with Markdown's marks on headings, and broken words mended."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from claimstream.ingestors.layout import paragraphs
from claimstream.ingestors.layout.paragraphs import BULLET, Block, Paragraph
from claimstream.ingestors.layout.shapes import Line, Page, Table
from claimstream.ingestors.pages import tables, tick_boxes
from claimstream.schemas.locators import Locator

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+)([-\u2010\u00ad])$")
_UNSPACED = re.compile(r"\S(?:[-–—\u2010@]|(?<=[\w:/])/)$|(?:www|https?://\S+)\.$")
_LONGEST_WORD = 60

DEEPEST_HEADING = 4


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


class Written(NamedTuple):
    text: str
    locators: list[Locator]
    title: str
    """The largest heading of the first page."""


def write(pages: Sequence[Page], common_words: Collection[str], *, with_marks: bool) -> Written:
    text_size = paragraphs.text_size_of(pages)
    blocks = paragraphs.blocks([page for page in pages if not page.is_aside], text_size)
    lines = (piece.text for page in pages for piece in page.pieces if isinstance(piece, Line))
    joiner = Joiner(lines, common_words)
    headings = [b for b in blocks if isinstance(b, Paragraph) and b.is_heading(text_size)]
    sizes = sorted({round(heading.first.size) for heading in headings}, reverse=True)
    parts: list[tuple[int, str]] = []
    header: list[str] = []
    for block, is_aside in _with_asides(blocks, pages, text_size):
        if isinstance(block, Paragraph):
            header, marks = header if is_aside else [], ""
            if with_marks and not is_aside and block.is_heading(text_size):
                marks = "#" * min(sizes.index(round(block.first.size)) + 1, DEEPEST_HEADING) + " "
            parts += _asserted(list(_paragraph(block, marks, joiner)))
        else:
            header, rows = _rows(block[1], header, joiner)
            parts += [part for row in rows for part in _asserted([(block[0], f"- {row}\n\n")])]
    opening = [heading for heading in headings if heading.lines[0][0] == pages[0].number]
    largest = max(opening, key=lambda heading: heading.first.size, default=None)
    title = "".join(text for _, text in _paragraph(largest, "", joiner)) if largest else ""
    return Written("".join(text for _, text in parts).rstrip(), _locators(parts), title.strip())


def _with_asides(
    blocks: Sequence[Block], pages: Sequence[Page], text_size: float
) -> Iterator[tuple[Block, bool]]:
    """Yield the blocks, with each page's asides after those that begin on it."""
    asides = deque(page for page in pages if page.is_aside)
    for block in [*blocks, None]:
        number = block.lines[0][0] if isinstance(block, Paragraph) else block and block[0]
        while asides and (number is None or asides[0].number < number):
            yield from ((one, True) for one in paragraphs.blocks([asides.popleft()], text_size))
        if block:
            yield block, False


def _asserted(parts: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Return the parts of a paragraph or a row, without its unticked options."""
    whole = "".join(text for _, text in parts).rstrip()
    kept = tick_boxes.without_unticked(whole)
    return parts if kept == whole else [(parts[0][0], f"{kept}\n\n")] if kept else []


def _paragraph(paragraph: Paragraph, marks: str, joiner: Joiner) -> Iterator[tuple[int, str]]:
    texts = [line.text for _, line in paragraph.lines]
    bullet = BULLET.match(texts[0])
    texts[0] = f"- {texts[0][bullet.end() :]}" if bullet else marks + texts[0]
    for place, (page, _) in enumerate(paragraph.lines):
        is_last = place + 1 == len(texts)
        text, between = (texts[-1], "\n\n") if is_last else joiner.join(*texts[place : place + 2])
        yield page, text.replace("\u00ad", "").replace("\u2010", "-") + between


def _rows(table: Table, header: list[str], joiner: Joiner) -> tuple[list[str], list[str]]:
    """Return the table's header and its labelled rows.

    `header` belongs to the previous table, which this one may continue.
    """
    rows = [[joiner.unwrapped(cell) for cell in row] for row in table.rows]
    is_continued = len(header) == len(rows[0]) and not table.has_bold_header
    if rows[0] == header or (not is_continued and _opens_with_header(table, rows[0])):
        header, rows = rows[0], rows[1:]
    elif not is_continued:
        header = []
    cells = [[tables.Cell(text, is_header=True) for text in header]] if header else []
    cells += [[tables.Cell(text, is_header=False) for text in row] for row in rows]
    return header, list(tables.labelled(cells))


def _opens_with_header(table: Table, first: Sequence[str]) -> bool:
    return table.has_bold_header or (len(first) > 2 and not any(map(tables.is_figure, first)))


def _locators(parts: Sequence[tuple[int, str]]) -> list[Locator]:
    locators: list[Locator] = []
    offset = 0
    for page, text in parts:
        if not locators or locators[-1].page != page:
            locators.append(Locator(start=offset, page=page))
        offset += len(text)
    return locators
