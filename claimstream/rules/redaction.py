"""Takes erased documents' words out of stored verdicts, reports, dossiers and messages.

It works on JSON, and knows each record by its fields, since records are nested in many kinds of
value and may have been written by any earlier release.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from claimstream.identity import fact_check_document_id

ERASED = "[erased]"
EXPLANATION = "This quoted a document that has since been erased."

Record = dict[str, Any]

_PROSE = ("explanation", "summary", "compared_with", "note")
"""The fields whose sentences may name a document or a rating, in quotation marks."""
_BLANK_QUOTE: Record = {
    "title": ERASED,
    "quote": ERASED,
    "url": None,
    "published_at": None,
    "credit": None,
    "group": None,
    "says": None,
    "working": None,
    "series": [],
}
_NO_JOINT_READINGS: Record = {"together": None, "second_opinion": None, "parts": []}


@dataclass(frozen=True)
class Erased:
    """What is to be taken out."""

    ids: frozenset[str]
    """The documents' ids, as they are stored."""
    names: frozenset[str] = frozenset()
    """Their titles and ratings."""
    urls: frozenset[str] = frozenset()
    wordings: frozenset[str] = frozenset()
    """Erased claims, which a review of their other wordings may name."""


def redacted(value: Any, erased: Erased) -> Any:
    """Return the value without the documents' words.

    A quote leaves a blank with its document's id and its stance, so that the next revision can say
    why the verdict changed. Passages, ratings and a story's reports leave nothing.
    """
    # A quote of an older edition has the title that the document had then.
    names = {
        record.get(field)
        for record in _records(value)
        if _is_of(record, erased)
        for field in ("title", "rating")
    }
    return _redacted(value, replace(erased, names=erased.names.union(filter(None, names))))


def document_ids(value: Any) -> set[str]:
    """Return every id under which a document that the value quotes may be stored."""
    named = {
        name
        for record in _records(value)
        if isinstance(name := record.get("document_id") or record.get("fact_check_id"), str)
    }
    return named | set(map(fact_check_document_id, named))


def _records(value: Any) -> Iterator[Record]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _records(item)


def _is_of(record: Any, erased: Erased) -> bool:
    if not isinstance(record, dict):
        return False
    if "independent_sources" in record and "text" in record and record.get("evidence"):
        return _is_of(record["evidence"][0], erased)  # An omission is in its first quote's words.
    if "fact_check_id" in record:
        return fact_check_document_id(record["fact_check_id"]) in erased.ids
    return record.get("document_id") in erased.ids


def _redacted(value: Any, erased: Erased) -> Any:
    if isinstance(value, list):
        return [_redacted(item, erased) for item in value if not _is_of(item, erased)]
    if not isinstance(value, dict):
        return value
    record = {name: _field(name, item, erased) for name, item in value.items()}
    if isinstance(value.get("evidence"), list):
        record |= _finding(value, erased)
    elif "cause" in value:
        record["sources"] = [_quote(quote, erased, None) for quote in value.get("sources", [])]
    elif "readings" in value:
        if len(record["readings"]) < len(value["readings"]):
            record |= _NO_JOINT_READINGS
        if value.get("table") and _is_of(value["table"]["evidence"], erased):
            record["table"] = None
    return record


def _field(name: str, value: Any, erased: Erased) -> Any:
    if name in _PROSE:
        return _unnamed(value, erased)
    if name == "urls":
        return [url for url in value if url not in erased.urls]
    if name == "query" and value in erased.names:
        return ERASED
    if name == "wording" and isinstance(value, str) and value in erased.wordings:
        return ERASED
    return _redacted(value, erased)


def _finding(finding: Record, erased: Erased) -> Record:
    """Return the fields to replace in a verdict, a sentence's verdict or a story's fact."""
    rated = {(match["fact_check_id"], match["claim"]) for match in finding.get("fact_checks", [])}
    # A rating that flagged a review may be quoted without being among the fact-checks.
    unlisted = None if finding.get("review") else False
    quotes = finding["evidence"]
    kept = [
        _quote(quote, erased, (quote["document_id"], quote["quote"]) in rated or unlisted)
        for quote in quotes
    ]
    fields: Record = {"evidence": kept}
    if any(
        old != new and old["stance"] == "refutes" for old, new in zip(quotes, kept, strict=True)
    ):
        fields["correction"] = None
    if kept != quotes and "explanation" in finding and not finding.get("review"):
        fields["explanation"] = EXPLANATION
    return fields


def _quote(quote: Record, erased: Erased, is_rating: bool | None) -> Record:
    """Blank the quote if it is erased. `is_rating` is None where it may or may not be one."""
    as_text = quote["document_id"] in erased.ids
    as_rating = fact_check_document_id(quote["document_id"]) in erased.ids
    is_erased = as_text or as_rating if is_rating is None else as_rating if is_rating else as_text
    return quote | _BLANK_QUOTE if is_erased else quote


def _unnamed(prose: Any, erased: Erased) -> Any:
    if isinstance(prose, list):
        return [_unnamed(item, erased) for item in prose]
    for name in erased.names:
        prose = prose.replace(f"“{name}”", ERASED)
    return prose
