"""Stories on real news: how reports are grouped, whether their order matters, and the queue."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.feeds import as_feeds, by_feed
from benchmarks.harness import HOUR, Row, installation, read_rows, report, write_rows
from claimstream.training.audits import Audit, LabelledSentence, plant

QUEUE_ROWS = 30


def grouping(data: Path) -> None:
    news = read_rows(data / "news/basil/articles.dev.jsonl") + read_rows(
        data / "extraction/spark/dev.jsonl"
    )
    with installation() as memory:
        memory.json("ingest", write_rows(memory.folder, "news", news), patience=HOUR)
        found = [set(story["documents"]) for story in memory.json("stories", patience=HOUR)]
    precisions, recalls = [], []
    for article in news:
        ours = next((story for story in found if article["id"] in story), {article["id"]})
        event = {other["id"] for other in news if other["event"] == article["event"]}
        precisions.append(len(ours & event) / len(ours))
        recalls.append(len(ours & event) / len(event))
    precision, recall = fmean(precisions), fmean(recalls)
    report(
        articles=len(news),
        b_cubed_precision=round(precision, 3),
        b_cubed_recall=round(recall, 3),
        b_cubed_f1=round(2 * precision * recall / (precision + recall), 3),
    )


def order(data: Path, reports: Path) -> None:
    """The audited articles come by feed before the others. In `reports` they came after them."""
    others = {row["id"]: row for row in read_rows(data / "news/basil/articles.dev.jsonl")}
    audited, labelled = [], []
    for audit in map(Audit.model_validate, read_rows(data / "news/basil/audits.dev.jsonl")):
        row = others.pop(audit.id)
        text, sentences = plant(row["text"], audit)
        audited.append(row | {"text": text})
        labelled.append(sentences)
    with by_feed(as_feeds(audited), [list(others.values())]) as (memory, client):
        with memory.sql() as connection:
            ids = connection.execute("select id from checks").fetchall()
        early = [client.get(f"/v1/checks/{check_id}").json()["report"] for (check_id,) in ids]
    first = {found["url"]: found for found in early}
    last = [row["report"] for row in read_rows(reports)]
    agreeing = [
        _verdicts(first[late["url"]], sentence) == _verdicts(late, sentence)
        for late, sentences in zip(last, labelled, strict=True)
        for sentence in sentences
    ]
    report(sentences=len(agreeing), same_verdict=round(fmean(agreeing), 3))


def queue(data: Path) -> None:
    """Prints the head of the queue, to be read."""
    with by_feed(as_feeds(read_rows(data / "news/basil/articles.dev.jsonl"))) as (_, client):
        for row in client.get("/v1/queue", params={"limit": QUEUE_ROWS}).json()["rows"]:
            verdict = row["verdict"]
            report(
                verdict=verdict["verdict"],
                claim=row["claim"],
                why=row["why"],
                explanation=verdict["explanation"],
            )


def _verdicts(found: Row, sentence: LabelledSentence) -> set[str]:
    return {
        said["verdict"]
        for said in found["sentences"]
        if said["start"] < sentence.end and sentence.start < said["end"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["grouping", "order", "queue"])
    parser.add_argument(
        "--reports",
        type=Path,
        default=Path("reports.jsonl"),
        help="for order: what benchmarks.articles saved",
    )
    given = parser.parse_args()
    parts: dict[str, Callable[[Path], None]] = {
        "grouping": grouping,
        "order": partial(order, reports=given.reports),
        "queue": queue,
    }
    parts[given.part](given.data.resolve())


if __name__ == "__main__":
    main()
