"""Turns a workbook or a delimited file into rows of cells, with what it abbreviates written out."""

import csv
import io
import re
import unicodedata
import zipfile
from itertools import pairwise

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.rows.workbooks import Row, allow_unzipping, is_workbook, sheets_in
from claimstream.ingestors.statistics.cells import PART_OF_A_YEAR, as_quarters, is_period
from claimstream.ingestors.statistics.labels import HEADER_ROWS, with_merged_cells_filled

SAMPLED_LINES = 200

_QUARTER_COLUMN = re.compile(r"(?:\w+[ _/-])?(?:quarters?|quartal|qtr)(?:[ _]\w+)?", re.IGNORECASE)


def sheets_of(data: bytes, named: str | None) -> tuple[dict[str, list[Row]], str | None]:
    """Return the rows of each sheet by its name, and the delimiter, which a workbook lacks.

    A cell keeps its indent, which may mark a place as part of another. Raises BadInput.
    """
    isolation.allow_for(len(data))
    if is_workbook(data):
        return sheets_in(data, named), None
    data = _from_archive(data)
    text = unicodedata.normalize("NFC", decode(data, limit=limits.TABLE_BYTES))
    if re.match(r"\s*[<{\[]", text):
        raise BadInput("it is a page or JSON: give the table as CSV, TSV or XLSX")
    isolation.allow_for(len(text), text.count("\n") // 10)
    sample = text.split("\n", SAMPLED_LINES)[:SAMPLED_LINES]
    # A tab or a semicolon in most lines is the delimiter, however many commas there are.
    counts = {mark: sum(mark in line for line in sample) for mark in "\t;|,"}
    delimiter = next(mark for mark, lines in counts.items() if lines >= 0.6 * max(counts.values()))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    try:
        return {"": [[cell.rstrip() for cell in row] for row in reader]}, delimiter
    except csv.Error:
        raise BadInput(f"a quote is opened and not closed, before row {reader.line_num}") from None


def _from_archive(data: bytes) -> bytes:
    """Return the largest CSV or TSV file in a zip archive. Other data is returned unchanged.

    The World Bank zips each table with smaller ones that describe it.
    """
    if not data.startswith(b"PK\x03\x04"):
        return data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            allow_unzipping(archive)
            files = archive.infolist()
            tables = [file for file in files if file.filename.lower().endswith((".csv", ".tsv"))]
            return archive.read(max(tables, key=lambda file: file.file_size)) if tables else data
    except (zipfile.BadZipFile, RuntimeError):
        raise BadInput("it is a damaged or locked zip file or workbook") from None


def written_out(rows: list[Row]) -> list[Row]:
    rows = _with_quarters_named(_with_labels_unpacked(rows))
    return _with_years_repeated(_with_years_brought_down(rows))


def _with_labels_unpacked(rows: list[Row]) -> list[Row]:
    r"""Eurostat packs its labels into one cell, under a header such as unit,geo\TIME_PERIOD."""
    first = rows[0][0] if rows and rows[0] else ""
    if "\\" not in first or "," not in first:
        return rows
    return [[*row[0].partition("\\")[0].split(","), *row[1:]] if row else row for row in rows]


def _with_quarters_named(rows: list[Row]) -> list[Row]:
    """Under the heading "Quarter", 202302 is the second quarter, and not February."""
    for top, header in enumerate(rows[:HEADER_ROWS], start=1):
        for n in (n for n, name in enumerate(header) if _QUARTER_COLUMN.fullmatch(name.strip())):
            cells = [row[n].strip() for row in rows[top:] if row[n:] and row[n].strip()]
            quarters = as_quarters(cells)
            # A column of amounts has only a few that look like codes.
            if sum(cell in quarters for cell in cells) > len(cells) / 2:
                return rows[:top] + [
                    [quarters.get(c.strip(), c) if m == n else c for m, c in enumerate(row)]
                    for row in rows[top:]
                ]
    return rows


def _with_years_brought_down(rows: list[Row]) -> list[Row]:
    """In a header of two rows, each year stands above the first of its months or quarters."""
    for top, (above, row) in enumerate(pairwise(rows[:HEADER_ROWS])):
        years = with_merged_cells_filled(above, len(row))
        timed = [n for n, year in enumerate(years) if is_period(f"{year} {row[n].strip()}")]
        parts = [n for n in timed if PART_OF_A_YEAR.fullmatch(row[n].strip())]
        if len(parts) > 1 and above[parts[0] :] and above[parts[0]].strip():
            rest = ["" if is_period(cell) else cell for cell in above]
            joined = [f"{years[n]} {cell}" if n in parts else cell for n, cell in enumerate(row)]
            return [*rows[:top], rest, joined, *rows[top + 2 :]]
    return rows


def _with_years_repeated(rows: list[Row]) -> list[Row]:
    """A year may stand only beside the first of its months or quarters."""
    filled, year = [], ""
    for row in rows:
        if row[1:] and PART_OF_A_YEAR.fullmatch(row[1].strip()):
            year = row[0].strip() or year
            row = [year, *row[1:]] if is_period(year) else row
        elif any(row):
            year = ""
        filled.append(row)
    return filled
