"""Reads rows of claims or documents from JSON Lines, JSON or CSV. A bad row spoils no other."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.identity import digest
from claimstream.schemas.checks import Claim
from claimstream.schemas.documents import Document
from claimstream.schemas.fields import describe, is_too_nested, storable
from claimstream.text.dates import parse_date

HEADER_SEARCH_ROWS = 20

Fields = dict[str, Any]
Value = TypeVar("Value")
Kind = TypeVar("Kind", bound=Claim)


class NoHeader(BadInput):
    """No line names a column that is needed."""


@dataclass(frozen=True)
class Row(Generic[Value]):
    """Holds a value, or the problem that prevented one."""

    place: str
    id: Any = None
    value: Value | None = None
    problem: str | None = None


def read_claims(text: str, kind: type[Kind]) -> list[Row[Kind]]:
    return read(text, ("claim", "text"), partial(_claim, kind), most=limits.BATCH_ROWS)


def read_documents(text: str) -> list[Row[Document]]:
    return read(text, ("text",), _document)


def _claim(kind: type[Kind], fields: Fields) -> Kind:
    about = date_in(fields, "claim_date")
    wording = {"claim": fields.get("claim", fields.get("text", ""))}
    return kind(**wording, claim_date=about and about.date(), speaker=fields.get("speaker"))


def _document(fields: Fields) -> Document:
    # Rows often share a URL, so without an id it is the text that tells them apart.
    identity = {"id": digest("text", str(fields.get("text")))}
    given = {name: fields[name] for name in ("id", "title", "text", "url") if name in fields}
    return Document(**identity | given, published_at=date_in(fields, "published_at"))


def date_in(fields: Fields, name: str) -> datetime | None:
    try:
        return parse_date(str(fields[name])) if name in fields else None
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None


def column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def read(
    text: str,
    columns: tuple[str, ...],
    build: Callable[[Fields], Value],
    *,
    keep_names: bool = False,
    spelling: Callable[[str], str] = column,
    most: int | None = None,
) -> list[Row[Value]]:
    """Build a value from each row of JSON, JSON Lines or CSV. Raises BadInput for the whole file.

    A CSV's header is the first line that has one of `columns`, once `spelling` has normalised its
    names.
    """
    rows: list[Row[Value]] = []
    records = _json_records(text) if _is_json(text) else _csv_records(text, columns, spelling)
    for place, record in records:
        if len(rows) == most:
            raise BadInput(f"it has more than {most:,} rows: split it")
        if isinstance(record, str):
            rows.append(Row(place, problem=record))
            continue
        fields = {
            name if keep_names else column(name): value
            for name, value in record.items()
            if value not in (None, "")
        }
        row_id = storable(fields["id"]) if isinstance(fields.get("id"), str) else fields.get("id")
        try:
            rows.append(Row(place, row_id, build(fields)))
        except ValidationError as error:
            rows.append(Row(place, row_id, problem=describe(error.errors())))
        except ValueError as error:
            rows.append(Row(place, row_id, problem=str(error)))
    if not rows:
        raise BadInput("it has no rows")
    return rows


def _is_json(text: str) -> bool:
    return bool(re.match(r"\s*\[\s*[{\]]", text) or re.search(r'^\s*\{\s*["}]', text[:4000], re.M))


def _json_records(text: str) -> Iterator[tuple[str, Fields | str]]:
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*(\[\s*\{|\{\s*\n)", text):
            raise BadInput(f"it is not valid JSON ({error})") from None
    else:
        for number, item in enumerate(whole if isinstance(whole, list) else [whole], start=1):
            yield f"item {number}" if isinstance(whole, list) else "line 1", _object(item)
        return
    # Not splitlines(), which also splits at characters that JSON allows inside a string.
    for number, line in enumerate(text.split("\n"), start=1):
        if line := line.strip().lstrip("\ufeff"):
            if is_too_nested(line.encode(errors="replace")):
                yield f"line {number}", f"nested more than {limits.NESTING} deep"
                continue
            try:
                yield f"line {number}", _object(json.loads(line, strict=False))
            except (ValueError, RecursionError) as error:
                yield f"line {number}", f"not valid JSON ({getattr(error, 'msg', error)})"


def _object(value: Any) -> Fields | str:
    return value if isinstance(value, dict) else "expected a JSON object"


def _csv_records(
    text: str, columns: tuple[str, ...], spelling: Callable[[str], str]
) -> Iterator[tuple[str, Fields | str]]:
    csv.field_size_limit(limits.FILE_BYTES)
    lines = io.StringIO(text).readlines()
    position, delimiter, header = _find_header(lines, columns, spelling)
    while position < len(lines):
        place = f"line {position + 1}"
        cells, length = _csv_row(lines, position, delimiter)
        position += length
        if cells is None:
            yield place, "a quote is opened and not closed"
        elif any(cells[len(header) :]):
            yield place, f"more cells than columns: quote any text that holds {delimiter!r}"
        elif any(cells) and [column(cell) for cell in cells] != header:
            yield place, dict(zip(header, cells, strict=False))


def _csv_row(lines: list[str], position: int, delimiter: str) -> tuple[list[str] | None, int]:
    """Return the cells of the row at `position`, or None for an open quote, and its line count."""
    rest = (lines[number] for number in range(position, len(lines)))
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return [cell.strip() for cell in next(reader)], reader.line_num
    except csv.Error:
        # Give up one line only, or a stray quote would swallow the rows after it.
        if lines[position].count('"') % 2:
            return None, 1
    # Paired quotes in a file that does not quote its cells are part of the text.
    cells = next(csv.reader([lines[position]], delimiter=delimiter, skipinitialspace=True))
    literal = lines[position].split(delimiter)
    return [cell.strip() for cell in (literal if len(literal) == len(cells) else cells)], 1


def _find_header(
    lines: list[str], columns: tuple[str, ...], spelling: Callable[[str], str]
) -> tuple[int, str, list[str]]:
    """Skip any title above the header. Return the next line's index, the delimiter, the names."""
    for number, line in enumerate(lines[:HEADER_SEARCH_ROWS]):
        # With one column, no character is a delimiter.
        for delimiter in ("\x00", ",", ";", "\t", "|"):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [column(cell) for cell in cells]
            # A line split at the wrong delimiter is no header, even if it respells to a column.
            is_split = not any(mark in cell for cell in cells[:1] for mark in ",;\t|")
            if not set(map(spelling, names)).isdisjoint(columns) and (is_split or cells[1:]):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise BadInput(f"two columns are named {twice[0]}")
                return number + 1, delimiter, names
    usual = " or ".join(dict.fromkeys([columns[0], columns[-1]]))
    raise NoHeader(f"expected JSON Lines, or CSV with a column named {usual}")
