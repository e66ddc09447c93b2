"""Which documents are reports, which story each joins, and which of them are independent."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean
from typing import NamedTuple

import numpy as np

from claimstream.identity import page_key, publisher_of, source_of
from claimstream.rules.calibration import STORIES
from claimstream.rules.evidence.sources import is_copy, wire_credit
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import with_title
from claimstream.schemas.readings import Peer
from claimstream.text.names import WEEKDAYS, surely_names
from claimstream.text.sentences import sentences
from claimstream.text.words import stem

LEAST_WORDS = 50
OPENING_CHARACTERS = 900
NAMED_CHARACTERS = 2500
EVENT_WINDOW = timedelta(days=5)
"""Reports that are dated further apart than this are of different events."""
LIVE = timedelta(days=14)
"""How long after it arrived a report can be matched without its date."""
MOST_OF_A_GROUP = 2
NEAREST_REPORTS = 3

_FIGURE = re.compile(r"\d[\d,.]*\d")
_REFERENCE_WORKS = ("wikipedia", "wikidata")


@dataclass(frozen=True)
class Opening:
    """What a report is matched by."""

    embedding: Sequence[float]
    names: list[str]
    figures: list[str]
    published_at: datetime | None


@dataclass(frozen=True)
class Neighbour(Opening):
    """A report, or a checked article, whose opening is near another's."""

    id: str
    story_id: str


def is_long_enough(text: str) -> bool:
    return len(text.split(maxsplit=LEAST_WORDS)) >= LEAST_WORDS


def is_report(document_id: str, url: str | None, text: str) -> bool:
    """Whether the document is long enough to join a story, and is not a reference page.

    A reference page stays out of stories, and so remains evidence for everything.
    """
    origins = publisher_of(source_of(url)), document_id.partition(":")[0]
    return is_long_enough(text) and not any(origin in _REFERENCE_WORKS for origin in origins)


def opening_text(title: str, text: str) -> str:
    return with_title(title, text[:OPENING_CHARACTERS])


def opening_names(text: str) -> list[str]:
    """Return the stems of the names early in the text.

    The title is not used, since it may have a capital on every word.
    """
    start = text[:NAMED_CHARACTERS]
    found = (name for span in sentences(start) for name in surely_names(span.of(start)))
    return sorted({stem(word) for name in found for word in name})


def opening_figures(text: str) -> list[str]:
    """Return the figures of several digits early in the text, and the weekdays of its lead."""
    days = (day for day in WEEKDAYS if day in text[:OPENING_CHARACTERS])
    return sorted({*_FIGURE.findall(text[:NAMED_CHARACTERS]), *days})


def likeness(first: Opening, other: Opening, *, is_current: bool = False) -> float:
    """Score two openings as reports of one event, whose dates are known not to be far apart.

    Two quakes are told in much the same words, but with other names, figures and days. Where a date
    is missing those must agree more, unless the article `is_current`, as one is that someone reads.
    A town's news of one week shares its names, so dates help only where the subject is alike.
    """
    cosine = float(np.dot(first.embedding, other.embedding))
    are_of_one_week = is_current or bool(first.published_at and other.published_at)
    return (
        cosine
        + _overlap(first.names, other.names)
        + STORIES.weight_of_figures * _overlap(first.figures, other.figures)
        + STORIES.weight_of_dates * (are_of_one_week and cosine >= STORIES.same_subject)
    )


def stories_for(
    opening: Opening, neighbours: Iterable[Neighbour], *, is_current: bool = False
) -> list[str]:
    """Return the stories that report the same event as the opening, the nearest first.

    A story's few nearest reports count, so that one look-alike among them draws in no more.
    """
    scores = defaultdict(list)
    for neighbour in neighbours:
        scores[neighbour.story_id].append(likeness(opening, neighbour, is_current=is_current))
    means = {story: fmean(sorted(own)[-NEAREST_REPORTS:]) for story, own in scores.items()}
    near = [story for story, mean in means.items() if mean >= STORIES.same_event]
    return sorted(near, key=lambda story: (-means[story], story))


def may_be_current(article: Opening, now: datetime) -> bool:
    """Whether an article that someone reads may be of the days in which undated reports came."""
    day = article.published_at
    return day is None or now.timestamp() - day.timestamp() <= LIVE.total_seconds()


def is_of_the_event(article: Opening, report: Opening) -> bool:
    """Whether a page that was fetched for an article reports the same event.

    The article is being read now. An undated page may be of any year, and so must agree more.
    """
    is_dated = report.published_at is not None
    return (
        are_near(article.published_at, report.published_at)
        and likeness(article, report, is_current=is_dated) >= STORIES.same_event
    )


def are_near(first: datetime | None, other: datetime | None) -> bool:
    """Whether two reports' dates allow them to be of one event. Either may lack a time zone."""
    apart = abs(first.timestamp() - other.timestamp()) if first and other else 0
    return apart <= EVENT_WINDOW.total_seconds()


def are_one_story(first: Sequence[Opening], other: Sequence[Opening]) -> bool:
    """Whether two stories, both of which a report fits, are also like each other."""
    return fmean(likeness(one, two) for one in first for two in other) >= STORIES.same_story


def _overlap(first: Collection[str], other: Collection[str]) -> float:
    return len({*first} & {*other}) / (math.sqrt(len(first) * len(other)) or 1)


def source_group(
    document_id: str, url: str | None, text: str, earlier: Sequence[Peer]
) -> tuple[str, bool]:
    """The name of a report's independent source, and whether it copies an earlier report."""
    for other in earlier:
        if is_copy(text, other.text):
            return other.group, True
    return wire_credit(text) or publisher_of(source_of(url)) or f"document {document_id}", False


def is_alone(article: Article, document_id: str | None, reports: Sequence[Peer]) -> bool:
    """Whether the article's story has no report but the article itself."""
    page = page_key(article.url)
    return all(
        report.document_id == document_id or (page and page == page_key(report.url))
        for report in reports
    )


class Others(NamedTuple):
    peers: list[Peer]
    """The reports that are independent of the article, with no more than two of one source."""
    original: Peer | None
    """The report at another address of which the article is a copy."""


def others_of(article: Article, reports: Sequence[Peer]) -> Others:
    text, page = article.text or "", page_key(article.url)
    publisher = publisher_of(source_of(article.url))
    editions = [report for report in reports if page and page == page_key(report.url)]
    copied = [report for report in reports if is_copy(text, report.text)]
    own_groups = {publisher, wire_credit(text)} | {report.group for report in editions + copied}
    peers: list[Peer] = []
    for report in reports:
        same_publisher = publisher and publisher == publisher_of(report.source)
        alike = sum(other.group == report.group for other in peers)
        if report.group not in own_groups and not same_publisher and alike < MOST_OF_A_GROUP:
            peers.append(report)
    # A page that differs from its stored text has been edited, and not altered.
    return Others(peers, None if editions or not copied else copied[0])
