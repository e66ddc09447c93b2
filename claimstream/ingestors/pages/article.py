"""Finds the article in a web page, with its dates and the items that it marks up."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import lxml.html
import trafilatura
from lxml.html import HtmlElement

from claimstream.errors import BadInput
from claimstream.identity import digest, page_key, source_of
from claimstream.ingestors.pages import tick_boxes
from claimstream.ingestors.pages.body import article_text
from claimstream.ingestors.pages.links import links_of
from claimstream.ingestors.pages.markup import (
    as_title,
    html_to_text,
    is_cut_off,
    parse_or_flatten,
    web_link,
)
from claimstream.ingestors.rows.claim_reviews import PROPERTIES, fact_checks, objects_in
from claimstream.schemas.documents import Entry
from claimstream.text.dates import stated_date

_VALUE_ATTRIBUTES = {"link": "href", "time": "datetime", "data": "value", "img": "alt"}

EARLIEST_YEAR = 1900
"""Some sites write a date that they lack as the year 1."""
AMERICAN_EVENING_ENDS = 8
"""The hour, in UTC, until which it may still be the previous day in America."""

_STAMP = "/@*[name()='content' or name()='datetime']"
_PUBLISHED = f"""//meta[contains(@property|@name, ':published_time')]{_STAMP}
    | //*[contains(@itemprop, 'datePublished') or self::time[@pubdate]]{_STAMP}"""
_MODIFIED = f"""//*[contains(@itemprop, 'dateModified') or self::meta[
    contains(@property|@name, ':modified_time') or @property='og:updated_time'
    or @name='last-modified' or @name='dcterms.modified']]{_STAMP}"""
_DATED = f"""//meta[@name][contains(' date pubdate dc.date dc.date.issued dcterms.issued ',
    concat(' ', translate(@name, 'DC', 'dc'), ' '))]{_STAMP}"""

STUB_WORDS = 200
LISTED_STORIES = 8
BODY_WORDS = 120
NEARLY_ALL = 0.9

_ARTICLE = re.compile("article|posting|review", re.IGNORECASE)
_HEADLINES = """(//h2|//h3|//h4)[(.//a|ancestor::a)[@href and not(starts-with(@href, '#'))]]
                [not(ancestor::aside or ancestor::nav or ancestor::footer)]"""
_PAYWALL = re.compile(
    r"already a subscriber|(?:subscribe|sign in|log in|register) (?:now )?to (?:continue|read)",
    re.IGNORECASE,
)
_SITE_ROOT = re.compile(
    r"[^/?]+(?:/[a-z]{2}(?:-[a-z]{2})?)?(?:/(?:index|default|home)(?:\.\w+)?)?", re.I
)


def marked_up_items(root: HtmlElement, wanted: frozenset[str]) -> list[dict[str, Any]]:
    """Return every item, nested or not, as a list of values for each wanted property."""
    found: dict[HtmlElement, dict[str, Any]] = {
        scope: {} for scope in root.xpath("//*[@itemscope or @itemtype or @typeof]")
    }
    for element in root.xpath("//*[@itemprop or @property]"):
        written = (element.get("itemprop") or element.get("property") or "").split()
        names = wanted.intersection(name.rpartition(":")[2].rpartition("/")[2] for name in written)
        owners = (found[scope] for scope in element.iterancestors() if scope in found)
        if names and (owner := next(owners, None)) is not None:
            value = found[element] if element in found else _value(element)
            for name in names:
                owner.setdefault(name, []).append(value)
    return list(found.values())


def _value(element: HtmlElement) -> str:
    stated = element.get("content") or element.get(_VALUE_ATTRIBUTES.get(element.tag, "content"))
    return str(stated or element.text_content())


def published_day(
    tree: HtmlElement, articles: Sequence[dict[str, Any]], guess: datetime | None
) -> datetime | None:
    """Return the day of publication that the page's metadata states, or else `guess`.

    `guess` is the extractor's, which may be any date in the page's address.
    """
    stated = [article.get("datePublished") for article in articles]
    moment = _first([*stated, *tree.xpath(_PUBLISHED), *tree.xpath(_DATED)])
    if moment is None:
        return guess
    # An evening in America is the next day in UTC, and then the guess is the writer's "today".
    is_utc_time = not moment.utcoffset() and moment != _day(moment)
    is_eve = is_utc_time and guess == _day(moment - timedelta(hours=AMERICAN_EVENING_ENDS))
    return guess if is_eve else _day(moment)


def modified_day(tree: HtmlElement, articles: Sequence[dict[str, Any]]) -> datetime | None:
    moment = _first(
        [*(article.get("dateModified") for article in articles), *tree.xpath(_MODIFIED)]
    )
    return moment and _day(moment)


