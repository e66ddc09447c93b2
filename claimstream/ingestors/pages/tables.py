"""Writes each row of an HTML table so that it makes sense alone: "Town: Ayr; Boats: 12"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import lxml.etree
from lxml.html import HtmlElement

MERGED_COLUMNS = 40
"""Beyond this many columns, colspan and rowspan are ignored, so that a row stays small."""
LONGEST_CELL = 600
"""A table with no header and a cell of more characters than this is page layout, not data."""
MOST_GROWTH = 40
"""A table is left alone if repeating its headers in each row grows it more times than this."""

_PLAIN_WORDS = ".//text()[normalize-space()][not(ancestor::b or ancestor::strong)]"
_YEAR = re.compile(r"(?:1[89]|20)\d\d(?:[/–-]\d{2,4})?")
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\W]*[a-zA-Z]{0,3}")


@dataclass(frozen=True, eq=False)
class Cell:
    """A merged cell is the same object in each of its places."""

    text: str
    is_header: bool


Row = Sequence[Cell]

_EMPTY = Cell("", is_header=False)


def label_rows(root: HtmlElement) -> None:
    """Rewrite each data table, in place, as its caption followed by one labelled line per row."""
    for table in list(root.iter("table")):
        lines = _lines(table) if _holds_data(table) else []
        if lines:
            table[:], table.text = [], None
        for line in lines:
            lxml.etree.SubElement(lxml.etree.SubElement(table, "tr"), "td").text = line


def labelled(rows: Sequence[Row]) -> Iterator[str]:
    """Yield each row that is not a header as one line, with its cells labelled by column."""
    return _labelled(_with_header(list(rows)))


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def _holds_data(table: HtmlElement) -> bool:
    if table.get("role") in ("presentation", "none") or table.find(".//table") is not None:
        return False
    cells = [len(cell.text_content().strip()) for cell in table.iter("td", "th")]
    linked = sum(len(link.text_content().strip()) for link in table.iter("a"))
    if table.find(".//th") is not None:
        return linked <= 0.8 * sum(cells)
    is_grid = len(cells) > len(table.findall(".//tr")) or table.find(".//li") is not None
    return is_grid and max(cells, default=0) <= LONGEST_CELL and linked <= 0.5 * sum(cells)


def _lines(table: HtmlElement) -> list[str]:
    caption = " ".join(_text(caption) for caption in table.iter("caption")).rstrip(".:")
    lines = [f"{caption}:"] if caption else []
    room = MOST_GROWTH * (len(table.text_content()) + 100)
    for line in labelled(list(_grid(table))):
        lines.append(f"- {line}")
        if (room := room - len(line)) < 0:
            return []
    return lines


def _grid(table: HtmlElement) -> Iterator[Row]:
    above: dict[int, tuple[Cell, int]] = {}
    """By column, a cell that reaches down, and the number of its last row."""
    rows = sorted(table.iter("tr"), key=lambda row: row.getparent().tag == "tfoot")
    # Rows of one cell may give the table a title, above its header.
    opening = next((n for n, row in enumerate(rows) if len(row.xpath("td|th")) > 1), 0)
    for number, row in enumerate(rows):
        above = {column: held for column, held in above.items() if held[1] >= number}
        is_bold_opening = number == opening and not row.xpath(_PLAIN_WORDS)
        column = 0
        for element in row.iterchildren("td", "th"):
            is_header = element.tag == "th" or row.getparent().tag == "thead" or is_bold_opening
            cell = Cell(_text(element), is_header)
            while column in above:
                column += 1
            may_merge = column < MERGED_COLUMNS
            width = min(_span(element, "colspan"), MERGED_COLUMNS - column) if may_merge else 1
            last_row = number + _span(element, "rowspan") - 1 if may_merge else number
            above |= dict.fromkeys(range(column, column + width), (cell, last_row))
        columns = range(max(above, default=-1) + 1)
        cells = [above[column][0] if column in above else _EMPTY for column in columns]
        if any(cell.text for cell in cells):
            yield cells


def _with_header(rows: list[Row]) -> list[Row]:
    """Mark the first row as the header, if none is marked and it holds years or heads figures."""
    titles = list(takewhile(lambda row: len(row) > 1 and len(set(row)) == 1, rows))
    if len(rows) < len(titles) + 2 or any(cell.is_header for cell in rows[len(titles)]):
        return rows
    first, *rest = rows[len(titles) :]
    heads_figures = any(
        not _FIGURE.fullmatch(cell.text)
        and all(_FIGURE.fullmatch(row[column].text) for row in rest if column < len(row))
        for column, cell in enumerate(first[:MERGED_COLUMNS])
    )
    are_years = len(first) > 2 and all(_YEAR.fullmatch(cell.text) for cell in first[1:])
    if heads_figures or are_years or not first[0].text:
        return [*titles, [Cell(cell.text, is_header=True) for cell in first], *rest]
    return rows


def _labelled(rows: Sequence[Row]) -> Iterator[str]:
    header: list[Row] = []
    labels: list[str] = []
    group, has_data = "", False
    width = max(map(len, rows), default=0)
    for row in rows:
        cells = list(dict.fromkeys(row))
        if width > 1 and len(cells) == 1 and (len(row) > 1 or cells[0].is_header):
            group = cells[0].text
            yield group
        elif _is_header(row) and not (has_data and _is_total(row, header)):
            header, has_data = [row] if has_data else [*header[-3:], row], False
            labels = [_label(header, column) for column in range(max(map(len, header)))]
        else:
            has_data = True
            yield "; ".join(filter(None, [group, *_fields(row, labels)]))
    if not has_data:
        yield from ("; ".join(cell.text for cell in dict.fromkeys(row)) for row in header)


def _is_header(row: Row) -> bool:
    """Return whether the row heads the columns. A first cell alone heads only its own row."""
    is_unmixed = all(cell.is_header or not cell.text for cell in row)
    return is_unmixed and any(cell.is_header for cell in row[1:] or row)


def _is_total(row: Row, header: Sequence[Row]) -> bool:
    """Return whether a row styled as a header is a total: it has figures that the header lacks."""
    known = {cell.text for line in header for cell in line[: len(row)]}
    return any(_FIGURE.fullmatch(cell.text) and cell.text not in known for cell in row)


def _label(header: Sequence[Row], column: int) -> str:
    parts = dict.fromkeys(row[column].text.rstrip(":") for row in header if column < len(row))
    return ", ".join(filter(None, parts))


def _fields(row: Row, labels: Sequence[str]) -> list[str]:
    columns = {cell: column for column, cell in reversed(list(enumerate(row))) if cell.text}
    cells = sorted(columns, key=columns.__getitem__)
    if not labels:
        # A row may head itself: "Founded | 1920".
        if len(cells) > 1 and (cells[0].is_header or len(row) == 2):
            return [
                f"{cells[0].text.rstrip(':')}: {cells[1].text}",
                *(cell.text for cell in cells[2:]),
            ]
        return [cell.text for cell in cells]
    named = dict(enumerate(labels[: len(row)]))
    return [": ".join(filter(None, [named.get(columns[cell]), cell.text])) for cell in cells]


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()[:6]
    return max(1, int(value)) if value.isdecimal() else 1


def _text(cell: HtmlElement) -> str:
    pieces = []
    for event, element in lxml.etree.iterwalk(cell, events=("start", "end")):
        if event == "start" and element.tag not in ("script", "select"):
            pieces.append(", " if element.tag == "li" and element.getprevious() is not None else "")
            if element.tag in ("br", "p", "div", "li"):
                pieces.append(" ")
            pieces.append(element.text or "")
        elif event == "end" and element is not cell:
            if element.tag in ("p", "div", "ul", "ol"):
                pieces.append(" ")
            pieces.append(element.tail or "")
    return " ".join("".join(pieces).split()).replace(" ,", ",")
