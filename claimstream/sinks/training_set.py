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
