"""The regression set of traps, through the commands."""

import json

from tests.support.traps import CLAIMS, FACT_CHECKS, SOURCES, ingest_evidence, is_right

KNOWN_FAILURES: set[str] = set()
"""The claims of traps that are known to get a wrong verdict. Any other wrong one fails the test."""


def test_only_the_known_traps_fail_and_each_quote_is_literal(installation):
    traps = CLAIMS
    (installation.folder / "claims.jsonl").write_text("\n".join(map(json.dumps, traps)))
    installation.serve()
    ingest_evidence(installation)
    verdicts = installation.json("check", "--batch", "claims.jsonl", patience=900)
    results = list(zip(traps, verdicts, strict=True))

    wrong = {
        trap["claim"]: (trap["expected"], verdict["verdict"], verdict["explanation"])
        for trap, verdict in results
        if not is_right(trap["expected"], verdict)
    }
    assert len(traps) >= 100
    assert {claim: why for claim, why in wrong.items() if claim not in KNOWN_FAILURES} == {}

    texts = [row["text"] for row in SOURCES] + [row["claim"] for row in FACT_CHECKS]
    quotes = [item["quote"] for verdict in verdicts for item in verdict["evidence"]]
    assert [quote for quote in quotes if not any(quote in text for text in texts)] == []
