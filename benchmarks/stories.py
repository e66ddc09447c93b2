"""Stories on real news: their grouping, whether the order of reports matters, and their cost."""

import argparse
import asyncio
import random
from pathlib import Path
from statistics import fmean

import psutil

from benchmarks.harness import HOUR, Row, cpu_seconds, installation, read_rows, report, write_rows
from claimstream.cli.console import progress
from claimstream.context import Context
from claimstream.downloads.storage import cache_folder
from claimstream.memory.postgres.database import fetch_one
from claimstream.models.cache import CachingModels
from claimstream.models.service import Models
from claimstream.schemas.stories import StoryFact
from claimstream.settings import Settings
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.training.audits import NewsArticle
from claimstream.training.bench import Bench
from claimstream.training.data import DataSet
from claimstream.training.discrepancies import Disagreement, all_stories, feed, whole_reports

LARGE_STORY = 200
MEASURED_LAST = 5


def grouping(name: str, news: list[Row]) -> None:
    """The reports arrive in a shuffled order, with look-alike events among each other."""
    news = random.Random(0).sample(news, len(news))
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
        set=name,
        articles=len(news),
        b_cubed_precision=round(precision, 3),
        b_cubed_recall=round(recall, 3),
        b_cubed_f1=round(2 * precision * recall / (precision + recall), 3),
    )


async def order(events: list[list[NewsArticle]], bench: Bench) -> None:
    """Feed each event's reports one by one, and then the other way round, and compare the rows."""
    fed = [article for reports in events for article in reports]
    tables = []
    for articles in (fed, fed[::-1]):
        async with bench.new_memory([], "stories") as context, run_stages_if_leader(context):
            for article in bench.with_progress("Feeding", articles):
                await feed(article, context)
            found = await all_stories(context)
        tables.append({_as_shown(row) for story in found for row in story.discrepancies})
    first, second = tables
    for row in sorted(first ^ second):
        report(only_in="one order" if row in first else "the other", row=row)
    report(rows=len(first | second), same=round(len(first & second) / len(first | second), 3))


def _as_shown(row: StoryFact) -> tuple[str, str]:
    """Return the report that a row blames, and its words at fault."""
    assert row.correction
    return row.document_id, row.claim[row.correction.start : row.correction.end]


async def cost(events: list[list[NewsArticle]], bench: Bench) -> None:
    """CPU-seconds, with the database's, from a report's arrival until nothing is left to do."""
    async with bench.new_memory([], "stories") as context, run_stages_if_leader(context):
        await context.models.parse()
        seconds = [[await _seconds(one, context) for one in reports] for reports in events]
    words = [[len(one.text.split()) for one in reports] for reports in events]
    long = [(own, sizes) for own, sizes in zip(seconds, words, strict=True) if len(own) >= 10]
    third, tenth = (
        fmean(own[at] for own, _ in long) / fmean(sizes[at] for _, sizes in long) for at in (2, 9)
    )
    report(
        articles=sum(map(len, seconds)),
        cpu_seconds_an_article=round(fmean(one for own in seconds for one in own), 1),
        third_and_tenth=[round(fmean(own[at] for own, _ in long), 1) for at in (2, 9)],
        tenth_to_third_a_word=round(tenth / third, 2),
    )


async def large(reports: list[NewsArticle], bench: Bench) -> None:
    """Measure an event's last reports twice: after two others, and as the last of a large story.

    No real story has so many, so the rest are made of the first reports' sentences.
    """
    first, last = reports[:-MEASURED_LAST], reports[-MEASURED_LAST:]
    blends = [_blend(first, number) for number in range(LARGE_STORY - len(reports))]
    for before in (first[:2], first + blends):
        fresh = Bench(Models(bench.models.settings), bench.cache, bench.progress)
        async with fresh.new_memory([], "stories") as context, run_stages_if_leader(context):
            for article in bench.with_progress("Feeding", before):
                await feed(article, context)
            seconds = [await _seconds(article, context) for article in last]
            size = max(len(story.documents) for story in await all_stories(context))
        fresh.models.close()
        report(reports=size, cpu_seconds_an_article=round(fmean(seconds), 1))


def _blend(reports: list[NewsArticle], number: int) -> NewsArticle:
    chance = random.Random(number)
    lead, *others = (one.text.split("\n\n") for one in chance.sample(reports, 6))
    blend = chance.choice(reports).model_copy()
    blend.id, blend.url = f"blend-{number}", f"https://outlet{number}.example/story"
    blend.text = "\n\n".join([lead[0], *(chance.choice(other[1:]) for other in others)])
    return blend


async def _seconds(article: NewsArticle, context: Context) -> float:
    async with context.database.transaction() as connection:
        backend = (await fetch_one(connection, "select pg_backend_pid() as id"))["id"]
    server = psutil.Process(backend).parent()
    assert server

    def spent() -> float:
        return cpu_seconds([psutil.Process(), server, *server.children()])

    began = spent()
    await feed(article, context)
    return spent() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["grouping", "order", "cost", "large"])
    parser.add_argument("--split", default="dev")
    parser.add_argument("--events", type=int, help="use only so many, the largest first")
    parser.add_argument("--cache", type=Path, default=cache_folder() / "training")
    given = parser.parse_args()
    if given.part == "grouping":
        for name in ("news/ecb/articles.", "news/basil/articles.", "extraction/spark/"):
            grouping(name.split("/")[1], read_rows(given.data / f"{name}{given.split}.jsonl"))
        return
    given.cache.mkdir(parents=True, exist_ok=True)
    ecb = DataSet(given.data / "news/ecb")
    news = ecb.read(f"articles.{given.split}", NewsArticle)
    names = sorted({one.event for one in ecb.read(f"disagreements.{given.split}", Disagreement)})
    events = sorted((whole_reports(news, {name}) for name in names), key=len, reverse=True)
    events, outputs = events[: given.events], given.cache / "outputs.sqlite"
    # Only the order's run may reuse the models' answers, since the others are timed.
    models = CachingModels(Settings(), outputs) if given.part == "order" else Models(Settings())
    bench = Bench(models, given.cache, progress)
    try:
        if given.part == "large":
            asyncio.run(large(events[0], bench))
        else:
            asyncio.run((order if given.part == "order" else cost)(events, bench))
    finally:
        models.close()


if __name__ == "__main__":
    main()
