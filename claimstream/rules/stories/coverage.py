"""Chooses, among headlines, the other reports of an article's event."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from claimstream.identity import digest, page_key, publisher_of, source_of
from claimstream.rules.calibration import HEADLINES
from claimstream.rules.stories.membership import MOST_OF_A_GROUP, OPENING_CHARACTERS, are_near
from claimstream.rules.verdict.explanation import counted
from claimstream.schemas.checks import Article
from claimstream.schemas.documents import GDELT_CREDIT, Headline
from claimstream.schemas.verdicts import Coverage
from claimstream.text.words import WORD, content

MOST_LISTED = 10
MOST_FETCHED = 5
ENOUGH_SOURCES = 4
"""Nothing is fetched for an article whose story has so many independent sources."""
LEAD_CHARACTERS = 300
KEYWORDS = 5


class Match(NamedTuple):
    headline: Headline
    score: float
    cosine: float


def terms_of(article: Article) -> dict[str, float]:
    """Return the words to search for. Those of the title and the lead count for most."""
    text, title = article.text or "", article.title or ""
    parts = (text[:OPENING_CHARACTERS], 0.5), (text[:LEAD_CHARACTERS], 1.0), (title, 1.0)
    return {term: weight for words, weight in parts for term in content(words)}


def keywords(article: Article) -> str:
    """Return a query for a news provider, which wants all of a few words."""
    words = WORD.findall(article.title or (article.text or "")[:LEAD_CHARACTERS])
    telling = sorted((word for word in words if content(word)), key=str.islower)
    return " ".join(list(dict.fromkeys(telling))[:KEYWORDS])


def may_be_another_report(headline: Headline, article: Article) -> bool:
    """Whether it is another publisher's, and not dated too far from the article."""
    publisher = publisher_of(source_of(article.url))
    if publisher and publisher == publisher_of(source_of(headline.url)):
        return False
    return are_near(article.published_at, headline.published_at)


def ranked(article: Article, found: Sequence[Headline], cosines: Sequence[float]) -> list[Match]:
    """Score each headline by its meaning, and by the share of its words that the article has."""
    words = content(f"{article.title or ''} {article.text}")
    matches = []
    for headline, cosine in zip(found, cosines, strict=True):
        own = content(headline.title)
        # A headline of a word or two has too few to go by.
        share = len(own & words) / max(len(own), HEADLINES.least_words)
        matches.append(Match(headline, cosine + HEADLINES.weight_of_words * share, cosine))
    matches.sort(key=lambda match: -match.score)
    return [match for match in matches if match.score >= HEADLINES.worth_fetching]


def to_fetch(matches: Sequence[Match]) -> list[Headline]:
    """Choose the best of each publisher first, and no more than two of one."""
    seen: Counter[str | None] = Counter()
    places = []
    for headline, _, _ in matches:
        seen[publisher := publisher_of(source_of(headline.url))] += 1
        places.append((seen[publisher], headline))
    first = sorted(places, key=lambda place: place[0])
    return [headline for turn, headline in first if turn <= MOST_OF_A_GROUP][:MOST_FETCHED]


def as_coverage(headline: Headline, *, is_read: bool = False) -> Coverage:
    return Coverage(
        title=headline.title,
        url=headline.url,
        source=source_of(headline.url),
        published_at=headline.published_at,
        document_id=digest("page", page_key(headline.url)),
        is_read=is_read,
        credit=GDELT_CREDIT if headline.is_from_gdelt else None,
    )


def listed(matches: Sequence[Match], verdicts: dict[str, bool] | None = None) -> list[Coverage]:
    """`verdicts` says, by address, whether each page that was read proved to be of the event.

    An undated headline is listed only once it is read, since look-alike events have like headlines.
    """
    verdicts = verdicts or {}
    return [
        as_coverage(headline, is_read=headline.url in verdicts)
        for headline, _, cosine in matches
        if verdicts.get(headline.url, headline.published_at and cosine >= HEADLINES.worth_listing)
    ][:MOST_LISTED]


def merged(of_the_story: Sequence[Coverage], of_headlines: Sequence[Coverage]) -> list[Coverage]:
    distinct: dict[str, Coverage] = {}
    for one in (*of_the_story, *of_headlines):
        if all(one.document_id != other.document_id for other in distinct.values()):
            distinct.setdefault(page_key(one.url) or one.document_id, one)
    return list(distinct.values())[:MOST_LISTED]


def account(searched: int, alike: int, fetched: int, verdicts: dict[str, bool]) -> str:
    """Say what was looked at, so that "nothing found" and "could not look" differ."""
    opening = f"Looked among {searched:,} recent headline{'s' * (searched != 1)}"
    if not alike:
        return f"{opening}, and none was of this event."
    kept = sum(verdicts.values())
    outcomes = {
        "of this event": kept,
        "of other events": len(verdicts) - kept,
        "could not be read": fetched - len(verdicts),
    }
    parts = ", ".join(f"{number} {what}" for what, number in outcomes.items() if number)
    pages = f" Fetched {counted(fetched, 'page')}: {parts}." if fetched else ""
    return f"{opening}, and found {alike} alike.{pages}"
