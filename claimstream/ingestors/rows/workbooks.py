"""Reads a workbook's sheets as rows of text, as its cells are shown. It is run in `isolation`.

Calamine reads the values, and gives none of these.
"""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import IO, Any, NamedTuple

import lxml.etree
from lxml.etree import XMLSyntaxError
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.schemas.fields import storable

_BUILT_IN = dict.fromkeys("5678", "$0") | {"9": "0%", "10": "0.00%"}
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
# Quoted or escaped text, a currency with its locale, then what prints nothing of the number.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$£€¥₹])')
_SUFFIX = re.compile(r"%|[kmb]|mn|bn|tn|(?:thousand|million|billion|trillion)s?", re.IGNORECASE)
_CURRENCY = re.compile(r"[$£€¥₹]")
_FOOTNOTE_MARK = re.compile(r"[\d,() ]*\d[,() ]*")
_TRUE = ("1", "true")

Row = list[str]

DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
DAY_NUMBERS = range(10_000, 80_000)
"""Excel's numbers for the days from 1927 to 2119. No year is among them."""
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula whose result the workbook does not hold."""

_DATE_COLUMN = re.compile(r"(?:\w+[ _])?date|published[ _]at", re.IGNORECASE)


class NumberFormat(NamedTuple):
    factor: float = 1
    prefix: str = ""
    suffix: str = ""

    def show(self, number: float) -> str:
        """Write the number in this format's scale and unit, with all its digits."""
        digits = f"{abs(number) * self.factor:.15g}"
        return f"{'-' if number < 0 else ''}{self.prefix}{digits}{self.suffix}"


class CellFormat(NamedTuple):
    number: NumberFormat = NumberFormat()
    indent: int = 0
    text: str | None = None
    """Replaces the cell's text, if that would run a raised footnote number into it."""
    is_uncalculated: bool = False
    """The cell is a formula whose result the workbook does not hold."""


@cache
def number_format(code: str) -> NumberFormat:
    """Read what a format code such as `0.0%` or `"£"0.0,,"m"` does to a number's size and unit."""
    section = _SECTION.findall(code)[0]
    literal = "".join("".join(parts) for parts in _LITERAL.findall(section))
    digits = _LITERAL.sub("", section)
    if "%" in digits:
        return NumberFormat(100, suffix="%")
    # Each comma after the last digit divides by a thousand.
    commas = re.search(r"[0#?](,+)(?:\.[0#?]*)?[^0#?]*$", digits)
    currency, words = _CURRENCY.search(literal), _CURRENCY.sub("", literal).strip("() ")
    suffix = words if _SUFFIX.fullmatch(words) else ""
    return NumberFormat(
        1000.0 ** -len(commas[1]) if commas else 1, currency[0] if currency else "", suffix
    )


class Formats:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        book = self._part("xl/workbook.xml")
        targets = {
            link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
            for link in self._part("xl/_rels/workbook.xml.rels")
        }
        self._paths = {
            sheet.get("name"): targets[link]
            for sheet in book.iter("{*}sheet")
            for link in sheet.xpath("@*[local-name()='id']")
        }
        # A program that cannot calculate stores 0 for each formula, and leaves the rest to Excel.
        self._awaits_excel = any(
            setting.get("fullCalcOnLoad") in _TRUE for setting in book.iter("{*}calcPr")
        )
        self._styles = _styles(self._part("xl/styles.xml"))
        self._marked_strings = {
            str(number): text
            for number, string in enumerate(_elements(self._open("xl/sharedStrings.xml"), "si"))
            if (text := _with_footnotes_apart(string))
        }

    def of_sheet(self, name: str) -> dict[tuple[int, int], CellFormat]:
        """Return the cells that are not plain, by row and column, counted from 0."""
        formats, row_number = {}, 0
        for row in _elements(self._open(self._paths[name]), "row"):
            row_number, column = int(row.get("r", row_number + 1)), 0
            for cell in row.iterchildren("{*}c"):
                column = _column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
                if len(cell) and (found := self._of_cell(cell)) != CellFormat():
                    formats[row_number - 1, column - 1] = found
        return formats

    def _of_cell(self, cell: Any) -> CellFormat:
        style = self._styles.get(cell.get("s", "0"), CellFormat())
        kind, value = cell.get("t", "n"), cell.findtext("{*}v")
        if cell.find("{*}f") is not None:
            is_lacking = value is None or (not value and kind != "str")
            return style._replace(
                is_uncalculated=is_lacking or (value == "0" and self._awaits_excel)
            )
        if kind == "inlineStr":
            return style._replace(text=_with_footnotes_apart(cell[0]))
        return style._replace(text=self._marked_strings.get(value)) if kind == "s" else style

    def _open(self, path: str) -> IO[bytes]:
        """Open a part of the workbook. One that is left out, as styles may be, reads as empty."""
        with suppress(KeyError):
            return self._archive.open(path)
        return io.BytesIO(b"<none/>")

    def _part(self, path: str) -> Any:
        parser = lxml.etree.XMLParser(resolve_entities=False)
        return lxml.etree.parse(self._open(path), parser).getroot()