def _first(stated: Sequence[object]) -> datetime | None:
    moments = filter(None, map(stated_date, stated))
    return next((moment for moment in moments if moment.year >= EARLIEST_YEAR), None)


def _day(moment: datetime) -> datetime:
    """Return the day in the publisher's own zone, from which "yesterday" in the text counts."""
    return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)


def parse_page(html: str, url: str | None) -> Entry:
    """Return the page's article, with its metadata and fact-checks. Raises BadInput.

    `url` is where the page was fetched from, or None for a saved file.
    """
    flattened, tree = parse_or_flatten(html)
    data = list(_structured_data(tree))
    if _lists_stories(tree, data):
        raise BadInput("it is a list of stories, such as a front page, and not one article")
    # An extensive search takes any date in the text for the day of publication.
    dating = {"original_date": True, "extensive_search": False}
    metadata = trafilatura.extract_metadata(tree, date_config=dating)
    title = as_title(metadata.title or "")
    text = _text_of_flattened(flattened, title) if flattened else article_text(html, title)
    text = tick_boxes.asserted(text)
    page_fact_checks = [check for item in data for check in fact_checks(item)]
    # Microdata is only a fallback, because a page that also has JSON-LD says the same in both.
    page_fact_checks = page_fact_checks or [
        check for item in marked_up_items(tree, PROPERTIES) for check in fact_checks(item)
    ]
    links = links_of(tree, text, url or web_link(metadata.url, None))
    url = _address(url, web_link(metadata.url, url))
    page_items = _about_the_page(data)
    published = published_day(tree, page_items, stated_date(metadata.date))
    updated = modified_day(tree, page_items)
    paywalled = any(str(item.get("isAccessibleForFree")).lower() == "false" for item in data)
    return Entry(
        id=digest("page", page_key(url) or text),
        title=title,
        url=url,
        published_at=published,
        updated_at=updated if updated and (published is None or updated > published) else None,
        text=text,
        links=links,
        partial=len(text.split()) < STUB_WORDS
        and bool(paywalled or is_cut_off(text) or _PAYWALL.search(text)),
        fact_checks=page_fact_checks,
    )


def _text_of_flattened(html: str, title: str) -> str:
    """Return a flattened page's article, or all its text if the article leaves much out.

    Such a page's structure is unreliable, and may make the extractor keep only a part of it.
    """
    article, everything = article_text(html, title), html_to_text(html, with_marks=True)
    return article if len(article) >= NEARLY_ALL * len(everything) else everything


def _lists_stories(tree: lxml.html.HtmlElement, data: list[dict[str, Any]]) -> bool:
    """Return whether the page is a list of stories, such as a front page.

    Such a page has many linked headlines, no body of text, and does not declare itself an article.
    """
    articles = [item for item in data if _ARTICLE.search(str(item.get("@type")))]
    declared = any(map(_ARTICLE.search, tree.xpath("//meta[@property='og:type']/@content")))
    # A front page may mark up each of its teasers as an article.
    if declared or 0 < len(articles) < LISTED_STORIES:
        return False
    headlines = tree.xpath(_HEADLINES)
    if len(headlines) < LISTED_STORIES:
        return False
    listed = Counter(block for headline in headlines for block in headline.iterancestors())
    # An article's body may have a "read also" or two in it.
    bodies = (
        " ".join(block.xpath("text()|.//p//text()"))
        for block in tree.iter("div", "article", "section", "main", "td")
        if listed[block] <= 2
    )
    return all(len(body.split()) < BODY_WORDS for body in bodies)


def _about_the_page(data: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the JSON-LD objects that describe the page: its first article, then the page.

    A claim, an image or a comment within the page is left out, as it has dates of its own.
    """
    articles = [item for item in data if _ARTICLE.search(str(item.get("@type")))]
    return articles[:1] + [item for item in data if "Page" in str(item.get("@type"))][:1]


def _address(fetched: str | None, canonical: str | None) -> str | None:
    """Return the canonical address, unless that is a home page or belongs to another source."""
    key = page_key(canonical) or ""
    # Without its query, "article.php?id=7" is the address of every article.
    script = (page_key(fetched) or "").startswith(f"{key}?") and re.search(
        r"\.(?:php|aspx?|jsp)$", key
    )
    if canonical is None or _SITE_ROOT.fullmatch(key) or script:
        return fetched or canonical
    return canonical if fetched is None or source_of(fetched) == source_of(canonical) else fetched


def _structured_data(tree: lxml.html.HtmlElement) -> Iterator[dict[str, Any]]:
    """Every object in the page's JSON-LD, however deeply it is nested."""
    for script in tree.xpath("//script[contains(@type, 'ld+json')]"):
        try:
            yield from objects_in(json.loads(script.text or "", strict=False))
        except (ValueError, RecursionError):
            continue
