"""Verdicts in other programs' formats. Outside text stays text in each."""

import csv
import io
import json
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import lxml.etree
from lxml.builder import ElementMaker

from claimstream.ingestors.pages.markup import xml_safe
from claimstream.schemas.desk import Sighted
from claimstream.schemas.fields import is_web_url
from claimstream.schemas.verdicts import Label, Verdict
from claimstream.settings import DEFAULT_URL, Settings

Name = Literal["jsonl", "csv", "claimreview"]

_COLUMNS = (
    "claim_id", "revision", "claim", "claim_date", "verdict", "confidence", "status",
    "explanation", "independent_sources", "checked_at", "quote", "url",
)  # fmt: skip
RATINGS: dict[Label, tuple[str, int]] = {
    "supported": ("True", 3),
    "mixed": ("Mixed", 2),
    "refuted": ("False", 1),
    "unverified": ("Unproven", -1),
}

FOLDER = "verification/reviews"

_LABELS: dict[Label, str] = {
    "supported": "supported",
    "refuted": "refuted",
    "mixed": "conflicting",
    "unverified": "insufficient",
}

ATOM = "http://www.w3.org/2005/Atom"

_E = ElementMaker(namespace=ATOM, nsmap={None: ATOM})


class Desk(NamedTuple):
    """Who publishes the verdicts, and where their pages are."""

    name: str
    url: str

    @classmethod
    def of(cls, settings: Settings, usual_url: str = DEFAULT_URL) -> "Desk":
        return cls(settings.desk_name, settings.desk_url or usual_url)

    def page(self, verdict: Verdict) -> str:
        return f"{self.url.rstrip('/')}/#/claims/{verdict.claim_id}"


class Format(NamedTuple):
    media_type: str
    suffix: str
    row: Callable[[Verdict, Desk], str | None]
    """Writes one verdict, or returns None if the format leaves it out."""
    opening: str = ""
    between: str = ""
    closing: str = ""


async def written(
    name: Name, pages: AsyncIterable[Sequence[Verdict]], desk: Desk
) -> AsyncIterator[str]:
    """Yield the export in pieces, so that it is never held whole in memory."""
    form, before = FORMATS[name], ""
    yield form.opening
    async for page in pages:
        if rows := [row for verdict in page if (row := form.row(verdict, desk))]:
            yield before + form.between.join(rows)
            before = form.between
    yield form.closing


def _json_line(verdict: Verdict, desk: Desk) -> str:
    return json.dumps(verdict.model_dump(mode="json")) + "\n"


def _csv_row(verdict: Verdict, desk: Desk) -> str:
    best = next((item for item in verdict.evidence if item.stance != "neutral"), None)
    quoted = {"quote": best and best.quote, "url": best and best.url}
    fields = verdict.model_dump(mode="json", include=set(_COLUMNS)) | quoted
    return _csv_line(_inert(fields[column]) for column in _COLUMNS)


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()


def as_claim_review(verdict: Verdict, desk: Desk, places: Sequence[Sighted] = ()) -> str | None:
    """Return ClaimReview JSON, or None without an editor's review: it is the publisher's word."""
    if verdict.review is None:
        return None
    # The JSON is pasted into a <script> element, which "</script>" in a claim would end.
    return json.dumps(_claim_review(verdict, desk, places), indent=2).replace("<", "\\u003c")


FORMATS: dict[Name, Format] = {
    "jsonl": Format("application/x-ndjson", "jsonl", _json_line),
    # Without a byte-order mark, Excel misreads UTF-8.
    "csv": Format("text/csv", "csv", _csv_row, opening="\ufeff" + _csv_line(_COLUMNS)),
    "claimreview": Format("application/ld+json", "json", as_claim_review, "[", ",\n", "]\n"),
}


