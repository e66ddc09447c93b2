"""Turns a benchmark's output into a Markdown table, and puts it in a page. It does no I/O."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

Record = Mapping[str, object]
"""The named figures on one line of a benchmark's output."""

_MEASURE_ROW = re.compile(r"\| (?P<measure>[^|]+) \| (?P<result>[^|]+) \|")
_MARKED_TABLE = re.compile(r"<!-- table:(?P<name>[\w-]+) -->\n(?P<body>.*?)\n?<!-- end -->", re.S)


class ResultsError(Exception):
    """The output or the page does not fit a table's definition."""


@dataclass(frozen=True)
class Row:
    label: str
    cells: Sequence[str]
    """Templates for `str.format`, all filled from one record."""
    where: Record = field(default_factory=dict)
    """Values that the record must have, where several records hold the cells' figures."""


@dataclass(frozen=True)
class Table:
    commands: Sequence[str]
    """As the page shows them, with DATA for the folder of data sets."""
    columns: Sequence[str]
    rows: Sequence[Row]


def parse(output: str) -> list[Record]:
    """Read JSON lines and the `| measure | result |` rows of `benchmarks.speed`. Skip the rest."""
    records: list[Record] = []
    for line in output.splitlines():
        if row := _MEASURE_ROW.fullmatch(line):
            records.append(row.groupdict())
        elif line.startswith("{"):
            with suppress(json.JSONDecodeError):
                records.append(json.loads(line))
    return records


def render(table: Table, records: Sequence[Record]) -> str:
    """Return the table's commands, and under them the table."""
    rows = [table.columns, ["---"] * len(table.columns)]
    rows += [[row.label, *_cells(row, records)] for row in table.rows]
    lines = [f"| {' | '.join(cells)} |" for cells in rows]
    return "\n".join(["```sh", *table.commands, "```", "", *lines, ""])


def marked_tables(page: str) -> dict[str, str]:
    """Return what stands between each pair of markers, by the table's name."""
    return {found["name"]: found["body"] for found in _MARKED_TABLE.finditer(page)}


def replace_table(page: str, name: str, rendered: str) -> str:
    for found in _MARKED_TABLE.finditer(page):
        if found["name"] == name:
            return f"{page[: found.start('body')]}{rendered}\n<!-- end -->{page[found.end() :]}"
    raise ResultsError(f"The page has no markers for the table {name}")


def _cells(row: Row, records: Sequence[Record]) -> list[str]:
    candidates = []
    for record in records:
        if row.where.items() <= record.items():
            with suppress(KeyError):
                candidates.append([cell.format_map(record) for cell in row.cells])
    if len(candidates) != 1:
        raise ResultsError(f"{len(candidates)} lines of output fit the row {row.label!r}, not one")
    return candidates[0]
