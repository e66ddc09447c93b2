"""Finds a table's header and its periods, and lists its values one by one.

A wide table has a column for each period. A long table has one column that holds the periods.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from claimstream.errors import BadInput
from claimstream.ingestors.rows.workbooks import Row
from claimstream.ingestors.statistics.cells import (
    PART_OF_A_YEAR,
    is_blank,
    is_missing,
    is_number,
    is_period,
)
from claimstream.ingestors.statistics.grid import written_out
from claimstream.ingestors.statistics.labels import (
    HEADER_ROWS,
    NO_NAME,
    UNIT_COLUMN,
    column_names,
    described,
    is_a_unit,
    with_details,
    with_merged_cells_filled,
)

_TIME = re.compile(
    r"(?:\w+[ _])?(?:year|date|time|period|month|quarter|zeit|jahr)s?(?:[ _]period)?", re.I
)
_NOT_A_VALUE = re.compile(
    # PxStat names its columns of codes TLIST(Q1) and C02199V02655.
    r"(?:^|[ _])(?:codes?|id|fips|iso\d?|decimals|coordinate|tlist\(\w+\)|c\d{5}v\d{5})$",
    re.I,
)
_WHOLE_YEAR = re.compile(r"j-d|jan\w*-dec\w*|ann\.?|year(?:ly)?", re.IGNORECASE)
_SEASON = re.compile(
    r"[JFMASOND]-[JFMASOND]|[JFMASOND]{3}|(?i:win(?:ter)?|spr(?:ing)?|summer|aut(?:umn)?|fall|ytd)"
)
NOTES = re.compile(
    r"(?:^|[ _])(?:(?:foot)?notes?|flags?|status|comments?|sources?|symbol|(?<=_)q$)\b", re.I
)


class Observation(NamedTuple):
    row: int
    """The row's number, counted from 1 as in a spreadsheet."""
    labels: tuple[str, ...]
    period: str
    cell: str


@dataclass(frozen=True)
class Layout:
    preamble: str
    footer: list[str]
    """The lines under the values, which may explain their marks or give their unit."""
    columns: list[str]
    """The names of the labels. A long table's last label is the name of the value's column."""
    observations: list[Observation]
    notes: list[str]


def lay_out(rows: list[Row], period_column: str | None) -> Layout:
    """List a sheet's observations, wide or long. Raises BadInput if it finds no periods."""
    rows = written_out(rows)
    first = next((n for n, row in enumerate(rows[:HEADER_ROWS]) if row and is_period(row[0])), 0)
    # Such a header may itself hold dates, as in a row "Series start".
    if first and not period_column and described(rows[:first], len(rows[first])):
        return _long(rows, first, 0)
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


def _is_wide_header(row: Row, below: Row) -> bool:
    periods = [n for n, cell in enumerate(row) if is_period(cell)]
    filled = [cell for cell in row[periods[0] :] if cell.strip()] if periods else []
    is_a_column = periods[:1] == [0] and bool(below) and is_period(below[0])
    # A year beside a count such as 201103, which could be a month, is a row of values.
    is_mixed = len({len(row[n]) for n in periods if row[n].isdigit()}) > 1
    return len(periods) >= max(2, 0.6 * len(filled)) and not is_a_column and not is_mixed


def _wide(rows: list[Row], top: int) -> Layout:
    header = rows[top]
    periods = {n: cell for n, cell in enumerate(header) if is_period(cell)}
    body = [
        (number, row + [""] * (len(header) - len(row)))
        for number, row in enumerate(rows[top + 1 :], start=top + 2)
        if any(cell.strip() for cell in row[min(periods) :]) and row != header
    ]
    names = column_names(rows, top, len(header))
    labels = [
        n
        for n in range(len(header))
        if (n < min(periods) or (header[n] and min(periods) == 0 and n not in periods))
        and (UNIT_COLUMN.fullmatch(names[n]) or not _is_numeric([row[n] for _, row in body]))
        and not NOTES.search(names[n])
    ]
    if not any(names[n] for n in labels):
        names = [cell.strip() for cell in header]
    # In a header of several rows, the row above the periods may name each column's measure.
    above = with_merged_cells_filled(rows[top - 1] if top else [], len(header))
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
    last = max((found.row for found in observations if is_number(found.cell)), default=len(rows))
    columns = [*(names[n] for n in labels), ""]
    return Layout(_preamble(rows[:top]), _lines(rows[last:]), columns, observations, [])


