"""How well `read` does on real feeds, OPML files, fact-checks and pages. Takes a data folder."""

import asyncio
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.harness import Row, read_rows, report
from claimstream.ingestors.sources import read_source
from claimstream.net.fetcher import Fetcher
from claimstream.schemas.documents import Entry
from claimstream.settings import Settings


async def read_all(index: Path) -> list[tuple[Row, list[Entry]]]:
    async with Fetcher(Settings()) as fetcher:
        return [
            (row, (await read_source(str(index.with_name(row["file"])), fetcher)).entries)
            for row in read_rows(index)
        ]


def token_f1(text: str, gold: str) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", version)) for version in (text, gold))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def has_reviews(row: Row, page: Entry) -> bool:
    # One publisher gives its claim as a list.
    published = [("".join(review["claim"]), review["rating"]) for review in row["reviews"]]
    return [(fact_check.claim, fact_check.rating) for fact_check in page.fact_checks] == published


async def main(web: Path) -> None:
    outcomes = {
        "feeds": [
            len(entries) == row["entries"] and row["first_title"] in (None, entries[0].title)
            for row, entries in await read_all(web / "feeds/expected.jsonl")
        ],
        "opml": [
            len(entries) == row["feeds"]
            for row, entries in await read_all(web / "opml/expected.jsonl")
        ],
        "fact_checks": [
            has_reviews(row, page)
            for row, (page,) in await read_all(web / "factcheck-pages/expected.jsonl")
        ],
    }
    pages = [
        token_f1(page.text, row["body"])
        for row, (page,) in await read_all(web / "pages/gold.jsonl")
    ]
    report(
        **{kind: f"{sum(right)} of {len(right)}" for kind, right in outcomes.items()},
        pages=len(pages),
        mean_token_f1=round(fmean(pages), 4),
    )


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) / "web"))
