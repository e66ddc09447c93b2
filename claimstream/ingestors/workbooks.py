"""Reads a workbook's sheets as rows of text. It is run in `isolation`."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from python_calamine import CalamineError, CalamineWorkbook

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.schemas.fields import storable

Row = list[str]

DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
DAY_NUMBERS = range(10_000, 80_000)
"""Excel's numbers for the days from 1927 to 2119. No year is among them."""

_DATE_COLUMN = re.compile(r"(?:\w+[ _])?date|published[ _]at", re.IGNORECASE)


def is_workbook(data: bytes) -> bool:
    """Return whether the data is an XLSX file, by the names that a zip lists at its end."""
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data[-limits.MEGABYTE :]


def allow_unzipping(archive: zipfile.ZipFile) -> None:
    """Set the worker's limits by the archive's unzipped size. Raises BadInput past the limit."""
    size = sum(file.file_size for file in archive.infolist())
    if size > limits.TABLE_BYTES:
        raise BadInput(f"unzipped, it is larger than {limits.TABLE_BYTES // limits.MEGABYTE} MB")
    isolation.allow_for(size)


def sheets_in(data: bytes) -> dict[str, list[Row]]:
    """Return the sheets that are not empty, by name. A cell keeps its indent. Raises BadInput."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            allow_unzipping(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: _rows(book.get_sheet_by_name(name).to_python(skip_empty_area=False))
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise BadInput(f"it is a damaged workbook ({error})") from None
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}


def as_csv(data: bytes) -> str:
    """Return the workbook's only sheet as CSV. Raises BadInput if it has none, or several."""
    sheets = sheets_in(data)
    if not sheets:
        raise BadInput("it is empty")
    if len(sheets) > 1:
        raise BadInput(f"it has the sheets {', '.join(sheets)}: save each as a file of its own")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(*sheets.values())
    return text.getvalue()


def _rows(cells: Sequence[Sequence[object]]) -> list[Row]:
    """Return the cells as text. Under a heading such as "Date", a number is read as Excel's day."""
    dated: set[int] = set()
    rows = []
    for row in cells:
        rows.append([_text(cell, column in dated) for column, cell in enumerate(row)])
        dated |= {n for n, cell in enumerate(rows[-1]) if _DATE_COLUMN.fullmatch(cell.strip())}
    return rows


def _text(cell: object, is_a_day: bool) -> str:
    if is_a_day and isinstance(cell, int | float) and DAY_NUMBERS.start <= cell < DAY_NUMBERS.stop:
        cell = DAY_ZERO + timedelta(seconds=round(cell * 86_400))
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    if isinstance(cell, date):
        return cell.isoformat()
    return f"{cell:.15g}" if isinstance(cell, float) else storable(str(cell)).rstrip()
