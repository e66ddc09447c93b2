"""Reads and writes OPML, the lists of feeds that feed readers exchange."""

import html
import re
from collections.abc import Iterable

import lxml.etree
from lxml.builder import E

from claimstream.addresses import without_credentials
from claimstream.ingestors.pages.markup import as_title, xml_safe
from claimstream.schemas.documents import Entry

_OUTLINE = re.compile(r"""<outline\b((?:"[^"]*+"|'[^']*+'|[^'"<>])*+)>""", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(?<![\w:])([\w:]++)\s*+=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&#?\w+;")


def parse_opml(text: str) -> list[Entry]:
    """Return the listed feeds. Exports are often not well-formed, so no XML parser is used."""
    feeds = []
    for outline in _OUTLINE.findall(_COMMENT.sub("", text)):
        attributes = {
            name.lower(): _ENTITY.sub(lambda entity: html.unescape(entity[0]), double or single)
            for name, double, single in _ATTRIBUTE.findall(outline)
        }
        if url := attributes.get("xmlurl", "").strip():
            title = attributes.get("title") or attributes.get("text", "")
            # A feed without a title is often listed under its address.
            feeds.append(Entry(title=as_title(without_credentials(title)), url=url))
    return feeds


def write_opml(feeds: Iterable[tuple[str, str]]) -> str:
    """Return an OPML document that lists the feeds, each given as a title and an address."""
    outlines = [
        E.outline(type="rss", text=xml_safe(title or url), xmlUrl=xml_safe(url))
        for title, url in feeds
    ]
    root = E.opml(E.head(E.title("claimstream feeds")), E.body(*outlines), version="2.0")
    return str(
        lxml.etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True),
        "utf-8",
    )
