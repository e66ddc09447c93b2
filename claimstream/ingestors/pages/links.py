"""Finds where a page's links stand in the text that was taken from it."""

from bisect import bisect_left
from itertools import accumulate, islice

from lxml.html import HtmlElement

from claimstream import limits
from claimstream.ingestors.pages.markup import web_link
from claimstream.schemas.locators import Link
from claimstream.text.words import WORD

AROUND = 4
"""The words on either side of a link that must be in the text too. A menu's links have none."""


def links_of(tree: HtmlElement, text: str, url: str | None) -> list[Link]:
    words = list(WORD.finditer(text))
    joined = _phrase([word[0] for word in words])
    starts = list(accumulate((len(word[0]) + 1 for word in words), initial=0))
    found: list[Link] = []
    anchors = tree.xpath("//a[@href and not(starts-with(@href, '#'))][ancestor::p or ancestor::li]")
    for anchor in islice(anchors, limits.LINKS):
        address = web_link(anchor.get("href"), url)
        own = WORD.findall(anchor.text_content())
        before, after = (
            _beside(anchor, "preceding")[-AROUND:],
            _beside(anchor, "following")[:AROUND],
        )
        if not (address and own and (before or after)):
            continue
        if (at := joined.find(_phrase([*before, *own, *after]))) >= 0:
            first = bisect_left(starts, at) + len(before)
            start, end = words[first].start(), words[first + len(own) - 1].end()
            found.append(Link(start=start, end=end, url=address))
    return found


def _beside(anchor: HtmlElement, side: str) -> list[str]:
    """Return the nearest words on one side of the link, within its paragraph."""
    inline = "ancestor-or-self::*[parent::p or parent::li][1]"
    siblings = f"{inline}/{side}-sibling::node()[position() <= {AROUND}]"
    return WORD.findall("".join(anchor.xpath(f"{siblings}/descendant-or-self::text()")))


def _phrase(words: list[str]) -> str:
    return f" {' '.join(words)} "