def _long(rows: list[Row], first: int, period_column: int) -> Layout:
    timed = [
        n
        for n in range(first, len(rows))
        if rows[n][period_column:] and is_period(rows[n][period_column])
    ]
    if not timed:
        raise BadInput("no years, quarters or months were found in that column")
    names, preamble = _long_header(rows, first, timed, period_column)
    body = [(n + 1, rows[n] + [""] * (len(names) - len(rows[n]))) for n in timed]
    notes = list(_check_rows(rows, timed, period_column, len(names)))
    columns = {
        n: [row[n] for _, row in body]
        for n, name in enumerate(names)
        if n != period_column and not NOTES.search(name)
    }
    part = next((n for n in columns if _is_part_of_year(names[n], columns[n])), None)
    others = {n: cells for n, cells in columns.items() if n != part}
    if any(map(NO_NAME.fullmatch, names)):
        # Beside the one column of values, a column of 1000s is their unit, whatever its name.
        thousands = [
            n for n in others if {*others[n]} == {"1000"} and not NO_NAME.fullmatch(names[n])
        ]
        names = ["unit" if n in thousands else name for n, name in enumerate(names)]
    numeric = [n for n in others if _is_numeric(others[n]) and not _is_unit(names[n], others[n])]
    values = [
        n
        for n in numeric
        if not (_NOT_A_VALUE.search(names[n]) or _TIME.fullmatch(names[n]))
        or _WHOLE_YEAR.fullmatch(names[n])
    ]
    parts = _parts_of_year(names, values)
    if not parts:
        values = [n for n in values if not _TIME.fullmatch(names[n])]
    elif seasons := [n for n in values if n not in parts and _SEASON.fullmatch(names[n])]:
        values = [n for n in values if n not in seasons]
        listed = ", ".join(names[n] for n in seasons)
        notes.append(f"Columns that are no month, quarter or year were left out: {listed}.")
    labels = [n for n in others if n not in numeric and not _is_empty(names[n], others[n])]
    if part is not None:
        labels = [n for n in labels if not _only_describes(columns[part], names[n], columns[n])]
    observations = []
    for number, row in body:
        period = row[period_column].strip()
        if part is not None:
            prefix = "Q" if _is_bare_quarter(names[part], row[part]) else ""
            period += f" {prefix}{row[part].strip()}"
        for n in values:
            row_labels = (*(row[label] for label in labels), "" if n in parts else names[n])
            when = f"{period} {parts[n]}" if n in parts else period
            observations.append(Observation(number, row_labels, when, row[n]))
    footer = _lines(rows[timed[-1] + 1 :])
    return Layout(preamble, footer, [*(names[n] for n in labels), ""], observations, notes)


def _long_header(
    rows: list[Row], first: int, timed: list[int], period_column: int
) -> tuple[list[str], str]:
    """Return the names of a long table's columns, and the text that stands above them."""
    width = max(len(rows[n]) for n in [max(first - 1, 0), *timed[:HEADER_ROWS]])
    if period_column == 0 and (facts := described(rows[: timed[0]], width)):
        return facts.names, _preamble(facts.other_rows)
    top = max((n for n in range(first) if any(rows[n])), default=-1)
    if top < 0 or sum(bool(cell.strip()) for cell in rows[top]) < min(width, 2):
        return [""] * width, _preamble(rows[:first])
    names = column_names(rows, top, len(rows[top]))
    # A row of units may stand between the header and the values.
    under = [row + [""] * len(names) for row in rows[first : timed[0]]]
    units = [[row[n] for row in under if is_a_unit(row[n])] for n in range(len(names))]
    named = [with_details(name, *unit) for name, unit in zip(names, units, strict=True)]
    return named, _preamble(rows[:top])


def _parts_of_year(names: list[str], values: list[int]) -> dict[int, str]:
    """In a table with a row for each year and a column for each month, name each column's part."""
    parts = {n: names[n] for n in values if PART_OF_A_YEAR.fullmatch(names[n])}
    return parts and parts | {n: "annual" for n in values if _WHOLE_YEAR.fullmatch(names[n])}


def _is_unit(name: str, cells: list[str]) -> bool:
    """Tell a column that gives each row's unit as a number, such as 1000, from a count of units."""
    is_named = bool(UNIT_COLUMN.fullmatch(name))
    return is_named and all(
        re.fullmatch(r"[0369]?|100|1?(?:[ ,.]?000)*|.*[^\d.,].*", c) for c in cells
    )


def _is_empty(name: str, cells: list[str]) -> bool:
    """Return whether a column has no labels, and no values but marks for missing ones."""
    return all(map(is_missing if PART_OF_A_YEAR.fullmatch(name) else is_blank, cells))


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
        PART_OF_A_YEAR.fullmatch(cell.strip()) or (is_named and len(cell) <= 3) for cell in cells
    )


def _only_describes(parts: list[str], name: str, cells: list[str]) -> bool:
    """Return whether a column has the codes of these months or quarters, or just says "Months"."""
    if _NOT_A_VALUE.search(name):
        return len(set(cells)) == len(set(zip(parts, cells, strict=True))) == len(set(parts))
    return not UNIT_COLUMN.fullmatch(name) and all(map(_TIME.fullmatch, set(cells)))


def _is_bare_quarter(name: str, cell: str) -> bool:
    return name.lower().startswith("q") and not PART_OF_A_YEAR.fullmatch(cell.strip())


def _is_numeric(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)][:1000]
    return sum(map(is_number, present)) > len(present) / 2


def _lines(rows: list[Row]) -> list[str]:
    return [" ".join(" ".join(row).split()) for row in rows[:HEADER_ROWS] if any(row)]


def _preamble(rows: list[Row]) -> str:
    return " ; ".join(cell.strip() for row in rows for cell in row if cell.strip())