def _inert(cell: object) -> object:
    """Put a quote before a cell that starts like a formula, which a spreadsheet would run."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if formula else cell


def _claim_review(verdict: Verdict, desk: Desk, places: Sequence[Sighted]) -> dict[str, object]:
    assert verdict.review is not None
    name, value = RATINGS[verdict.verdict]
    scale = {"ratingValue": value, "worstRating": 1, "bestRating": 3} if value > 0 else {}
    dated = {"datePublished": verdict.claim_date.isoformat()} if verdict.claim_date else {}
    cited = [item.url for item in verdict.evidence if item.stance != "neutral"]
    claim: dict[str, object] = {"@type": "Claim", **dated}
    if seen := [{"@type": "CreativeWork", "url": place.url} for place in places if place.url]:
        claim["appearance"] = seen
    if speaker := next((place.speaker for place in places if place.speaker), None):
        claim["author"] = {"@type": "Person", "name": speaker}
    return {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "url": desk.page(verdict),
        "datePublished": verdict.review.reviewed_at.date().isoformat(),
        "author": {"@type": "Organization", "name": desk.name, "url": desk.url},
        "claimReviewed": verdict.claim,
        "itemReviewed": claim,
        "reviewRating": {"@type": "Rating", "alternateName": name, **scale},
        "reviewBody": verdict.review.note,
        "citation": [url for url in dict.fromkeys(cited) if url and is_web_url(url)],
    }


def training_files(reviewed: Sequence[Verdict]) -> dict[str, str]:
    """Return each file's text by its name. The corpus is what was quoted when editors decided."""
    claims = [
        verdict.model_dump(mode="json", include={"claim", "claim_date"})
        | {"id": verdict.claim_id, "label": _LABELS[verdict.verdict]}
        for verdict in reviewed
    ]
    corpus = {
        item.quote: item.model_dump(mode="json", include={"title", "url", "published_at"})
        | {"text": item.quote}
        for verdict in reviewed
        for item in verdict.evidence
        # A rated claim is not a source's own statement.
        if all(match.fact_check_id != item.document_id for match in verdict.fact_checks)
    }
    tables = {"train.jsonl": claims, "corpus.jsonl": list(corpus.values())}
    return {name: "".join(json.dumps(row) + "\n" for row in rows) for name, rows in tables.items()}


def as_atom(revisions: Sequence[Verdict], desk: Desk, installation: str) -> bytes:
    updated = max((verdict.checked_at for verdict in revisions), default=datetime.now(UTC))
    latest = {verdict.claim_id: verdict for verdict in sorted(revisions, key=lambda v: v.revision)}
    feed = _E.feed(
        _E.id(f"urn:claimstream:{installation}"),
        _E.title(xml_safe(f"{desk.name}: verdicts")),
        _E.author(_E.name(xml_safe(desk.name))),
        _E.link(href=desk.url),
        _E.updated(updated.isoformat()),
        *(_entry(verdict, latest[verdict.claim_id], desk, installation) for verdict in revisions),
    )
    return bytes(lxml.etree.tostring(feed, encoding="utf-8", xml_declaration=True))


def _entry(verdict: Verdict, latest: Verdict, desk: Desk, installation: str) -> Any:
    """Write a revision with those of its quotes that the claim's `latest` one still has."""
    standing = {(item.document_id, item.quote) for item in latest.evidence}
    deciding = [item for item in verdict.evidence if item.stance != "neutral"]
    quoted = [item for item in deciding if (item.document_id, item.quote) in standing]
    lines = [verdict.change.summary] if verdict.change else []
    # The models' explanation may have a source's words in it.
    if verdict.review or quoted == deciding:
        lines.append(verdict.explanation)
    lines += [f"“{item.quote}” {item.url or ''}" for item in quoted]
    return _E.entry(
        # Each revision has its own id, or a feed reader would never show the change.
        _E.id(f"urn:claimstream:{installation}:{verdict.claim_id}:{verdict.revision}"),
        _E.title(xml_safe(f"{verdict.verdict.capitalize()}: {verdict.claim}"), type="text"),
        _E.link(href=desk.page(verdict)),
        _E.updated(verdict.checked_at.isoformat()),
        _E.category(term=verdict.verdict),
        _E.content(xml_safe("\n\n".join(lines)), type="text"),
    )
