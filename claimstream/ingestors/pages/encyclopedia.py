"""Reads an encyclopedia's page into its sections, with infoboxes and tables as labelled rows."""

import re
from datetime import datetime
from typing import NamedTuple

import lxml.etree
import lxml.html

from claimstream import isolation
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.pages.markup import html_to_text, parse_html, web_link
from claimstream.text.dates import stated_date
from claimstream.text.words import content

MOST_SECTIONS = 2
SECTION_CHARACTERS = 4_000

_CLASSES = "navbox sidebar hatnote reflist references reference mw-editsection ambox toc thumb"
_KIWIX_CLASSES = "kiwix zim-footer"
# In older ZIM files the licence notice has no class. It links to the revision that was copied.
_NOTICE = "//div[a[contains(@href, 'oldid=')] and a[contains(@href, 'creativecommons.org')]]"
_NOT_THE_ARTICLE = f"//head|//h1|//figure|//footer|{_NOTICE}|" + "|".join(
    f"//*[contains(concat(' ', @class, ' '), ' {name} ')]"
    for name in f"{_CLASSES} {_KIWIX_CLASSES}".split()
)
_LAST_EDIT = f"({_NOTICE}|//*[@class='zim-footer'])//a/@title"
_HEADING = re.compile(r"^(?=#{2,3} )", re.MULTILINE)


class Page(NamedTuple):
    canonical: str | None
    """The address of the original page, of which this may be a copy."""
    edited_at: datetime | None
    sections: dict[int, str]
    """The text of each chosen section, by its position in the page. The opening is 0."""


def read_page(data: bytes, claim: str, title: str) -> Page:
    """Return the page's opening, and the sections that best match the claim.

    Words of the claim that are also in the page's title do not count.
    """
    isolation.allow_for(len(data))
    root = parse_html(decode(data))
    canonical = web_link("".join(root.xpath("//link[@rel='canonical']/@href")[:1]), None)
    day = re.search(r"\d{4}-\d\d-\d\d", " ".join(root.xpath(_LAST_EDIT)))
    for element in root.xpath(_NOT_THE_ARTICLE):
        element.drop_tree()
    # Links, and tables within tables, would make an infobox look like page layout, not data.
    for element in root.xpath("//table//table/descendant-or-self::*[self::table or self::tr]"):
        element.tag = "div"
    for element in root.xpath("//td//th|//td//td"):
        element.tag = "p"
    lxml.etree.strip_tags(root, "a", "details", "summary")
    text = html_to_text(lxml.html.tostring(root, encoding="unicode"), with_marks=True)
    sections = [section.strip() for section in _HEADING.split(text)]
    wanted = content(claim) - content(title)
    found = [wanted & content(section) for section in sections]
    # A word that few sections have says most about where to look.
    weights = {word: 1 / sum(word in words for words in found) for word in set().union(*found)}
    scores = {n: sum(weights[word] for word in words) for n, words in enumerate(found) if n}
    best = sorted((n for n in scores if scores[n]), key=lambda n: -scores[n])[:MOST_SECTIONS]
    kept = {n: _excerpt(sections[n], wanted) if n else sections[n] for n in [0, *best]}
    edited_at = stated_date(day[0]) if day else None
    return Page(canonical, edited_at, {n: section for n, section in kept.items() if section})


def _excerpt(section: str, wanted: set[str]) -> str:
    """Shorten a long section, such as a table, to its heading and its best-matching lines."""
    if len(section) <= SECTION_CHARACTERS:
        return section
    heading, *lines = section.split("\n\n")
    kept, room = set(), SECTION_CHARACTERS
    for number in sorted(range(len(lines)), key=lambda n: -len(wanted & content(lines[n]))):
        if room > 0:
            kept.add(number)
            room -= len(lines[number])
    return "\n\n".join([heading, *(lines[number] for number in sorted(kept))])
