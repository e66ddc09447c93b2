"""Does a kiwix-serve, from an empty memory, do as well as ingesting the evidence first?

Takes a data folder, and optionally "kiwix" or "ingest" for only that run.
"""

import sys
import time
from collections import defaultdict
from html import escape
from pathlib import Path

from benchmarks.harness import HOUR, installation, read_rows, report
from benchmarks.live_search import accuracy, check
from tests.support.kiwix import serving_zim

CLAIMS = 200


def main(data: Path, only: str = "") -> None:
    claims = read_rows(data / "verification/fever/dev.jsonl")[:CLAIMS]
    corpora = [data / f"verification/{name}/corpus.jsonl" for name in ("fever", "fool_me_twice")]
    if only != "ingest":
        pages: defaultdict[str, str] = defaultdict(str)
        for row in (row for corpus in corpora for row in read_rows(corpus)):
            pages[row["title"]] += f"<p>{escape(row['text'])}</p>"
        with installation() as memory, serving_zim(memory.folder / "zim", pages) as url:
            memory.variables["KIWIX_URL"] = url
            started = time.monotonic()
            right = accuracy(claims, check(memory, claims))
            seconds = round((time.monotonic() - started) / CLAIMS, 2)
            report(run="kiwix", pages=len(pages), accuracy=right, seconds_a_claim=seconds)
    if only != "kiwix":
        with installation() as memory:
            memory.json("ingest", corpora[0], patience=HOUR)
            report(run="ingest first", accuracy=accuracy(claims, check(memory, claims)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
