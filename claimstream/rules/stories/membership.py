"""Which documents are reports, which story each joins, and which of them are independent."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from claimstream.identity import page_key, publisher_of, source_of
from claimstream.rules.calibration import STORIES
from claimstream.rules.evidence.sources import is_copy, wire_credit
from claimstream.schemas.checks import Article
from claimstream.schemas.comparisons import Peer
from claimstream.schemas.documents import with_title
from claimstream.text.capitals import surely_names
from claimstream.text.sentences import sentences
from claimstream.text.words import stem

LEAST_WORDS = 50
OPENING_CHARACTERS = 900
NAMED_CHARACTERS = 2500
SAME_NEWS = timedelta(days=5)
"""Reports that are dated further apart than this are of different events."""
LIVE = timedelta(days=14)
"""How long after it arrived a report can be matched without its date."""
MOST_OF_A_GROUP = 2

_REFERENCE_WORKS = ("wikipedia", "wikidata")


@dataclass(frozen=True)
class Opening:
    """What a report is matched by."""

    embedding: Sequence[float]
    names: list[str]
    published_at: datetime | None


@dataclass(frozen=True)
class Neighbour:
    """A report, or a checked article, whose opening is near another's."""

    id: str
    story_id: str | None
    cosine: float
    names: list[str]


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


def likeness(names: Collection[str], neighbour: Neighbour) -> float:
    shared = len(set(names) & set(neighbour.names))
    overlap = shared / ((len(names) * len(neighbour.names)) ** 0.5 or 1)
    return float(neighbour.cosine + STORIES.weight_of_names * overlap)


def same_event(opening: Opening, neighbours: Iterable[Neighbour]) -> list[Neighbour]:
    """Return the neighbours that report the same event as the opening, the nearest first."""
    ranked = sorted(neighbours, key=lambda neighbour: -likeness(opening.names, neighbour))
    return [
        neighbour
        for neighbour in ranked
        if likeness(opening.names, neighbour) >= STORIES.same_event
    ]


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


def peers_of(article: Article, reports: Sequence[Peer]) -> list[Peer]:
    """Keep the reports that are independent of the article, and no more than two of one source."""
    text, page = article.text or "", page_key(article.url)
    publisher = publisher_of(source_of(article.url))
    own_groups = {publisher, wire_credit(text)} | {
        report.group
        for report in reports
        if (page and page == page_key(report.url)) or is_copy(text, report.text)
    }
    chosen: list[Peer] = []
    for report in reports:
        same_publisher = publisher and publisher == publisher_of(report.source)
        alike = sum(other.group == report.group for other in chosen)
        if report.group not in own_groups and not same_publisher and alike < MOST_OF_A_GROUP:
            chosen.append(report)
    return chosen
