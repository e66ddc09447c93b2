"""The regression set of traps, through the commands."""

import json

from tests.support.traps import CLAIMS, FACT_CHECKS, SOURCES, ingest_evidence, is_right

ALTERATIONS = {
    "changed number",
    "changed name",
    "negation",
    "other year",
    "other place",
    "namesake",
}


def test_nine_traps_in_ten_are_passed_and_no_altered_claim_inherits(installation):
    traps = CLAIMS
    (installation.folder / "claims.jsonl").write_text("\n".join(map(json.dumps, traps)))
    installation.serve()
    ingest_evidence(installation)
    verdicts = installation.json("check", "--batch", "claims.jsonl", patience=900)
    results = list(zip(traps, verdicts, strict=True))

    wrong = [
        (trap, verdict) for trap, verdict in results if not is_right(trap["expected"], verdict)
    ]
    print(f"{len(traps) - len(wrong)} of {len(traps)} right")
    for trap, verdict in wrong:
        print(trap["expected"], "|", trap["claim"], "|", verdict["verdict"], verdict["explanation"])
    assert len(traps) >= 100
    assert len(wrong) <= len(traps) / 10

    originals = {(t["scene"], v["verdict"]) for t, v in results if t["kind"] == "original"}
    inherited = [
        trap["claim"]
        for trap, verdict in wrong
        if trap["kind"] in ALTERATIONS | {"swapped roles"}
        and (trap["scene"], verdict["verdict"]) in originals
    ]
    assert inherited == []

    texts = [row["text"] for row in SOURCES] + [row["claim"] for row in FACT_CHECKS]
    quotes = [item["quote"] for verdict in verdicts for item in verdict["evidence"]]
    assert [quote for quote in quotes if not any(quote in text for text in texts)] == []
