"""Reads fact-checks from schema.org ClaimReview and from rows, however irregular."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import ijson
from pydantic import ValidationError

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.identity import digest, fact_check_document_id, page_key
from claimstream.ingestors.pages.markup import as_title, html_to_text, web_link
from claimstream.ingestors.rows import records
from claimstream.ingestors.rows.records import Fields, Row
from claimstream.schemas.documents import Document, Entry, FactCheck
from claimstream.schemas.fields import describe
from claimstream.text.dates import stated_date

PROPERTIES = frozenset(
    {"claimReviewed", "reviewRating", "alternateName", "name", "text", "description", "headline"}
)
"""The schema.org properties that `fact_checks` reads."""

# What exports call each column, best first, in lower case and without punctuation or numbering.
COLUMNS = {
    "claim": ("claim", "claimreviewed", "claimreviewedtext", "claimtext", "statement", "text"),
    "rating": (
        "rating", "reviewratingalternatename", "ratingalternatename", "textualrating", "verdict",
        "ruling", "ratingtext", "ratingname", "ratinglabel", "truthrating", "alternatename",
        "reviewratingname", "reviewrating", "veracity", "label", "conclusion",
    ),
    "title": ("title", "reviewtitle", "headline"),
    "url": ("url", "reviewurl", "factcheckurl", "articleurl", "link", "sourceurl"),
    "date": ("date", "datepublished", "reviewdate", "reviewpublicationdate", "publishedat"),
}  # fmt: skip
_NOT_IN_A_NAME = re.compile(r"^(?:(?:claims|item|claim_?review|fact_?check)[\W\d_]+)+|[\W\d_]")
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
    """Return a ClaimReview's claims, each with its rating in words.

    Numeric ratings are not read, because each publisher has its own scale.
    """
    rating = _words(item.get("reviewRating"), "alternateName", "name") or None
    claims = _as_list(item.get("claimReviewed"))
    worded = (_words(claim, "text", "name", "headline", "description") for claim in claims)
    return [FactCheck(claim=claim, rating=rating) for claim in worded if claim]


def unrated(documents: Iterable[Document]) -> int:
    """Count the fact-checks without a rating, which can be matched but decide nothing."""
    return sum(document.shelf == "fact_checks" and not document.rating for document in documents)


def of_entry(entry: Entry) -> list[Document]:
    """The fact-checks that a page carries."""
    about = entry.title, entry.url, entry.published_at
    found = [_row("", None, check.claim, check.rating, *about) for check in entry.fact_checks]
    return [row.value for row in found if row.value]


def is_data_feed(opening: str) -> bool:
    return bool(_DATA_FEED.search(opening))


def read_data_feed(file: IO[bytes] | io.BufferedIOBase) -> Iterator[Row[Document]]:
    """Stream a DataFeed's fact-checks by element, as the public feed is hundreds of megabytes."""
    number = 0
    try:
        for number, element in enumerate(ijson.items(file, "dataFeedElement.item"), start=1):
            yield from _rows(f"element {number}", element)
    except (ijson.JSONError, OSError, EOFError, UnicodeError) as error:
        cause = str(error).partition("\n")[0]
        yield Row(f"after element {number}", problem=f"not valid JSON ({cause})")


def read_table(text: str) -> Iterator[Row[Document]]:
    """Yield the fact-checks in JSON or CSV, vouched for unless it is a DataFeed.

    A table is the operator's own choice of ratings. A DataFeed gathers whatever anyone publishes.
    """
    vouched = not is_data_feed(text)
    for row in _table_rows(text):
        if row.value:
            row.value.vouched = vouched
        yield row


def columns_in(text: str) -> set[str]:
    """Return the names of the columns that any row fills, spelled as in COLUMNS."""
    return set(map(_column, {name for row in _records(text) for name in row.value or ()}))


