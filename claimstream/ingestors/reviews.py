"""Reads fact-checks from schema.org ClaimReview and from rows, however irregular."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import ijson
from pydantic import ValidationError

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.identity import digest, fact_check_document_id, page_key
from claimstream.ingestors import rows
from claimstream.ingestors.markup import as_title, html_to_text, web_link
from claimstream.ingestors.rows import Fields, Row
from claimstream.schemas.documents import Document, Entry, FactCheck
from claimstream.schemas.fields import describe
from claimstream.text.dates import stated_date

_DATA_FEED = re.compile(r'"dataFeedElement"\s*:\s*\[')


def objects_in(value: Any) -> Iterator[Fields]:
    """Every object in some JSON, however deeply it is nested."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)


def fact_checks(item: Fields) -> list[FactCheck]:
    """Numeric ratings are not read, because each publisher has its own scale."""
    rating = next(iter(_as_list(item.get("reviewRating"))), None)
    words = (
        rating.get("alternateName") or rating.get("name") if isinstance(rating, dict) else rating
    )
    return [
        FactCheck(claim=claim, rating=_plain(words) or None)
        for claim in map(_plain, _as_list(item.get("claimReviewed")))
        if claim
    ]


def of_entry(entry: Entry) -> list[Document]:
    """The fact-checks that a page carries."""
    about = entry.title, entry.url, entry.published_at
    found = [_row("", None, one.claim, one.rating, *about) for one in entry.fact_checks]
    return [row.value for row in found if row.value]


def is_data_feed(opening: str) -> bool:
    return bool(_DATA_FEED.search(opening))


def read_data_feed(file: io.BufferedIOBase) -> Iterator[Row[Document]]:
    """One element at a time, since the public feed is hundreds of megabytes."""
    number = 0
    try:
        for number, element in enumerate(ijson.items(file, "dataFeedElement.item"), start=1):
            yield from _rows(f"element {number}", element)
    except (ijson.JSONError, OSError, EOFError, UnicodeError) as error:
        cause = str(error).partition("\n")[0]
        yield Row(f"after element {number}", problem=f"not valid JSON ({cause})")


def read_table(text: str) -> Iterator[Row[Document]]:
    """Rows that are ClaimReview, that hold some, or that are flat."""
    for row in rows.read(text, ("claim",), dict, keep_names=True):
        if row.value is None:
            yield Row(row.place, problem=row.problem)
        else:
            yield from list(_rows(row.place, row.value)) or [_flat(row.place, row.value)]


def _rows(place: str, value: Any) -> Iterator[Row[Document]]:
    for item in objects_in(value):
        title = _plain(item.get("name") or item.get("headline"))
        url, day = web_link(item.get("url"), None), stated_date(item.get("datePublished"))
        for one in fact_checks(item):
            yield _row(place, None, one.claim, one.rating, title, url, day)


def _flat(place: str, fields: Fields) -> Row[Document]:
    fields = {rows.column(name): value for name, value in fields.items()}
    claim, rating = fields.get("claim"), fields.get("rating")
    if not isinstance(claim, str) or not claim.strip():
        return Row(place, problem="claim is missing")
    # A spreadsheet turns the rating "false" into a boolean.
    rating = (
        json.dumps(rating) if isinstance(rating, bool | int | float) else _plain(rating) or None
    )
    title, url = _plain(fields.get("title")), web_link(fields.get("url"), None)
    try:
        day = rows.date_in(fields, "date")
    except ValueError as error:
        return Row(place, problem=str(error))
    return _row(place, fields.get("id"), claim, rating, title, url, day)


def _row(place: str, *fields: Any) -> Row[Document]:
    try:
        return Row(place, value=_document(*fields))
    except ValidationError as error:
        return Row(place, problem=describe(error.errors()).replace("text", "claim", 1))
    except BadInput as error:
        return Row(place, problem=str(error))


def _document(
    own_id: Any, claim: str, rating: str | None, title: str, url: str | None, day: Any
) -> Document:
    if len(claim) > limits.FACT_CHECK_CHARACTERS:
        raise BadInput(f"claim is longer than {limits.FACT_CHECK_CHARACTERS:,} characters")
    own_id = digest("review", page_key(url), claim) if own_id is None else str(own_id)
    return Document(
        id=fact_check_document_id(own_id),
        shelf="fact_checks",
        text=claim,
        rating=rating,
        title=title,
        url=url,
        published_at=day,
    )


def _plain(value: Any) -> str:
    if not isinstance(value, str):
        return ""
    return as_title(html_to_text(value) if re.search(r"&#?\w+;|</\w+>", value) else value)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
