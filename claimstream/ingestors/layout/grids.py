"""Puts a table's words into cells, whether rules or only white space part them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from claimstream.ingestors.layout.shapes import Box, Table, Word, around, on_lines
from claimstream.ingestors.pages.tables import LONGEST_CELL

COLUMN_GAP = 1.0
"""The least white space between two columns, in ems."""
PROSE_WORDS = 4
"""A column whose median line has at least this many words is prose."""
FEW_BANDS = 3
"""A table with so few ruled bands (header, body, total) has no rule between its rows."""

Lines = Sequence[Sequence[Word]]
Bands = Sequence[Sequence[Box | None]]

_VALUE = re.compile(r"\d|^[☐☑☒]$")
_SIGN = re.compile(r"[A-Z]{0,2}[$£€¥]|[%+*•]")
_PLAIN_FIGURE = re.compile(r"[-−+$£€¥ ]*\d[\d,. ]*%?")
_LEADER = re.compile(r"(?:\s*\.){4,}| \.{2,}$")


def ruled(words: Sequence[Word], box: Box, bands: Bands) -> Table | None:
    """Return the table that the rules draw, or None if they are only a frame around prose.

    `bands` are the cells between each pair of horizontal rules.
    """
    rows: list[list[str]] = []
    is_bold = False
    downwards = sorted(words, key=lambda word: word.box.middle)
    middles = [word.box.middle for word in downwards]
    heights = (around(cell for cell in band if cell) for band in bands)
    levels = [
        downwards[bisect_left(middles, h.top) : bisect_left(middles, h.bottom)] for h in heights
    ]
    parted = _with_unruled_columns(bands, levels) if len(bands[0]) > 1 else bands
    for band, level in zip(parted, levels, strict=True):
        cells = [[word for word in level if cell and _starts_in(word, cell)] for cell in band]
        if not any(cells):
            continue
        if rows:
            is_several = len(bands) <= FEW_BANDS or _holds_several_rows(cells)
        else:
            # There may be no rule under the header.
            header = on_lines(level)[0]
            is_several = _holds_several_rows([[w for w in c if w not in header] for c in cells])
            is_bold = all(word.is_bold for word in (header if is_several else level))
        rows += _by_lines(cells) if is_several else [[_text(cell) for cell in cells]]
    filled = [sum(map(bool, row)) for row in rows]
    if max(filled, default=0) < 2 or any(len(cell) > LONGEST_CELL for row in rows for cell in row):
        return None
    return Table(box, rows, is_bold)


def unruled(words: Sequence[Word], em: float) -> Table | None:
    """Return the words as a table if they form level columns of figures or short entries."""
    starts = _column_starts(words, em)
    cells: list[list[Word]] = [[] for _ in starts]
    for word in words:
        cells[bisect_right(starts, word.box.left) - 1].append(word)
    columns = [on_lines(cell) for cell in cells]
    if len(columns) < 2 or not all(are_level(left, right, em) for left, right in pairwise(columns)):
        return None
    rows = _by_lines(cells)
    has_figures = any(_holds_figures(column) for column in columns[1:])
    is_terse = len(columns) > 2 and not any(map(is_prose, columns))
    if len(rows) * len(columns) < 6 or len(rows) < 2 or not (has_figures or is_terse):
        return None
    is_bold = all(word.is_bold for word in on_lines(words)[0])
    return Table(around(word.box for word in words), rows, is_bold)


def is_prose(lines: Lines) -> bool:
    return median(map(len, lines)) >= PROSE_WORDS


def are_level(ours: Lines, theirs: Lines, em: float) -> bool:
    """Whether nearly every line of the shorter column stands beside one of the other."""
    fewer, more = sorted((ours, theirs), key=len)
    levels = {round(4 * line[0].box.bottom / em) + step for line in more for step in (-1, 0, 1)}
    return sum(round(4 * line[0].box.bottom / em) in levels for line in fewer) >= 0.8 * len(fewer)


def _with_unruled_columns(bands: Bands, levels: Lines) -> Bands:
    """Part each ruled column into the columns that only white space parts within it.

    `levels` are the words of each band.
    """
    parted: list[list[Box | None]] = [[] for _ in bands]
    for column in zip(*bands, strict=True):
        # A wider cell spans several ruled columns.
        edge = min((cell.right for cell in column if cell), default=0)
        held = [
            [word for word in level if _starts_in(word, cell)]
            if cell and cell.right == edge
            else []
            for cell, level in zip(column, levels, strict=True)
        ]
        starts = _inner_starts([line for words in held for line in on_lines(words)])
        for band, cell, words in zip(parted, column, held, strict=True):
            runs_across = any(w.box.left < start < w.box.right for w in words for start in starts)
            if cell and words and not runs_across:
                edges = pairwise([cell.left, *starts, cell.right])
                band += [cell._replace(left=left, right=right) for left, right in edges]
            else:
                band += [cell, *[None] * len(starts)]
    return parted


def _inner_starts(lines: Lines) -> list[float]:
    """Return where further columns start among a ruled column's lines, if most of them agree."""
    if len(lines) < 2:
        return []
    em = median(line[0].size for line in lines)
    # A currency's sign may stand apart from its figure, at the cell's edge.
    lines = [[word for word in line if not _SIGN.fullmatch(word.text)] for line in lines]
    gapped = [line for line in lines if len(_column_starts(line, em)) > 1]
    # Justified prose has wide gaps too, but neither figures nor a header beyond them.
    has_columns = lines[0] in gapped or _holds_figures([line[-1:] for line in gapped])
    if len(gapped) < max(2, len(lines) / 2) or not has_columns:
        return []
    starts = _column_starts([word for line in gapped for word in line], em)
    return [start - COLUMN_GAP * em / 2 for start in starts[1:]]


