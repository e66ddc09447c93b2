"""Small helpers for the HTML inside feeds and pages."""

import re
from urllib.parse import urljoin

import lxml.etree
import lxml.html

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.ingestors import nesting
from claimstream.ingestors.tables import label_rows
from claimstream.ingestors.visible import keep_visible
from claimstream.schemas.fields import is_web_url, storable

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = (
    *HEADINGS, "p", "div", "section", "br", "li", "tr", "blockquote", "pre", "figure", "figcaption",
    "dt", "dd",
)  # fmt: skip

_BREAK = "\u2029"
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CUT_OFF = re.compile(r"(…|\.\.\.|read more|continue reading)\W*$", re.IGNORECASE)


def parse_html(html: str) -> lxml.html.HtmlElement:
    return parse_or_flatten(html)[1]


def parse_or_flatten(html: str) -> tuple[str | None, lxml.html.HtmlElement]:
    """Return the flattened HTML, or None if the page needed no flattening, and the page's tree.

    Raises BadInput if the tags are nested too deeply even after flattening.
    """
    data, flattened = xml_safe(html).encode(), None
    try:
        parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = lxml.html.document_fromstring(data, parser)
        if nesting.is_too_deep(parser):
            flattened = xml_safe(nesting.flattened(data))
            root = lxml.html.document_fromstring(flattened.encode(), parser)
            if nesting.is_too_deep(parser):
                raise BadInput("its tags are nested too deeply")
    except lxml.etree.ParserError:
        return None, lxml.html.Element("html")
    # A reference such as &#12; gives a character that lxml reads, but refuses to write back.
    if _CONTROLS.search(root.text_content()):
        for element in root.iter():
            element.text, element.tail = xml_safe(element.text or ""), xml_safe(element.tail or "")
    return flattened, root


def xml_safe(text: str) -> str:
    return _CONTROLS.sub(" ", storable(text))


def html_to_text(html: str, *, with_marks: bool = False) -> str:
    """Return the text that a browser would show, with a blank line between paragraphs.

    `with_marks` puts Markdown's marks before headings and list items.
    """
    root = parse_html(html)
    lxml.etree.strip_elements(root, "script", "template", "applet", with_tail=False)
    keep_visible(root)
    label_rows(root)
    pieces, mark = [], ""
    for event, element in lxml.etree.iterwalk(root, events=("start", "end")):
        pieces.append(_BREAK if element.tag in BLOCKS else " " if element.tag == "td" else "")
        if with_marks and element.tag in (*HEADINGS, "li"):
            opening = "- " if element.tag == "li" else heading_marks(element.tag)
            mark = opening if event == "start" else ""
        words = (element.text if event == "start" else element.tail) or ""
        if words.strip():
            words, mark = mark + words, ""
        pieces.append(words)
    return as_paragraphs("".join(pieces).split(_BREAK))


def heading_marks(tag: str) -> str:
    return "#" * (HEADINGS.index(tag) + 1 if tag in HEADINGS else 2) + " "


def as_paragraphs(paragraphs: list[str]) -> str:
    return "\n\n".join(tidy for paragraph in paragraphs if (tidy := " ".join(paragraph.split())))


def as_title(text: str) -> str:
    return storable(" ".join(text.split()))[: limits.TITLE_CHARACTERS]


def web_link(link: object, base: str | None) -> str | None:
    """Return the link as an absolute http(s) address, or None, as for a javascript: link."""
    if not isinstance(link, str) or not link.strip():
        return None
    try:
        url = storable(urljoin(base or "", link.strip()))
    except ValueError:
        return None
    return url if is_web_url(url) and len(url) <= limits.URL_CHARACTERS else None


def is_cut_off(text: str) -> bool:
    return bool(_CUT_OFF.search(text[-40:]))
