"""How well articles come back from two-column PDFs, and posts from phone screenshots."""

import argparse
import asyncio
import re
from collections import Counter
from html import escape
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.harness import read_rows, report
from benchmarks.reading import token_f1
from claimstream.concurrency import map_limited
from claimstream.ingestors.sources import read_upload
from claimstream.settings import Settings
from tests.support import media

ARTICLES = 10
POSTS = 30

_FIGURE = re.compile(r"[$£€]?\d+(?:[.,]\d+)*%?")


def texts_of(files: list[bytes]) -> list[str]:
    async def text_of(file: bytes) -> str:
        return (await read_upload("the file", file, Settings())).entries[0].text

    return asyncio.run(map_limited(text_of, files, 2))


def pair_f1(text: str, gold: str) -> float:
    """Of neighbouring words, which unlike single words shows a wrong order."""
    ours, theirs = (Counter(pairwise(re.findall(r"\w+", version))) for version in (text, gold))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    given = parser.parse_args()
    articles = read_rows(given.data / f"news/basil/articles.{given.split}.jsonl")[:ARTICLES]
    claims = read_rows(given.data / f"verification/averitec/{given.split}.jsonl")
    posts = [row["claim"] for row in claims if _FIGURE.search(row["claim"])][:POSTS]
    with media.printer() as printer:
        pdfs = [
            printer.pdf(
                f"<h1>{escape(row['title'])}</h1><main>{media.paragraphs(row['text'])}</main>",
                media.TWO_COLUMNS,
            )
            for row in articles
        ]
        shots = [
            printer.screenshot(post, dark=number % 2, bubble=number % 3 == 0)
            for number, post in enumerate(posts)
        ]
    printed = [f"{row['title']}\n\n{row['text']}" for row in articles]
    read = texts_of(pdfs)
    report(
        pdfs=len(read),
        token_f1=round(fmean(map(token_f1, read, printed)), 4),
        pair_f1=round(fmean(map(pair_f1, read, printed)), 4),
    )
    read, shown = texts_of([picture for picture, _ in shots]), [words for _, words in shots]
    pairs = list(zip(read, shown, strict=True))
    wrong = [pair for pair in pairs if _FIGURE.findall(pair[0]) != _FIGURE.findall(pair[1])]
    report(
        screenshots=len(read),
        token_f1=round(fmean(map(token_f1, read, shown)), 4),
        pair_f1=round(fmean(map(pair_f1, read, shown)), 4),
        figures_exact=len(read) - len(wrong),
        misread=wrong,
    )


if __name__ == "__main__":
    main()
