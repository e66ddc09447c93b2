"""The regression set of traps."""

import json
import re
import tomllib

from tests.support.site import ROOT

SCENES = tomllib.loads((ROOT / "tests" / "acceptance" / "traps.toml").read_text())["scene"]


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


CLAIMS = rows("claims", "kind", "expected", "claim")
SOURCES = [
    row | {"url": f"https://{row['host']}/{row['id']}"}
    for row in rows("sources", "host", "title", "text")
]
FACT_CHECKS = rows("fact_checks", "claim", "rating")


def ingest_evidence(installation):
    for content, flags in ((SOURCES, []), (FACT_CHECKS, ["--fact-checks"])):
        (installation.folder / "rows.jsonl").write_text("\n".join(map(json.dumps, content)))
        installation.json("ingest", *flags, "rows.jsonl")
