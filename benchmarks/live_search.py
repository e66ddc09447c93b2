"""Does live search, from an empty memory, do as well as ingesting the evidence first?

Takes a data folder, and optionally a split, a number of claims, and "live" to skip the comparison.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.harness import HOUR, Row, installation, read_rows, report, write_rows
from tests.support.mediawiki import Wiki
from tests.support.site import serving

_VERDICTS = {"insufficient": "unverified", "conflicting": "mixed"}


def check(memory: Any, claims: list[Row]) -> list[Row]:
    batch = write_rows(memory.folder, "claims", claims)
    return list(memory.json("check", "--batch", batch, patience=HOUR))


def accuracy(claims: list[Row], verdicts: list[Row]) -> float:
    labels = [_VERDICTS.get(claim["label"], claim["label"]) for claim in claims]
    right = [label == verdict["verdict"] for label, verdict in zip(labels, verdicts, strict=True)]
    return sum(right) / len(right)


def main(data: Path, split: str = "dev", count: str = "200", only: str = "") -> None:
    corpus = data / "verification/fever/corpus.jsonl"
    claims = read_rows(data / f"verification/fever/{split}.jsonl")[: int(count)]
    pages: defaultdict[str, str] = defaultdict(str)
    for row in read_rows(corpus):
        pages[row["title"]] += row["text"] + " "
    with serving() as site:
        wiki = Wiki(site, pages)
        with installation(
            LIVE_SEARCH="on", WIKIPEDIA_URL=wiki.url, WIKIDATA_URL=wiki.url
        ) as memory:
            started = time.monotonic()
            verdicts = check(memory, claims)
            seconds, requests = time.monotonic() - started, len(wiki.queries)
            report(
                run="live search",
                claims=len(claims),
                accuracy=accuracy(claims, verdicts),
                requests_a_claim=requests / len(claims),
                degraded=sum(bool(verdict["degraded"]) for verdict in verdicts),
                seconds_a_claim=round(seconds / len(claims), 2),
            )
            again = accuracy(claims, check(memory, claims))
            report(run="asked again", accuracy=again, requests=len(wiki.queries) - requests)
    if only != "live":
        with installation() as memory:
            memory.json("ingest", corpus, patience=HOUR)
            report(run="ingest first", accuracy=accuracy(claims, check(memory, claims)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
