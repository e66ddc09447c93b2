"""Parses the HTML inside feeds and pages, however deeply it nests.

libxml2 builds no tree beyond 256 levels, and drops the rest of the page. Its parser has no such
limit, so the page is written out again from the parser's events.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from urllib.parse import urljoin

import lxml.etree
import lxml.html
from lxml.html.defs import empty_tags

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.ingestors.pages.tables import label_rows
from claimstream.ingestors.pages.visibility import keep_visible
from claimstream.schemas.fields import is_web_url, storable

LEVELS = 50
"""Flattening keeps this many of the outermost levels, and this many of the innermost."""

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = (
    *HEADINGS, "p", "div", "section", "br", "li", "tr", "blockquote", "pre", "figure", "figcaption",
    "dt", "dd",
)  # fmt: skip

_BREAK = "\u2029"
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CUT_OFF = re.compile(r"(…|\.\.\.|read more|continue reading)\W*$", re.IGNORECASE)


@dataclass
class _Element:
    name: str
    attributes: Mapping[str, str] = field(default_factory=dict)
    height: int = 0
    """The number of levels nested inside the element."""
    is_closed: bool = False


class _Recorder:
    """lxml's parser target. An event is an element that starts, a text, or None for an end."""

    def __init__(self) -> None:
        self._events: list[_Element | str | None] = []
        self._open = [_Element("")]

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        self._open.append(_Element(name, dict(attributes)))
        self._events.append(self._open[-1])

    def end(self, name: str) -> None:
        child = self._open.pop()
        self._open[-1].height = max(self._open[-1].height, child.height + 1)
        self._events.append(None)

    def data(self, text: str) -> None:
        self._events.append(text)

    def close(self) -> list[_Element | str | None]:
        return self._events


def is_too_deep(parser: lxml.etree.HTMLParser) -> bool:
    """Return whether the page that the parser has just read exceeded libxml2's depth limit."""
    return any("depth" in error.message for error in parser.error_log.filter_from_fatals())


def _flatten(html: bytes) -> str:
    """Rewrite the HTML so that its middle levels become siblings, as they do in a browser."""
    parser = lxml.etree.HTMLParser(encoding="utf-8", target=_Recorder())
    return "".join(_markup(lxml.etree.fromstring(html, parser)))


def _markup(events: list[_Element | str | None]) -> Iterator[str]:
    ancestors = [_Element("")]
    for event in events:
        parent = ancestors[-1]
        if isinstance(event, str):
            yield event if parent.name in ("script", "style") else escape(event)
        elif event is None:
            yield _close(ancestors.pop())
        else:
            if len(ancestors) > LEVELS and event.height > LEVELS:
                yield _close(parent)
            attributes = (f' {name}="{escape(value)}"' for name, value in event.attributes.items())
            yield f"<{event.name}{''.join(attributes)}>"
            ancestors.append(event)


def _close(element: _Element) -> str:
    was_closed, element.is_closed = element.is_closed, True
    return "" if was_closed or element.name in empty_tags else f"</{element.name}>"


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
        if is_too_deep(parser):
            flattened = xml_safe(_flatten(data))
            root = lxml.html.document_fromstring(flattened.encode(), parser)
            if is_too_deep(parser):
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
