"""A 1,000-word draft against a PDF of 100 pages, an edit of it, and ten times the sources."""

import argparse
import textwrap
import time
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

from benchmarks.harness import HOUR, Row, installation, read_rows, report
from claimstream.text.sentences import sentences
from tests.support import pdfs

PAGES, LINES, COLUMNS = 100, 48, 100
DRAFT_WORDS = 1_000


def as_pdf(texts: list[str]) -> bytes:
    """Print the texts' first hundred pages."""
    paragraphs = (line for text in texts for line in text.splitlines() if line.strip())
    plain = (one.encode("cp1252", "ignore").decode("latin-1") for one in paragraphs)
    escaped = (one.translate({ord(mark): f"\\{mark}" for mark in "()\\"}) for one in plain)
    lines = [line for one in escaped for line in [*textwrap.wrap(one, COLUMNS), ""]]
    assert len(lines) >= PAGES * LINES
    pages = (lines[page * LINES :][:LINES] for page in range(PAGES))
    printed: bytes = pdfs.pdf(
        *(
            "".join(pdfs.text(line, 40, 760 - 15 * row) for row, line in enumerate(page))
            for page in pages
        )
    )
    return printed


def draft_from(articles: list[Row], source: str) -> str:
    """Take a sentence from each of other outlets' reports of the events that the source has."""
    covered = {row["event"] for row in articles if row["title"] and row["text"][:40] in source}
    others = [row for row in articles if row["event"] in covered and row["text"][:40] not in source]
    chosen = [span.of(row["text"]) for row in others for span in sentences(row["text"])[1:3]]
    lengths = accumulate(len(sentence.split()) for sentence in chosen)
    enough = len(list(takewhile(lambda words: words < DRAFT_WORDS, lengths))) + 1
    return "\n\n".join(chosen[:enough])


def timed(client: Any, text: str, sources: list[Row]) -> tuple[float, Row]:
    began = time.monotonic()
    body = {"text": text, "sources": sources}
    found = client.post("/v1/checks?wait=600", json=body, timeout=HOUR).json()["report"]
    return round(time.monotonic() - began, 2), found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    news = [
        row
        for name in ("basil", "ecb")
        for row in read_rows(data / "news" / name / "articles.train.jsonl")
    ]
    other = [row["source"] for row in read_rows(data / "drafts" / "defacto" / "train.jsonl")]
    firsts = [row for place, row in enumerate(news) if place % 3]
    pdf = as_pdf([row["text"] for row in firsts])
    figures = {}
    for times in (1, 10):
        # Each size gets a new server, which remembers none of the models' answers.
        with installation() as memory:
            client = memory.serve().client
            timed(client, "The server is warm.", [{"text": "The server is warm."}])
            began = time.monotonic()
            read = client.post("/v1/read", files={"file": ("report.pdf", pdf)}, timeout=HOUR)
            reading, source = time.monotonic() - began, read.json()["source"]
            size, text = len(source["text"]), draft_from(news, source["text"])
            filler = "\n\n".join([*other, *(row["text"] for row in firsts[::-1])])
            more = [{"text": filler[place * size :][:size]} for place in range(times - 1)]
            assert all(len(one["text"]) == size for one in more)
            seconds, found = timed(client, text, [source, *more])
            edited = text.replace("\n\n", " It happened on a Sunday in Ohio.\n\n", 1)
            figures[times] = seconds
            report(
                pages=PAGES * times,
                characters=size * times,
                words=len(text.split()),
                pdf_seconds=round(reading, 1),
                seconds=seconds,
                edit_seconds=timed(client, edited, [source, *more])[0],
                times_the_first=round(seconds / figures[1], 1),
                **found["counts"],
            )


if __name__ == "__main__":
    main()
