"""Gathers lines into paragraphs and headings, without the running heads and numbers around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from claimstream.ingestors.layout.shapes import Line, Page, Table, Word
from claimstream.ingestors.pages.tick_boxes import BOXES
from claimstream.text.sentences import sentences

HEADING_SIZE = 1.15
"""The least size of a heading that is not bold, as a multiple of the text's size."""
LONGEST_HEADING = 200
LOOKED_BACK = 12
"""The most blocks (footnotes, captions, tables) to search back for an interrupted paragraph."""

BULLET = re.compile(r"[•◦▪■‣●○\uf0a7\uf0b7]\s*|[-–*] ")
_NUMBERED = re.compile(r"\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)] ")
# Dots that lead to a figure, as in a table of contents.
_LEADER = re.compile(r"(?:\. ?){6}\S+$")
_STOP = re.compile(r"[.!?:][\"'”’)\]]*$")

MARGIN = 0.13
"""The share of a page's height, at either end, in which a running head may stand."""
EDGE = 0.045
"""Small type within this share of the height from an edge is dropped, even if not repeated."""
LARGEST_HEAD = 1.3
"""The largest running head, as a multiple of the text's size. Anything larger is a title."""
LEAST_LINE_NUMBERS = 4

_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d{1,5}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,5})?\W*", re.I)
_TOKEN = re.compile(r"\d{1,9}|[^\W\d]+")


@dataclass(frozen=True)
class Paragraph:
    lines: list[tuple[int, Line]]
    """The paragraph's lines, each with the number of its page."""

    @property
    def first(self) -> Line:
        return self.lines[0][1]

    @property
    def last(self) -> Line:
        return self.lines[-1][1]

    def is_heading(self, text_size: float) -> bool:
        size, lines = self.first.size, [line for _, line in self.lines]
        is_short = sum(len(line.text) for line in lines) <= LONGEST_HEADING
        is_bold = all(line.is_bold for line in lines) and size >= 0.85 * text_size
        has_words = any(character.isalpha() for line in lines for character in line.text)
        is_set_off = is_bold or size >= HEADING_SIZE * text_size
        return is_set_off and is_short and has_words and self.last.text[-1] not in ".,;"


Block = Paragraph | tuple[int, Table]


def text_size_of(pages: Sequence[Page]) -> float:
    sizes: Counter[float] = Counter()
    for line in (piece for page in pages for piece in page.pieces if isinstance(piece, Line)):
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def blocks(pages: Sequence[Page], text_size: float) -> list[Block]:
    """Group the pages' lines into paragraphs and tables.

    A paragraph continues over the end of a column or a page, and past any footnotes there.
    """
    found: list[Block] = []
    leading = _usual_leading(pages)
    for page in pages:
        for piece in page.pieces:
            if isinstance(piece, Table):
                found.append((page.number, piece))
                continue
            last = found[-1] if found else None
            if not (isinstance(last, Paragraph) and _goes_on(last, piece, leading, text_size)):
                last = None if BOXES & {*piece.text} else _interrupted(found, piece)
            if last:
                last.lines.append((page.number, piece))
                # Move a resumed paragraph to the end, where the next line can continue it.
                if last is not found[-1]:
                    place = next(n for n in range(-1, -len(found) - 1, -1) if found[n] is last)
                    found.append(found.pop(place))
            else:
                found.append(Paragraph([(page.number, piece)]))
    return found


