"""Small helpers for the HTML inside feeds and pages."""

import re
from urllib.parse import urljoin

import lxml.etree
import lxml.html

from claimstream import limits
from claimstream.schemas.fields import is_web_url, storable

_BLOCKS = "p div br li tr h1 h2 h3 h4 h5 h6 blockquote pre figure figcaption dt dd".split()  # noqa: SIM905
_BREAK = "\u2029"
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CUT_OFF = re.compile(r"(…|\.\.\.|read more|continue reading)\W*$", re.IGNORECASE)


def parse_html(html: str) -> lxml.html.HtmlElement:
    data = xml_safe(html).encode()
    try:
        return lxml.html.document_fromstring(data, lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.ParserError:
        return lxml.html.Element("html")


def xml_safe(text: str) -> str:
    return _CONTROLS.sub(" ", storable(text))


def html_to_text(html: str) -> str:
    """Plain text with a blank line between paragraphs."""
    root = parse_html(html)
    lxml.etree.strip_elements(root, "script", "style", with_tail=False)
    pieces = []
    for event, element in lxml.etree.iterwalk(root, events=("start", "end", "comment")):
        pieces.append(_BREAK if element.tag in _BLOCKS else " " if element.tag == "td" else "")
        pieces.append((element.text if event == "start" else element.tail) or "")
    return as_paragraphs("".join(pieces).split(_BREAK))


def as_paragraphs(paragraphs: list[str]) -> str:
    return "\n\n".join(tidy for paragraph in paragraphs if (tidy := " ".join(paragraph.split())))


def as_title(text: str) -> str:
    return storable(" ".join(text.split()))[: limits.TITLE_CHARACTERS]


def web_link(link: object, base: str | None) -> str | None:
    """An absolute http(s) address, or None. Links such as javascript: are dropped here."""
    if not isinstance(link, str) or not link.strip():
        return None
    try:
        url = storable(urljoin(base or "", link.strip()))
    except ValueError:
        return None
    return url if is_web_url(url) and len(url) <= limits.URL_CHARACTERS else None


def is_cut_off(text: str) -> bool:
    return bool(_CUT_OFF.search(text[-40:]))
