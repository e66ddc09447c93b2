"""Feeds real stories in unaltered, and scores their tables against the labelled disagreements."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from claimstream.context import Context
from claimstream.ingestors.feeds import entries
from claimstream.memory.evidence import aliases, stories
from claimstream.memory.postgres import installation
from claimstream.schemas.documents import Entry
from claimstream.schemas.fields import Id
from claimstream.schemas.stories import Story, StoryFact
from claimstream.text.grammar import on_one_line
from claimstream.text.sentences import Span
from claimstream.text.words import WORD
from claimstream.training.audits import NewsArticle
from claimstream.training.metrics import Figures, share

LEAST_WORDS = 105
"""A shorter text, like one that ends in an ellipsis, would be taken for a teaser."""


class Place(BaseModel):
    id: Id
    start: int
    end: int


class LabelledVersion(BaseModel):
    places: list[Place]


class Disagreement(BaseModel):
    event: str
    kind: Literal["slip", "update", "loose"]
    versions: list[LabelledVersion]
    wrong: int | None = None


def whole_reports(articles: Sequence[NewsArticle], events: set[str]) -> list[NewsArticle]:
    """Return the events' articles that a feed could bring, under hosts that do not exist."""
    chosen = []
    for article in articles:
        is_cut = len(article.text.split()) < LEAST_WORDS or article.text.endswith(("...", "…", "]"))
        if article.event in events and article.url and not is_cut:
            host = (urlsplit(article.url).hostname or "").removeprefix("www.").replace(".", "-")
            chosen.append(article.model_copy())
            chosen[-1].url = f"https://{host}.example/{article.id}"
    return chosen


async def feed(article: NewsArticle, context: Context) -> None:
    """Take the article in as a feed's, and wait until the running stages are done with it."""
    entry, database = Entry(**dict(article)), context.database
    async with aliases.locked(database) as connection:
        arrival = entries.Arrival(entry, entry, own_link=True, checked=True, quiet=False)
        await entries.accept(connection, database.installation, [arrival])
    while True:
        async with database.transaction() as connection:
            if not await installation.pending(connection):
                return
        await asyncio.sleep(0.1)


async def all_stories(context: Context) -> list[Story]:
    async with context.database.transaction() as connection:
        return await stories.latest(connection)


def score(
    articles: Sequence[NewsArticle], labels: Sequence[Disagreement], found: Sequence[Story]
) -> Figures:
    texts = {article.id: on_one_line(article.text) for article in articles}
    labels = [label for label in labels if _is_visible(label, texts)]
    outcomes: Counter[str] = Counter()
    blamed: dict[int, int] = {}
    for row in (row for story in found for row in story.discrepancies):
        hits = [
            (labels[at].kind == "loose", at in blamed, at, version)
            for at, label in enumerate(labels)
            for version in _versions_shown(row, label, texts)
        ]
        if not hits:
            outcomes["false"] += 1
            continue
        is_loose, is_repeat, at, version = min(hits)
        outcomes["repeat" if is_repeat else "loose" if is_loose else "real"] += 1
        blamed.setdefault(at, version)
    slips = {at: label.wrong for at, label in enumerate(labels) if label.kind == "slip"}
    known = (at for at, wrong in slips.items() if at in blamed and wrong is not None)
    rows = outcomes.total()
    return {
        "articles": len(articles),
        "slips": len(slips),
        "rows": rows,
        "real": round(outcomes["real"] / (rows or 1), 3),
        "forgivable": round(outcomes["loose"] / (rows or 1), 3),
        "repeats": round(outcomes["repeat"] / (rows or 1), 3),
        "false_rows": round(outcomes["false"] / (len(articles) or 1), 3),
        "slips_found": share(at in blamed for at in slips),
        "blamed": share(blamed[at] == slips[at] for at in known),
    }


def _is_visible(label: Disagreement, texts: Mapping[str, str]) -> bool:
    """Whether two of its versions are in the articles that were fed."""
    return sum(any(one.id in texts for one in version.places) for version in label.versions) > 1


def _versions_shown(row: StoryFact, label: Disagreement, texts: Mapping[str, str]) -> Iterator[int]:
    """Yield each version that the row blames, if it sets words of another against it."""
    start = texts[row.document_id].find(row.claim)
    if start < 0 or row.correction is None:
        return
    fault = Span(row.correction.start, row.correction.end).moved(start)
    for at, version in enumerate(label.versions):
        own = (Span(one.start, one.end) for one in version.places if one.id == row.document_id)
        rivals = " ".join(
            texts[place.id][place.start : place.end]
            for other in label.versions
            for place in other.places
            if other is not version and place.id in texts
        )
        if any(map(fault.overlaps, own)) and _words(rivals) & _words(row.correction.source_says):
            yield at


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))
