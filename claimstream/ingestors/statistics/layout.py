"""Finds a table's header and its periods, and lists its values one by one.

A wide table has a column for each period. A long table has one column that holds the periods.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from claimstream.errors import BadInput
from claimstream.ingestors.statistics.values import (
    PART_OF_A_YEAR,
    is_missing,
    is_number,
    is_period,
)
from claimstream.ingestors.workbooks import Row

HEADER_ROWS = 40
"""The number of rows at the top of a sheet that are searched for the header."""
MOST_STACKED_ROWS = 3
"""The most rows that one header may take up."""

_TIME = re.compile(r"(?:\w+[ _])?(?:year|date|time|period|month|quarter)s?(?:[ _]period)?", re.I)
_NOT_A_VALUE = re.compile(r"(?:^|[ _])(?:codes?|id|fips|iso\d?|decimals|unit_mult)$", re.I)
NOTES = re.compile(r"(?:^|[ _])(?:(?:foot)?notes?|flags?|status|comments?|sources?|symbol)\b", re.I)


class Observation(NamedTuple):
    row: int
    """The row's number, counted from 1 as in a spreadsheet."""
    labels: tuple[str, ...]
    period: str
    cell: str


@dataclass(frozen=True)
class Layout:
    preamble: str
    columns: list[str]
    """The names of the labels. A long table's last label is the name of the value's column."""
    observations: list[Observation]
    notes: list[str]


def lay_out(rows: list[Row], period_column: str | None) -> Layout:
    """List a sheet's observations, wide or long. Raises BadInput if it finds no periods."""
    rows = _with_labels_unpacked(rows)
    for number, row in enumerate(rows[:HEADER_ROWS]):
        names = [cell.strip().lower() for cell in row]
        # A row of units may stand between the header and the values.
        under = [later for later in rows[number + 1 : number + HEADER_ROWS] if any(later)][:2]
        below = next((later for later in under if any(map(is_period, later))), [])
        timed = [n for n, cell in enumerate(below[: len(row)]) if is_period(cell)]
        if period_column:
            if period_column.lower() in names:
                return _long(rows, number + 1, names.index(period_column.lower()))
        elif named := [n for n in timed if _TIME.fullmatch(names[n])]:
            return _long(rows, number + 1, _finest_period_column(named, row, below))
        elif _is_wide_header(row, below):
            return _wide(rows, number)
        elif row and is_period(row[0]) and any(map(is_number, row[1:])):
            return _long(rows, number, 0)
    if period_column:
        raise BadInput(f"it has no column named {period_column}")
    raise BadInput(
        "no row or column of years, quarters or months was found: if there is one, name it "
        "(--period-column)"
    )


def _finest_period_column(columns: list[int], header: Row, first: Row) -> int:
    """Choose the most precise of several columns of periods, such as a date beside its year.

    Raises BadInput if the columns hold different periods.
    """
    finest = max(columns, key=lambda column: len(first[column]))
    if not all(first[column].strip() in first[finest] for column in columns):
        names = " and ".join(header[column].strip() for column in columns)
        raise BadInput(f"both {names} hold periods: name the one to use (--period-column)")
    return finest


def _with_labels_unpacked(rows: list[Row]) -> list[Row]:
    r"""Eurostat packs its labels into one cell, under a header such as unit,geo\TIME_PERIOD."""
    first = rows[0][0] if rows and rows[0] else ""
    if "\\" not in first or "," not in first:
        return rows
    return [[*row[0].partition("\\")[0].split(","), *row[1:]] if row else row for row in rows]


def _is_wide_header(row: Row, below: Row) -> bool:
    periods = [n for n, cell in enumerate(row) if is_period(cell)]
    filled = [cell for cell in row[periods[0] :] if cell.strip()] if periods else []
    is_a_column = periods[:1] == [0] and bool(below) and is_period(below[0])
    return len(periods) > 1 and not is_a_column and len(periods) >= 0.6 * len(filled)


def _wide(rows: list[Row], top: int) -> Layout:
    header = rows[top]
    periods = {n: cell for n, cell in enumerate(header) if is_period(cell)}
    body = [
        (number, row + [""] * (len(header) - len(row)))
        for number, row in enumerate(rows[top + 1 :], start=top + 2)
        if any(cell.strip() for cell in row[min(periods) :]) and row != header
    ]
    names = _column_names(rows, top, len(header))
    labels = [
        n
        for n in range(len(header))
        if (n < min(periods) or (header[n] and min(periods) == 0 and n not in periods))
        and not _is_numeric([row[n] for _, row in body])
        and not NOTES.search(names[n])
    ]
    if not any(names[n] for n in labels):
        names = [cell.strip() for cell in header]
    # In a header of several rows, the row above the periods may name each column's measure.
    above = _with_merged_cells_filled(rows[top - 1], len(header)) if top else [""] * len(header)
    is_split = len({above[n] for n in periods}) > 1 and len(set(periods.values())) < len(periods)
    observations = [
        Observation(
            number,
            (*(row[n] for n in labels), above[column] if is_split else ""),
            period,
            row[column],
        )
        for number, row in body
        for column, period in periods.items()
    ]
    return Layout(_preamble(rows[:top]), [*(names[n] for n in labels), ""], observations, [])