def _table_rows(text: str) -> Iterator[Row[Document]]:
    """A row may be a ClaimReview, hold some, or be flat."""
    for row in _records(text):
        if row.value is None:
            yield Row(row.place, problem=row.problem)
            continue
        nested, flat = list(_rows(row.place, row.value)), _flat(row.place, row.value)
        # A flattened ClaimReview has `claimReviewed` too, with its rating under another name.
        is_flattened = _is_rated(flat) and not any(map(_is_rated, nested))
        yield from [flat] if is_flattened or not nested else nested


def _records(text: str) -> list[Row[Fields]]:
    return records.read(text, COLUMNS["claim"], dict, keep_names=True, spelling=_column)


def _is_rated(row: Row[Document]) -> bool:
    return bool(row.value and row.value.rating)


def _column(name: str) -> str:
    """Normalise a column's name, so that the spellings of different exports compare equal.

    "textualRating", "Textual rating" and "claimReview/0/textualRating" all give one name.
    """
    return _NOT_IN_A_NAME.sub("", records.column(name))


def _rows(place: str, value: Any) -> Iterator[Row[Document]]:
    credit = None
    for item in objects_in(value):
        credit = _credit(item) or credit
        title = _plain(item.get("name") or item.get("headline"))
        url, day = web_link(item.get("url"), None), stated_date(item.get("datePublished"))
        for check in fact_checks(item):
            yield _row(place, None, check.claim, check.rating, title, url, day, credit)
        # Google's Fact Check API gives a claim, and under it each publisher's fact-check.
        for claim_review in _as_list(item.get("claimReview")):
            if (
                isinstance(claim_review, dict)
                and "text" in item
                and "claimReviewed" not in claim_review
            ):
                yield _flat(place, claim_review | {"claim": item["text"]})


def _credit(item: Fields) -> str | None:
    """Return the attribution for markup that is published under a licence."""
    licence = _words(item.get("sdLicense"), "url", "name")
    publisher = _words(item.get("sdPublisher"), "name") or "its publisher"
    return f"Compiled by {publisher}, and licensed under {licence}" if licence else None


def _flat(place: str, given: Fields) -> Row[Document]:
    named: Fields = {}
    for name, value in given.items():
        if value not in (None, ""):
            named.setdefault(_column(name), value)
    fields = {
        field: named[name]
        for field, names in COLUMNS.items()
        for name in reversed(names)
        if name in named
    }
    own_id = next((value for name, value in given.items() if records.column(name) == "id"), None)
    ratings = (named[name] for name in COLUMNS["rating"] if name in named)
    in_words = (rating for rating in ratings if isinstance(rating, str) and not rating.isdecimal())
    claim, rating = fields.get("claim"), next(in_words, fields.get("rating"))
    if not isinstance(claim, str) or not claim.strip():
        return Row(place, problem="claim is missing")
    # A spreadsheet turns the rating "false" into a boolean.
    rating = (
        json.dumps(rating) if isinstance(rating, bool | int | float) else _plain(rating) or None
    )
    title, url = _plain(fields.get("title")), web_link(fields.get("url"), None)
    try:
        day = records.date_in(fields, "date")
    except ValueError as error:
        return Row(place, problem=str(error))
    return _row(place, own_id, claim, rating, title, url, day)


def _row(place: str, *fields: Any) -> Row[Document]:
    try:
        return Row(place, value=_document(*fields))
    except ValidationError as error:
        return Row(place, problem=describe(error.errors()).replace("text", "claim", 1))
    except BadInput as error:
        return Row(place, problem=str(error))


def _document(
    own_id: Any,
    claim: str,
    rating: str | None,
    title: str,
    url: str | None,
    day: Any,
    credit: str | None = None,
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
        credit=credit,
    )


def _words(value: Any, *names: str) -> str:
    """Return the first text in a string, a list, or an object's properties called `names`."""
    for version in _as_list(value):
        options = [version.get(name) for name in names] if isinstance(version, dict) else []
        for option in (part for wording in [*options, version] for part in _as_list(wording)):
            if words := _plain(option.get("@value") if isinstance(option, dict) else option):
                return words
    return ""


def _plain(value: Any) -> str:
    if not isinstance(value, str):
        return ""
    return as_title(html_to_text(value) if re.search(r"&#?\w+;|</\w+>", value) else value)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
