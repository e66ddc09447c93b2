"""Mends HTML that nests too deeply for libxml2, as hundreds of unclosed <font> tags do.

libxml2 builds no tree beyond 256 levels, and drops the rest of the page. Its parser has no such
limit, so the page is written out again from the parser's events.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape

import lxml.etree
from lxml.html.defs import empty_tags

LEVELS = 50
"""Flattening keeps this many of the outermost levels, and this many of the innermost."""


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


def flattened(html: bytes) -> str:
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
