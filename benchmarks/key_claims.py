"""Which claims are picked from transcripts and from real pages. Takes a data folder.

Each page's claims are printed, to be read.
"""

import sys
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.harness import Row, check_article, installation, read_rows, report


def transcripts(client: Any, rows: list[Row]) -> None:
    covered, shares, named = [], [], []
    for row in rows:
        claims = check_article(client, row)["claims"]
        covered += [
            any(claim["start"] < span["end"] and span["start"] < claim["end"] for claim in claims)
            for span in row["checked"]
        ]
        shares.append(sum(claim["end"] - claim["start"] for claim in claims) / len(row["text"]))
        named += [bool(claim["speaker"]) for claim in claims]
    report(
        covered=round(fmean(covered), 3),
        largest_share_of_text=round(max(shares), 3),
        with_speaker=round(fmean(named), 3),
    )


def pages(memory: Any, client: Any, index: Path) -> None:
    for row in read_rows(index):
        (page,) = memory.json("read", index.with_name(row["file"]))
        found = check_article(client, page | {"url": row["url"]})
        claims = [
            {key: claim[key] for key in ("claim", "context", "speaker")}
            for claim in found["claims"]
        ]
        report(url=row["url"], not_checked=found["not_checked"], claims=claims)


def main(data: Path) -> None:
    with installation() as memory:
        client = memory.serve().client
        transcripts(client, read_rows(data / "transcripts/dev.jsonl"))
        pages(memory, client, data / "web/pages/gold.jsonl")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
