"""The regression set of traps, through the commands."""

import json
import re
import tomllib
from pathlib import Path

SCENES = tomllib.loads(Path(__file__).with_name("traps.toml").read_text())["scene"]
ALTERATIONS = {
    "changed number",
    "changed name",
    "negation",
    "other year",
    "other place",
    "namesake",
}


def rows(key, *names):
    """Each line of that kind, as a dict that also holds its scene's number."""
    lines = [(n, line) for n, scene in enumerate(SCENES) for line in scene.get(key, [])]
    return [
        dict(zip(names, map(str.strip, line.split("|")), strict=True), id=str(number), scene=scene)
        for number, (scene, line) in enumerate(lines)
    ]


def is_right(expected, verdict):
    labels, _, sources = expected.partition(" by ")
    counted = not sources or int(sources) == verdict["independent_sources"]
    return verdict["verdict"] in re.split(" or ", labels) and counted


def test_nine_traps_in_ten_are_passed_and_no_altered_claim_inherits(installation):
    traps = rows("claims", "kind", "expected", "claim")
    sources = rows("sources", "host", "title", "text")
    files = {
        "sources": [row | {"url": f"https://{row['host']}/{row['id']}"} for row in sources],
        "fact-checks": rows("fact_checks", "claim", "rating"),
        "claims": traps,
    }
    for name, content in files.items():
        (installation.folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, content)))
    installation.serve()
    installation.json("ingest", "sources.jsonl")
    installation.json("ingest", "--fact-checks", "fact-checks.jsonl")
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

    texts = [row["text"] for row in sources] + [row["claim"] for row in files["fact-checks"]]
    quotes = [item["quote"] for verdict in verdicts for item in verdict["evidence"]]
    assert [quote for quote in quotes if not any(quote in text for text in texts)] == []