def _long(rows: list[Row], first: int, period_column: int) -> Layout:
    timed = [
        n
        for n in range(first, len(rows))
        if rows[n][period_column:] and is_period(rows[n][period_column])
    ]
    if not timed:
        raise BadInput("no years, quarters or months were found in that column")
    width = max(len(rows[n]) for n in [max(first - 1, 0), *timed[:HEADER_ROWS]])
    top = max((n for n in range(first) if any(rows[n])), default=-1)
    is_header = top >= 0 and sum(bool(cell.strip()) for cell in rows[top]) >= min(width, 2)
    width = len(rows[top]) if is_header else width
    names = _column_names(rows, top, width) if is_header else [""] * width
    body = [(n + 1, rows[n] + [""] * (width - len(rows[n]))) for n in timed]
    notes = list(_check_rows(rows, timed, period_column, width))
    columns = {
        n: [row[n] for _, row in body]
        for n in range(width)
        if n != period_column and not NOTES.search(names[n])
    }
    part = next((n for n in columns if _is_part_of_year(names[n], columns[n])), None)
    numeric = [n for n in columns if n != part and _is_numeric(columns[n])]
    values = [
        n for n in numeric if not (_NOT_A_VALUE.search(names[n]) or _TIME.fullmatch(names[n]))
    ]
    labels = [n for n in columns if n != part and (n not in numeric or "mult" in names[n].lower())]
    labels = [n for n in labels if not all(map(is_missing, columns[n])) and n not in values]
    observations = []
    for number, row in body:
        period = row[period_column].strip()
        if part is not None:
            prefix = "Q" if _is_bare_quarter(names[part], row[part]) else ""
            period += f" {prefix}{row[part].strip()}"
        for n in values:
            # Some tables have a row for each year, and a column for each month.
            is_part = bool(PART_OF_A_YEAR.fullmatch(names[n]))
            row_labels = (*(row[label] for label in labels), "" if is_part else names[n])
            when = f"{period} {names[n]}" if is_part else period
            observations.append(Observation(number, row_labels, when, row[n]))
    preamble = _preamble(rows[: top if is_header else first])
    return Layout(preamble, [*(names[n] for n in labels), ""], observations, notes)


def _check_rows(rows: list[Row], timed: list[int], period_column: int, width: int) -> Iterator[str]:
    """Yield a note for each row among the values that has no period, such as a subtotal.

    Raises BadInput for a row with too many cells, or with a period that cannot be read.
    """
    for number in range(timed[0], timed[-1] + 1):
        row = rows[number]
        if any(cell.strip() for cell in row[width:]):
            raise BadInput(f"row {number + 1} has more cells than there are columns")
        if row[period_column:] and not is_period(row[period_column]) and any(map(is_number, row)):
            if re.search(r"\d", row[period_column]):
                raise BadInput(f"row {number + 1}: “{row[period_column][:40]}” is not a period")
            yield f"Row {number + 1} has no period, and was left out."


def _is_part_of_year(name: str, cells: list[str]) -> bool:
    is_named = name.lower() in ("month", "quarter", "qtr")
    return all(
        PART_OF_A_YEAR.fullmatch(cell.strip()) or (is_named and len(cell) <= 2) for cell in cells
    )


def _is_bare_quarter(name: str, cell: str) -> bool:
    return name.lower().startswith("q") and cell.strip().isdigit()


def _is_numeric(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)][:1000]
    return sum(map(is_number, present)) > len(present) / 2


def _column_names(rows: list[Row], top: int, width: int) -> list[str]:
    """Name each column from the header's last row, or from the row above where that is empty.

    If names repeat, each is prefixed with the group that stands above it.
    """
    stacked = [row + [""] * width for row in rows[max(top + 1 - MOST_STACKED_ROWS, 0) : top + 1]]
    wide = [row for row in stacked[:-1] if sum(bool(cell.strip()) for cell in row) > 1]
    own = [cell.strip() for cell in stacked[-1][:width]]
    if wide and len(set(filter(None, own))) < len(list(filter(None, own))):
        return [
            f"{group} {name}".strip()
            for group, name in zip(_with_merged_cells_filled(wide[-1], width), own, strict=True)
        ]
    return [name or "".join(row[n].strip() for row in wide[-1:]) for n, name in enumerate(own)]


def _with_merged_cells_filled(row: Row, width: int) -> list[str]:
    """Repeat each cell across the empty ones after it: a merged cell fills only its first."""
    filled = [""]
    for cell in (row + [""] * width)[:width]:
        filled.append(cell.strip() or filled[-1])
    return filled[1:]


def _preamble(rows: list[Row]) -> str:
    return " ; ".join(cell.strip() for row in rows for cell in row if cell.strip())