def _elements(part: IO[bytes], tag: str) -> Iterator[Any]:
    for _, element in lxml.etree.iterparse(part, tag=f"{{*}}{tag}", resolve_entities=False):
        yield element
        element.clear()


def _styles(root: Any) -> dict[str, CellFormat]:
    codes = _BUILT_IN | {
        code.get("numFmtId"): code.get("formatCode", "") for code in root.iterfind("{*}numFmts/*")
    }
    return {
        str(number): CellFormat(
            number_format(codes.get(style.get("numFmtId"), "")),
            sum(map(int, style.xpath("*/@indent"))),
        )
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    }


def _with_footnotes_apart(string: Any) -> str | None:
    """Put a raised number in square brackets: 6450¹ is not 64501. None if the string has none."""
    text, has_mark = "", False
    for run in string.iterchildren("{*}r"):
        words = run.findtext("{*}t") or ""
        is_raised = run.find("*/{*}vertAlign[@val='superscript']") is not None
        # The 2 of km² is no footnote.
        if is_raised and _FOOTNOTE_MARK.fullmatch(words) and not re.search(r"\b[ck]?m$", text):
            words, has_mark = f" [{words.strip('() ')}]", True
        text += words
    return text if has_mark else None


@cache
def _column_number(letters: str) -> int:
    return _column_number(letters[:-1]) * 26 + ord(letters[-1]) - ord("@") if letters else 0


def is_workbook(data: bytes) -> bool:
    """Return whether the data is an XLSX file, by the names that a zip lists at its end."""
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data[-limits.MEGABYTE :]


def allow_unzipping(archive: zipfile.ZipFile) -> None:
    """Set the worker's limits by the archive's unzipped size. Raises BadInput past the limit."""
    size = sum(file.file_size for file in archive.infolist())
    if size > limits.TABLE_BYTES:
        raise BadInput(f"unzipped, it is larger than {limits.TABLE_BYTES // limits.MEGABYTE} MB")
    isolation.allow_for(size)


def sheets_in(data: bytes, named: str | None = None) -> dict[str, list[Row]]:
    """Return the visible sheets that are not empty, or else the one named. Raises BadInput.

    A number is in the scale and unit that the sheet shows, and text keeps its indent.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            allow_unzipping(archive)
            book, formats = CalamineWorkbook.from_filelike(io.BytesIO(data)), Formats(archive)
            listed = book.sheets_metadata
            visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
            sheets = {
                name: _rows(
                    book.get_sheet_by_name(name).to_python(skip_empty_area=False),
                    formats.of_sheet(name),
                )
                for name in ([named] if named in book.sheet_names else visible)
            }
    except (CalamineError, XMLSyntaxError, zipfile.BadZipFile) as error:
        raise BadInput(f"it is a damaged workbook ({error})") from None
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}


def as_csv(data: bytes) -> str:
    """Return the workbook's only sheet as CSV. Raises BadInput if it has none, or several."""
    sheets = sheets_in(data)
    if not sheets:
        raise BadInput("it is empty")
    if len(sheets) > 1:
        raise BadInput(f"it has the sheets {', '.join(sheets)}: save each as a file of its own")
    (rows,) = sheets.values()
    if problem := uncalculated(rows):
        raise BadInput(problem)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def uncalculated(rows: list[Row]) -> str | None:
    """Say where the first formula without a result is, and what to do. None if there is none."""
    for number, row in enumerate(rows, start=1):
        if UNCALCULATED in row:
            return (
                f"formulas have no result, from row {number} on: open the workbook in a "
                "spreadsheet program, and save it"
            )
    return None


def _rows(
    cells: Sequence[Sequence[object]], formats: Mapping[tuple[int, int], CellFormat]
) -> list[Row]:
    """Return the cells as text. Under a heading such as "Date", a number is read as Excel's day."""
    dated: set[int] = set()
    rows, plain = [], CellFormat()
    for number, row in enumerate(cells):
        rows.append(
            [_text(cell, formats.get((number, n), plain), n in dated) for n, cell in enumerate(row)]
        )
        dated |= {n for n, cell in enumerate(rows[-1]) if _DATE_COLUMN.fullmatch(cell.strip())}
    for (number, n), shown in formats.items():
        # Such a cell has no value, so it may lie outside those that have one.
        if shown.is_uncalculated:
            rows += [[] for _ in range(len(rows), number + 1)]
            rows[number] += [""] * (n + 1 - len(rows[number]))
            rows[number][n] = UNCALCULATED
    return rows


def _text(cell: object, shown: CellFormat, is_a_day: bool) -> str:
    if is_a_day and isinstance(cell, int | float) and DAY_NUMBERS.start <= cell < DAY_NUMBERS.stop:
        cell = DAY_ZERO + timedelta(seconds=round(cell * 86_400))
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return shown.number.show(cell)
    return storable("  " * shown.indent + (shown.text or str(cell))).rstrip()
