"""Finds the article in a web page."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import lxml.html
import trafilatura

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
from claimstream.ingestors.pages.metadata import marked_up_items, modified_day, published_day
from claimstream.ingestors.rows.claim_reviews import PROPERTIES, fact_checks, objects_in
from claimstream.schemas.documents import Entry
from claimstream.text.dates import stated_date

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
