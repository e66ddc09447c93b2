"""Reads a statistical table's file into measures and series. It is run in `isolation`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from claimstream import isolation, limits
from claimstream.errors import BadInput
from claimstream.ingestors.rows.workbooks import Row, uncalculated
from claimstream.ingestors.statistics import labels
from claimstream.ingestors.statistics.cells import (
    Number,
    decimal_mark,
    is_missing,
    meaning_of_brackets,
    numbers_in,
    periods_of,
)
from claimstream.ingestors.statistics.grid import sheets_of
from claimstream.ingestors.statistics.labels import NO_NAME, UNIT_COLUMN
from claimstream.ingestors.statistics.layout import Layout, lay_out
from claimstream.rules.statistics import terms
from claimstream.rules.statistics.series import Measure, Period, Place, Series, Table, Unit
from claimstream.schemas.statistics import TableOptions
from claimstream.text.numbers.units import convert, unit_named

LONGEST_LABEL = 200
TOLERATED_CLASHES = 0.02
"""The share of periods that may have conflicting values, as where a definition changed."""

_UNIT_REMARK = re.compile(
    r"(?:notes?: )?(?:all )?"
    r"(?:units?:|(?:figures|values|numbers|data|amounts)(?: are)?(?: \w+)? in\b)[^.;]*",
    re.IGNORECASE,
)

Labels = tuple[str, ...]


class Value(NamedTuple):
    row: int
    period: Period
    number: Number


def read_table(data: bytes, options: TableOptions) -> Table:
    """Parse a CSV, TSV, zipped or XLSX file into a table. Raises BadInput."""
    sheets, delimiter = sheets_of(data, options.sheet)
    if options.sheet is not None:
        if options.sheet not in sheets:
            raise BadInput(f"it has no sheet named {options.sheet}")
        sheets = {options.sheet: sheets[options.sheet]}
    isolation.allow_for(20 * sum(len(row) for rows in sheets.values() for row in rows))
    name, layout = _only_layout(sheets, options)
    numbers, notes = _numbers(layout, options, delimiter)
    periods = periods_of(dict.fromkeys(observation.period for observation in layout.observations))
    found: defaultdict[Labels, list[Value]] = defaultdict(list)
    for row, named, period, cell in layout.observations:
        if period not in periods:
            raise BadInput(f"row {row}: “{period.strip()[:40]}” is not a period")
        if cell in numbers:
            found[named].append(Value(row, periods[period], numbers[cell]))
    formulas = uncalculated(sheets[name])
    if not found:
        raise BadInput(formulas or "it has periods, but no numbers")
    notes += [f"Some {formulas}. They were left out."] if formulas else []
    return _table(layout, found, options, [*notes, *layout.notes])


def _numbers(
    layout: Layout, options: TableOptions, delimiter: str | None
) -> tuple[dict[str, Number], list[str]]:
    """Return the number in each cell that has one, and notes on those left out. Raises BadInput."""
    first_rows: dict[str, int] = {}
    for observation in layout.observations:
        first_rows.setdefault(observation.cell, observation.row)
    cells = [cell for cell in first_rows if not is_missing(cell)]
    decimal = options.decimal or decimal_mark(sorted(cells), delimiter)
    numbers = numbers_in(cells, decimal)
    for cell in cells:
        if cell not in numbers:
            raise BadInput(f"row {first_rows[cell]}: “{cell.strip()[:40]}” is not a number")
    notes = [
        f"Row {row}: “{cell.strip()}” is no measured value, and was left out."
        for cell, row in first_rows.items()
        if cell not in numbers and re.search("[1-9]", cell)
    ]
    if bracketed := [cell for cell in cells if numbers[cell].is_bracketed]:
        named = {label for observation in layout.observations for label in observation.labels}
        remarks = [layout.preamble, *layout.footer]
        subject = " ".join([options.title, *named])
        meaning = options.brackets or meaning_of_brackets(numbers.values(), remarks, subject)
        for cell in bracketed:
            if not meaning:
                del numbers[cell]
            elif meaning == "negative":
                numbers[cell] = numbers[cell]._replace(value=-numbers[cell].value)
        outcome = f"read as {meaning}" if meaning else "left out, as they may be negative or unsure"
        notes.append(
            f"Figures in brackets, such as {bracketed[0].strip()} in row "
            f"{first_rows[bracketed[0]]}, were {outcome} (--brackets)."
        )
        if not numbers:
            raise BadInput("its figures are in brackets: say if they are negative (--brackets)")
    return numbers, notes


def _only_layout(sheets: dict[str, list[Row]], options: TableOptions) -> tuple[str, Layout]:
    """Return the one sheet that holds a table, and its layout. Raises BadInput otherwise."""
    layouts, problems = {}, []
    for name, rows in sheets.items():
        try:
            layouts[name] = lay_out(rows, options.period_column)
        except BadInput as problem:
            problems.append(problem)
    if len(layouts) > 1:
        raise BadInput(f"it has tables on the sheets {', '.join(layouts)}: name one (--sheet)")
    if not layouts:
        raise problems[0] if problems else BadInput("it is empty")
    return next(iter(layouts.items()))


def _table(
    layout: Layout, found: dict[Labels, list[Value]], options: TableOptions, notes: list[str]
) -> Table:
    keys, names = list(found), layout.columns
    columns = [list(dict.fromkeys(key[n] for key in keys)) for n in range(len(names))]
    place_column = _place_column(names, columns, options.place_column)
    implied_columns = [] if place_column is None else _columns_implied_by(keys, place_column)
    # Each place may have a unit of its own.
    implied_columns = [n for n in implied_columns if not UNIT_COLUMN.fullmatch(names[n])]
    place_of = _places(keys, place_column, implied_columns, options.title)
    others = [n for n in range(len(names)) if n != place_column and n not in implied_columns]
    others = [n for n in others if not _is_code_of_another(n, others, keys, names)]
    varying = [n for n in others if len(columns[n]) > 1]
    heading = _label_text([(columns[n][0], names[n]) for n in others if n not in varying])
    if terms.REAL in terms.terms_in(layout.preamble) - terms.terms_in(f"{options.title} {heading}"):
        heading = f"{heading}, in real terms".strip(", ")
    remarks = [match[0] for line in layout.footer if (match := _UNIT_REMARK.match(line))]
    series: dict[tuple[str, Unit], dict[Place, list[tuple[int, Period, float]]]] = {}
    units: dict[tuple[str, str], Unit] = {}
    for key in keys:
        label, signs = _label_text([(key[n], names[n]) for n in varying]), _own_unit(found[key])
        if (label, signs) not in units:
            units[label, signs] = labels.unit_of(
                label, signs, heading, options.title, layout.preamble, *remarks
            )
        unit = units[label, signs]
        series.setdefault((label, unit), {}).setdefault(place_of[key], []).extend(
            (row, period, number.in_unit(unit)) for row, period, number in found[key]
        )
        if len(series) > limits.TABLE_MEASURES:
            raise BadInput(f"it has more than {limits.TABLE_MEASURES:,} measures: split it")
    measures = [
        Measure(
            options.title, label, heading, unit, _series(by_place, notes), options.supports_only
        )
        for (label, unit), by_place in series.items()
    ]
    return Table([measure for measure in measures if measure.series], list(dict.fromkeys(notes)))


def _place_column(names: list[str], columns: list[list[str]], wanted: str | None) -> int | None:
    if wanted:
        if wanted.lower() not in (lowered := [name.lower() for name in names]):
            raise BadInput(f"it has no column of labels named {wanted}")
        return lowered.index(wanted.lower())
    named = [
        n
        for n, name in enumerate(names)
        if labels.PLACE_COLUMN.search(name.replace("_", " ")) and "code" not in name.lower()
    ]
    shares = {n: labels.share_of_countries(column[:300]) for n, column in enumerate(columns)}
    # A unit's or a sex's code may happen to be a country's.
    countries = [n for n in shares if shares[n] > 0.6 and (len(columns[n]) > 1 or n in named)]
    countries.sort(key=lambda n: columns[n][0].isupper())
    if countries and all(len(columns[n]) <= len(columns[countries[0]]) for n in named):
        return countries[0]
    return max(named, key=lambda n: len(columns[n]), default=None)


def _columns_implied_by(keys: Sequence[Labels], column: int) -> list[int]:
    """Find the columns that follow from the given one, such as a place's code or its region."""
    count = len({key[column] for key in keys})
    return [
        n
        for n in range(len(keys[0]) - 1)
        if n != column
        and len({key[n] for key in keys}) > 1
        and len({(key[column], key[n]) for key in keys}) == count
    ]


