"""Verdicts in other programs' formats. Outside text stays text in each."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from claimstream.schemas.fields import is_web_url
from claimstream.schemas.verdicts import Label, Verdict

Name = Literal["jsonl", "csv", "claimreview"]

_COLUMNS = (
    "claim_id", "revision", "claim", "claim_date", "verdict", "confidence", "status",
    "explanation", "independent_sources", "checked_at", "quote", "url",
)  # fmt: skip
_RATINGS: dict[Label, tuple[str, int]] = {
    "supported": ("True", 3),
    "mixed": ("Mixed", 2),
    "refuted": ("False", 1),
    "unverified": ("Unproven", -1),
}


class Desk(NamedTuple):
    """Who publishes the verdicts, and where their pages are."""

    name: str
    url: str

    def page(self, verdict: Verdict) -> str:
        return f"{self.url.rstrip('/')}/#/claims/{verdict.claim_id}"


class Format(NamedTuple):
    media_type: str
    suffix: str
    write: Callable[[Sequence[Verdict], Desk], str]


def as_json_lines(verdicts: Sequence[Verdict], desk: Desk) -> str:
    return "".join(json.dumps(one.model_dump(mode="json")) + "\n" for one in verdicts)


def as_csv(verdicts: Sequence[Verdict], desk: Desk) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for one in verdicts:
        best = next((item for item in one.evidence if item.stance != "neutral"), None)
        fields = one.model_dump(mode="json") | {
            "quote": best and best.quote,
            "url": best and best.url,
        }
        writer.writerow(_inert(fields[column]) for column in _COLUMNS)
    return "\ufeff" + out.getvalue()


def as_claim_reviews(verdicts: Sequence[Verdict], desk: Desk) -> str:
    """Only what an editor has reviewed, since a ClaimReview is a publisher's own word."""
    reviews = [_claim_review(one, desk) for one in verdicts if one.review]
    # It is pasted into a <script> element, which "</script>" in a claim would end.
    return json.dumps(reviews, indent=2).replace("<", "\\u003c") + "\n"


FORMATS: dict[Name, Format] = {
    "jsonl": Format("application/x-ndjson", "jsonl", as_json_lines),
    "csv": Format("text/csv", "csv", as_csv),
    "claimreview": Format("application/ld+json", "json", as_claim_reviews),
}


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if formula else cell


def _claim_review(verdict: Verdict, desk: Desk) -> dict[str, object]:
    assert verdict.review is not None
    name, value = _RATINGS[verdict.verdict]
    scale = {"ratingValue": value, "worstRating": 1, "bestRating": 3} if value > 0 else {}
    dated = {"datePublished": verdict.claim_date.isoformat()} if verdict.claim_date else {}
    cited = [one.url for one in verdict.evidence if one.stance != "neutral"]
    return {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "url": desk.page(verdict),
        "datePublished": verdict.review.reviewed_at.date().isoformat(),
        "author": {"@type": "Organization", "name": desk.name, "url": desk.url},
        "claimReviewed": verdict.claim,
        "itemReviewed": {"@type": "Claim", **dated},
        "reviewRating": {"@type": "Rating", "alternateName": name, **scale},
        "reviewBody": verdict.review.note,
        "citation": [url for url in dict.fromkeys(cited) if url and is_web_url(url)],
    }