def _holds_several_rows(cells: Sequence[Sequence[Word]]) -> bool:
    """Return whether a band has figures one above another, each with a label in the first cell."""
    labels, *others = (on_lines(cell) for cell in cells)
    return any(
        1 < len(lines) <= len(labels)
        and all(_PLAIN_FIGURE.fullmatch(_text(line)) for line in lines)
        for lines in others
    )


def _starts_in(word: Word, cell: Box) -> bool:
    """Return whether the word starts in the cell. A long entry may run on under the next one."""
    start = word.box.left + min(word.box.width, word.size) / 2
    return cell.left <= start < cell.right and cell.top <= word.box.middle < cell.bottom


def _column_starts(words: Sequence[Word], em: float) -> list[float]:
    starts, reach = [], float("-inf")
    for word in sorted(words, key=lambda word: word.box.left):
        if word.box.left - reach >= COLUMN_GAP * em:
            starts.append(word.box.left)
        reach = max(reach, word.box.right)
    return starts


def _holds_figures(column: Lines) -> bool:
    short = [line for line in column if len(line) < PROSE_WORDS]
    figures = [line for line in short if any(_VALUE.search(word.text) for word in line)]
    return len(figures) >= 0.5 * len(column)


def _by_lines(columns: Sequence[Sequence[Word]]) -> list[list[str]]:
    column_of = {id(word): number for number, words in enumerate(columns) for word in words}
    rows: list[list[list[Word]]] = []
    for line in on_lines(word for words in columns for word in words):
        filled = {column_of[id(word)] for word in line}
        if not rows or _starts_a_row(line[0], filled, rows[-1]):
            rows.append([[] for _ in columns])
        for word in line:
            rows[-1][column_of[id(word)]].append(word)
    return [[_text(cell) for cell in row] for row in rows]


def _starts_a_row(first: Word, filled: set[int], above: Sequence[Sequence[Word]]) -> bool:
    """Return whether a line starts a new row of the table.

    It does not if it is the wrapped end of a cell, or if the row above still lacks its values.
    """
    if first.text[0].islower() or 2 * sum(map(bool, above)) <= len(above):
        return False
    label = above[0][0] if above[0] and 0 in filled else None
    is_outdented = label is not None and first.box.left < label.box.left + first.size / 2
    return is_outdented or 2 * len(filled) > len(above)


def _text(words: Sequence[Word]) -> str:
    """Return a cell's text with its line breaks, so that a word broken at one can be rejoined."""
    lines = (" ".join(word.text for word in line) for line in on_lines(words))
    return "\n".join(filter(None, (_LEADER.sub("", line).strip() for line in lines)))