def _is_code_of_another(
    column: int, others: list[int], keys: Sequence[Labels], names: list[str]
) -> bool:
    is_code = bool(re.search(r"\b(?:code|id)$", names[column].replace("_", " "), re.IGNORECASE))
    is_code = is_code or f"{names[column]} label".lower() in map(str.lower, names)
    rest = [other for other in others if other != column]
    without = {tuple(key[other] for other in rest) for key in keys}
    return is_code and len(without) == len({tuple(key[other] for other in others) for key in keys})


def _places(
    keys: Sequence[Labels], place_column: int | None, implied_columns: list[int], title: str
) -> dict[Labels, Place]:
    if place_column is None:
        return dict.fromkeys(keys, labels.title_place(title))
    coded = [n for n in implied_columns if any(re.fullmatch("[A-Z]{2,3}", key[n]) for key in keys)]
    codes = {key[place_column]: key[n] for n in coded[:1] for key in keys}
    known = labels.places_of(list(dict.fromkeys(key[place_column] for key in keys)), codes, title)
    # Two spellings of a place are one series.
    firsts = {place.key: place for place in reversed(known.values())}
    return {key: firsts[known[key[place_column]].key] for key in keys}


def _label_text(labelled: list[tuple[str, str]]) -> str:
    spelled = (labels.spelled_out(label, column) for label, column in labelled)
    return ", ".join(words for words in spelled if words and not NO_NAME.fullmatch(words))[
        :LONGEST_LABEL
    ]