def _usual_leading(pages: Sequence[Page]) -> float:
    """Return the median distance from one line of a sentence to the next, in ems."""
    steps = [
        (below.box.bottom - above.box.bottom) / above.size
        for page in pages
        for above, below in pairwise(page.pieces)
        if isinstance(above, Line) and isinstance(below, Line)
        if _is_under(below, above) and _is_mid_sentence(above, below)
    ]
    return sorted(steps)[len(steps) // 2] if steps else 1.3


def _is_under(below: Line, above: Line) -> bool:
    return below.box.top > above.box.top and below.box.left < above.box.right


def _is_mid_sentence(before: Line, after: Line) -> bool:
    return after.text[0].islower() and not _STOP.search(before.text)


def _is_same_size(line: Line, other: Line) -> bool:
    return abs(line.size - other.size) <= 0.07 * line.size


def _goes_on(paragraph: Paragraph, line: Line, leading: float, text_size: float) -> bool:
    before = paragraph.last
    is_under = _is_under(line, before)
    is_spaced = line.box.bottom - before.box.bottom > 1.3 * leading * max(before.size, line.size)
    is_resized = not _is_same_size(before, line)
    if _is_an_option(line, before) or BULLET.match(line.text) or _LEADER.search(before.text[-40:]):
        return False
    if _is_mid_sentence(before, line) and not _NUMBERED.match(line.text):
        if is_under and not is_spaced:
            return True
        return not is_resized and (_fill(before) > 0.6 or not is_under)
    if (is_under and is_spaced) or before.is_answer:
        return False
    if paragraph.is_heading(text_size):
        return is_under and not is_resized and before.is_bold == line.is_bold
    if _ends_a_sentence(before, line):
        is_indented = line.box.left > before.box.left + line.size / 2
        is_restyled = is_resized or before.is_bold != line.is_bold
        starts_anew = is_indented or is_restyled or bool(_NUMBERED.match(line.text))
        return is_under and not starts_anew and not _had_room(before, line)
    if _NUMBERED.match(line.text) and before.text.endswith((";", ",", "and", "or")):
        return False
    # Small capitals within a paragraph make a line seem to be of another size.
    if is_resized and (not is_under or abs(before.size - line.size) > 0.25 * line.size):
        return False
    return _fill(before) > 0.7 or _is_mid_word(before) or not _had_room(before, line)


def _is_an_option(line: Line, before: Line) -> bool:
    """Return whether a tick box parts the line from the one before."""
    is_beside_a_box = before.text[0] in BOXES or line.text[-1] in BOXES
    is_outdented = line.box.left < before.box.left + line.size / 2
    is_new = is_beside_a_box and is_outdented and not _is_mid_sentence(before, line)
    return line.text[0] in BOXES or before.text[-1] in BOXES or is_new


def _fill(line: Line) -> float:
    column = line.column or line.box
    return (line.box.right - column.left) / max(column.width, 1)


def _had_room(before: Line, line: Line) -> bool:
    """Whether the line's first word would have fitted on the one before."""
    first_word = line.box.width * len(line.text.split()[0]) / len(line.text)
    return before.box.right + first_word + before.size < (before.column or before.box).right


def _is_mid_word(line: Line) -> bool:
    return line.text.endswith(("-", "–", "/", ",", "\u00ad", "\u2010"))


def _ends_a_sentence(before: Line, after: Line) -> bool:
    """Return whether `before` ends a sentence, rather than an abbreviation such as "Dr."."""
    if not _STOP.search(before.text):
        return False
    ends = [span.end for span in sentences(f"{before.text} {after.text}")]
    return before.text.endswith(":") or len(before.text) in ends


def _interrupted(found: Sequence[Block], line: Line) -> Paragraph | None:
    """Return the earlier paragraph in this line's font size that stopped mid-sentence, if any."""
    for block in reversed(found[-LOOKED_BACK:]):
        if isinstance(block, Paragraph) and _is_same_size(block.last, line):
            last = block.last
            is_cut = not _STOP.search(last.text) and not _had_room(last, line) and not line.is_bold
            is_open = _is_mid_sentence(last, line) or (is_cut and len(block.lines) > 1)
            return block if is_open and block is not found[-1] and not last.is_bold else None
        if isinstance(block, Paragraph) and block.first.size > line.size and line.text[0].isupper():
            break
    return None


def without_line_numbers(words: Sequence[Word]) -> list[Word]:
    """Drop line numbers: a stack of numbers that counts up evenly outside the text beside it."""
    numbers = [word for word in words if re.fullmatch(r"[0-9]{1,4}", word.text)]
    dropped: set[Word] = set()
    for side in (min, max):
        outermost = side(numbers, key=lambda word: word.box.left, default=None)
        stack = [
            word
            for word in sorted(numbers, key=lambda word: word.box.top)
            if outermost and abs(word.box.left - outermost.box.left) < 1.5 * word.size
        ]
        if _counts_lines(stack, words):
            dropped.update(stack)
    return [word for word in words if word not in dropped]


def _counts_lines(stack: Sequence[Word], words: Sequence[Word]) -> bool:
    steps = Counter(int(below.text) - int(above.text) for above, below in pairwise(stack))
    if len(stack) < LEAST_LINE_NUMBERS or max(steps[1], steps[5]) < 0.7 * (len(stack) - 1):
        return False
    left, right = min(word.box.left for word in stack), max(word.box.right for word in stack)
    rest = set(words) - set(stack)
    in_the_way = sum(word.box.left < right and left < word.box.right for word in rest)
    level = [word for word in rest if stack[0].box.top <= word.box.bottom <= stack[-1].box.bottom]
    is_between = len({word.box.left < left for word in level}) > 1
    # A table of years, or a ranking, also counts up. What stands beside those is not prose.
    figures = sum(bool(re.search(r"\d", word.text)) for word in level)
    is_beside_prose = sum(word.text.isalpha() for word in level) > 2 * figures
    is_outside = in_the_way <= 2 and not is_between
    return is_outside and is_beside_prose and not 1900 <= int(stack[0].text) <= 2100


def body_length(page: Page) -> int:
    """Count the characters that are too far from the margins to be in a running head."""
    lines = [piece for piece in page.pieces if isinstance(piece, Line) and not page.is_aside]
    rows = [row for piece in page.pieces if isinstance(piece, Table) for row in piece.rows]
    body = [line.text for line in lines if MARGIN < line.box.middle / page.height < 1 - MARGIN]
    return sum(map(len, body)) + sum(len(cell) for row in rows for cell in row)


def without_running_heads(pages: Sequence[Page], text_size: float) -> list[Page]:
    """Drop headers, footers and page numbers, which stand apart in the margins and repeat."""
    candidates = [_in_the_margins(page, text_size) for page in pages]
    pages_with: defaultdict[Hashable, set[int]] = defaultdict(set)
    for page, lines in zip(pages, candidates, strict=True):
        for key in (key for line in lines for key in _keys(line, page)):
            pages_with[key].add(page.number)
    least = 2 if len({page.number for page in pages}) <= 6 else 3

    def is_head(line: Line, page: Page) -> bool:
        middle = line.box.middle / page.height
        is_at_edge = not EDGE < middle < 1 - EDGE and line.size < text_size
        is_repeated = any(len(pages_with[key]) >= least for key in _keys(line, page))
        return is_at_edge or is_repeated or bool(_PAGE_NUMBER.fullmatch(line.text))

    cleaned = []
    for page, lines in zip(pages, candidates, strict=True):
        heads = {id(line) for line in lines if is_head(line, page)}
        cleaned.append(replace(page, pieces=[p for p in page.pieces if id(p) not in heads]))
    return cleaned


def _in_the_margins(page: Page, text_size: float) -> list[Line]:
    """The lines in either margin that a clear gap parts from the middle of the page.

    A stamp or a watermark may stand anywhere.
    """
    if page.is_aside:
        return [piece for piece in page.pieces if isinstance(piece, Line)]
    downwards = sorted(page.pieces, key=lambda piece: piece.box.top)
    upwards = sorted(page.pieces, key=lambda piece: -piece.box.bottom)
    found: list[Line] = []
    for pieces, reaches in (
        (downwards, [(piece.box.top, piece.box.bottom) for piece in downwards]),
        (upwards, [(page.height - p.box.bottom, page.height - p.box.top) for p in upwards]),
    ):
        apart, inmost = 0, 0.0
        for count, (_, inner) in enumerate(reaches, start=1):
            if (inmost := max(inmost, inner)) > MARGIN * page.height:
                break
            if count == len(reaches) or reaches[count][0] - inmost > 0.7 * text_size:
                apart = count
        found += [piece for piece in pieces[:apart] if isinstance(piece, Line)]
    return [line for line in found if line.size <= LARGEST_HEAD * text_size or line.text.isdigit()]


def _keys(line: Line, page: Page) -> list[Hashable]:
    """Return the keys by which a line is matched with running heads on other pages.

    Word order is ignored, since a page number changes sides. Each number also gives a key with its
    offset from the page's number, which stays the same if it counts the pages.
    """
    tokens = _TOKEN.findall(line.text.lower())[:40]
    is_head = line.box.top < page.height / 2
    keys: list[Hashable] = [(is_head, *sorted(tokens))]
    for place, token in enumerate(tokens):
        if token.isdecimal():
            others = tokens[:place] + tokens[place + 1 :]
            keys.append((is_head, int(token) - page.number, *sorted(others)))
    return keys
