"""Editors' reviews, as a labelled set that `train` reads."""

import json
from collections.abc import Sequence

from claimstream.schemas.verdicts import Label, Verdict

FOLDER = "verification/reviews"

_LABELS: dict[Label, str] = {
    "supported": "supported",
    "refuted": "refuted",
    "mixed": "conflicting",
    "unverified": "insufficient",
}


def files(reviewed: Sequence[Verdict]) -> dict[str, str]:
    """By name. The corpus is what had been quoted when the editor decided."""
    claims = [
        one.model_dump(mode="json", include={"claim", "claim_date"})
        | {"id": one.claim_id, "label": _LABELS[one.verdict]}
        for one in reviewed
    ]
    corpus = {
        item.quote: item.model_dump(mode="json", include={"title", "url", "published_at"})
        | {"text": item.quote}
        for one in reviewed
        for item in one.evidence
        # A rated claim is not a source's own statement.
        if all(match.fact_check_id != item.document_id for match in one.fact_checks)
    }
    tables = {"train.jsonl": claims, "corpus.jsonl": list(corpus.values())}
    return {name: "".join(json.dumps(row) + "\n" for row in rows) for name, rows in tables.items()}
