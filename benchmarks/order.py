"""Does it matter whether the claims or the evidence came first? Takes a data folder."""

import sys
from pathlib import Path
from typing import Any

from benchmarks.harness import HOUR, Row, installation, read_rows, report, write_rows

CLAIMS = 200
UNRELATED = 1000


def verdicts(memory: Any) -> dict[str, Row]:
    return {verdict["claim_id"]: verdict for verdict in memory.json("verdicts", patience=HOUR)}


def main(data: Path) -> None:
    corpus = data / "verification/fever/corpus.jsonl"
    claims = read_rows(data / "verification/fever/dev.jsonl")[:CLAIMS]
    unrelated = read_rows(data / "verification/climate_fever/corpus.jsonl")[:UNRELATED]
    with installation() as memory:
        memory.json("check", "--batch", write_rows(memory.folder, "claims", claims), patience=HOUR)
        memory.json("ingest", corpus, patience=HOUR)
        late = verdicts(memory)
        memory.json("ingest", write_rows(memory.folder, "unrelated", unrelated), patience=HOUR)
        afterwards = verdicts(memory)
    with installation() as memory:
        memory.json("ingest", corpus, patience=HOUR)
        memory.json("check", "--batch", write_rows(memory.folder, "claims", claims), patience=HOUR)
        early = verdicts(memory)
    report(
        claims=len(early),
        agreeing=sum(late[key]["verdict"] == verdict["verdict"] for key, verdict in early.items()),
        decided=sum(verdict["verdict"] != "unverified" for verdict in late.values()),
        revised_by_unrelated=sum(
            late[key]["revision"] != afterwards[key]["revision"] for key in late
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