def _own_unit(found: Sequence[Value]) -> str:
    """Return the unit that a series' cells carry, such as the % of 4.2%. Raises BadInput."""
    rows = {value.number.unit: value.row for value in reversed(found) if value.number.unit}
    first, *others = sorted(rows, key=rows.__getitem__) or [""]
    pence = [row for row, _, number in found if number.word == "p" and not number.sign]
    if first == "£" and pence:
        raise BadInput(f"the “p” in row {pence[0]} could be pence or provisional: write it with £")
    for other in others:
        if convert(1, unit_named(other), unit_named(first)) is None:
            raise BadInput(f"row {rows[first]} is in {first} and row {rows[other]} in {other}")
    return first


def _series(
    by_place: dict[Place, list[tuple[int, Period, float]]], notes: list[str]
) -> list[Series]:
    series = []
    for place, found in by_place.items():
        first: dict[Period, tuple[int, float]] = {}
        clashes = {
            period: f"Rows {first[period][0]} and {row} give different values for {period}"
            for row, period, value in found
            if first.setdefault(period, (row, value))[1] != value
        }
        if len(clashes) > max(1, TOLERATED_CLASHES * len(first)):
            raise BadInput(
                f"{next(iter(clashes.values())).replace('Rows', 'rows')}, and nothing tells them "
                "apart: name the column of places (--place-column), or split the table"
            )
        notes += [f"{clash}, which was left out." for clash in clashes.values()]
        cells = {period: value for period, (_, value) in first.items() if period not in clashes}
        if cells:
            series.append(Series(place, cells))
    return series
