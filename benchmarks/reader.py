"""The reader on audited articles: how often the search finds the source's sentence, and the curve
of errors caught against false alarms. Each article is read against its own event's reports.

The models' answers are cached, and shared with `claimstream eval`.
"""

import argparse
import asyncio
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Row, read_rows, report
from claimstream.downloads.storage import cache_folder
from claimstream.identity import source_of
from claimstream.models.cache import CachingModels
from claimstream.models.service import Models
from claimstream.processors.articles import outlines
from claimstream.rules.calibration import READING
from claimstream.rules.reading.source import Source, find
from claimstream.rules.reading.wording import as_checked
from claimstream.rules.stories import membership
from claimstream.rules.stories.outline import Outline
from claimstream.schemas.checks import Article
from claimstream.schemas.readings import Peer
from claimstream.settings import Settings
from claimstream.text.sentences import Span
from claimstream.training.audits import Audit, plant

CUT_OFFS = (0.5, 0.7, 0.8, READING.flagged, 0.9, 0.95)


def as_peers(rows: list[Row]) -> tuple[list[Peer], list[Peer]]:
    """Return the reports, and those of them that copy no earlier one."""
    reports, originals = [], list[Peer]()
    for row in rows:
        group, is_copy = membership.source_group(row["id"], row["url"], row["text"], originals)
        known = {name: row[name] for name in ("text", "url", "published_at")}
        about = {"document_id": row["id"], "title": "", "source": source_of(row["url"])}
        reports.append(Peer(**known | about, version=1, group=group))
        originals += [] if is_copy else reports[-1:]
    return reports, originals


async def is_found(
    outline: Outline, at: int, by: Row | str, reports: list[Peer], models: Models
) -> bool:
    """Whether the search of its own report finds the sentence that shows an error wrong."""
    if isinstance(by, str):
        peer = next(one for one in reports if by in one.text)
        wanted = Span(peer.text.index(by), peer.text.index(by) + len(by))
    else:
        peer = next(one for one in reports if one.document_id == by["id"])
        wanted = Span(by["start"], by["end"])
    ours = [sentence for sentence in outline.sentences if sentence.span.start <= at][-1]
    source = Source(await outlines.sentences_of(peer.text, peer, models))
    vector, *theirs = await models.embed("interactive", [as_checked(ours).text, *source.texts])
    found = find(ours, (np.array(theirs) @ vector).tolist(), source)
    return any(sentence.span.overlaps(wanted) for sentence in found)


async def measure(folder: Path, split: str, models: Models) -> None:
    articles = {row["id"]: row for row in read_rows(folder / f"articles.{split}.jsonl")}
    audits = read_rows(folder / f"audits.{split}.jsonl")
    found, results = [], []
    for audit in audits:
        row = articles[audit["id"]]
        text, sentences = plant(row["text"], Audit.model_validate(audit))
        article = Article(text=text, url=row["url"], published_at=row["published_at"])
        outline = await outlines.outline(article, models)
        reports, originals = as_peers(
            [one for one in articles.values() if one["event"] == row["event"] and one is not row]
        )
        for sentence, given in zip(sentences, audit["sentences"], strict=True):
            if sentence.error:
                by = given["error"].get("by") or given["by"]
                found.append(await is_found(outline, sentence.error.start, by, reports, models))
        others = [
            outlines.as_report(peer, await outlines.analyse(peer, "interactive", models))
            for peer in membership.others_of(article, originals).peers
        ]
        results.append(
            (await outlines.judge(outline, others, [], "interactive", models), sentences)
        )
    report(set=folder.name, source_sentence_found=round(fmean(found), 3))
    for cut_off in CUT_OFFS:
        caught, false_alarms = [], 0
        with patch("claimstream.rules.stories.versions.READING", replace(READING, flagged=cut_off)):
            for judged, sentences in results:
                faults = [one.fault for clause in judged for one in clause.disputes if one.is_slip]
                for sentence in sentences:
                    is_flagged = any(map(Span(sentence.start, sentence.end).overlaps, faults))
                    caught += [is_flagged] if sentence.error else []
                    false_alarms += (
                        is_flagged and not sentence.error and sentence.label != "disputed"
                    )
        report(
            set=folder.name,
            cut_off=cut_off,
            caught=round(fmean(caught), 3),
            false_alarms=round(false_alarms / len(audits), 2),
        )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--cache", type=Path, default=cache_folder() / "training")
    given = parser.parse_args()
    models = CachingModels(Settings(), given.cache / "outputs.sqlite")
    try:
        for name in ("basil", "ecb"):
            await measure(given.data / "news" / name, given.split, models)
    finally:
        models.close()


if __name__ == "__main__":
    asyncio.run(main())
