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
from claimstream.ingestors.markup import as_paragraphs, as_title, is_cut_off, parse_html, web_link
from claimstream.ingestors.reviews import fact_checks, objects_in
from claimstream.schemas.documents import Entry
from claimstream.schemas.fields import storable
from claimstream.text.dates import stated_date

LITTLE_TEXT = 250
STUB_WORDS = 200
LISTED_STORIES = 8
BODY_WORDS = 120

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
    """`url` is where the page was fetched from, or None for a saved file. Raises BadInput."""
    tree = parse_html(html)
    data = list(_structured_data(tree))
    if _lists_stories(tree, data):
        raise BadInput("it is a list of stories, such as a front page, and not one article")
    # An extensive search takes any date in the text for the day of publication.
    dating = {"original_date": True, "extensive_search": False}
    about = trafilatura.extract_metadata(tree, date_config=dating)
    text = _body(html, favor_precision=True)
    if len(text) < LITTLE_TEXT:
        text = max(text, _body(html, favor_precision=False), key=len)
    url = _address(url, web_link(about.url, url))
    paywalled = any(str(item.get("isAccessibleForFree")).lower() == "false" for item in data)
    return Entry(
        id=digest("page", page_key(url) or text),
        title=as_title(about.title or ""),
        url=url,
        published_at=stated_date(about.date),
        text=text,
        partial=len(text.split()) < STUB_WORDS
        and bool(paywalled or is_cut_off(text) or _PAYWALL.search(text)),
        fact_checks=[check for item in data for check in fact_checks(item)],
    )


def _lists_stories(tree: lxml.html.HtmlElement, data: list[dict[str, Any]]) -> bool:
    """Many headlines that are links, no body of text, and no word from the page that it has one."""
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


def _body(html: str, favor_precision: bool) -> str:
    text = trafilatura.extract(html, include_comments=False, favor_precision=favor_precision)
    return storable(as_paragraphs((text or "").split("\n")))


def _address(fetched: str | None, canonical: str | None) -> str | None:
    """The page's own name for itself, unless that is a home page or claims another source."""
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
